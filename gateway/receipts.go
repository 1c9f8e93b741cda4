package gateway

import (
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/client"
)

const (
	callMethod   = "tools/call"
	cancelMethod = "notifications/cancelled"
	heldReceipts = 1024
)

// receipts finds a recent call by its MCP session and ID. A client that cancels a call throws its reply away, even one
// that was already on its way.
type receipts struct {
	mu     sync.Mutex
	recent []receipt
}

type receipt struct {
	session string
	id      jsonrpc.ID
	*client.Receipt
}

func (r *receipts) open(session string, id jsonrpc.ID) *client.Receipt {
	r.mu.Lock()
	defer r.mu.Unlock()
	opened := receipt{session, id, &client.Receipt{}}
	r.recent = append(r.recent[max(0, len(r.recent)+1-heldReceipts):], opened)
	return opened.Receipt
}

func (r *receipts) cancel(session string, params []byte) {
	id, _ := jsonrpc.MakeID(gjson.GetBytes(params, "requestId").Value()) // A bad one matches no call.
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, call := range slices.Backward(r.recent) {
		if call.session == session && call.id == id {
			call.Lose()
			return
		}
	}
}
