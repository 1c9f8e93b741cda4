package gateway

import (
	"bytes"
	"io"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/client"
)

const (
	// deliveryHeader carries a request's number through the SDK, which gives a tool only the headers.
	deliveryHeader = "Pagesift-Delivery"
	// maxBodyBytes is the SDK's limit, past which it refuses the request.
	maxBodyBytes = 4 << 20
)

// deliveries learns which replies over HTTP did not get through.
type deliveries struct {
	receipts receipts
	count    atomic.Uint64
	underWay sync.Map // of *delivery, by number
}

// A delivery is the response to a tool call.
type delivery struct {
	http.ResponseWriter
	receipt *client.Receipt
	// answered is set when the next write is the reply, and written when that has gone out.
	answered, written atomic.Bool
}

func (d *deliveries) watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes)) // The SDK meets the same error.
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
		r.Header.Del(deliveryHeader)
		switch session := r.Header.Get("Mcp-Session-Id"); gjson.GetBytes(body, "method").Str {
		case cancelMethod:
			if session != "" {
				d.receipts.cancel(session, []byte(gjson.GetBytes(body, "params").Raw))
			}
		case callMethod:
			id, _ := jsonrpc.MakeID(gjson.GetBytes(body, "id").Value())
			response, number := &delivery{ResponseWriter: w, receipt: d.receipts.open(session, id)}, strconv.FormatUint(d.count.Add(1), 10)
			r.Header.Set(deliveryHeader, number)
			d.underWay.Store(number, response)
			defer func() {
				if d.underWay.Delete(number); !response.written.Load() {
					response.receipt.Lose()
				}
			}()
			w = response
		}
		next.ServeHTTP(w, r)
	})
}

// of returns the delivery of a call. If its request has ended already, so has any hope for the reply.
func (d *deliveries) of(call *mcp.CallToolRequest) *delivery {
	number := call.Extra.Header.Get(deliveryHeader)
	if found, ok := d.underWay.Load(number); ok {
		return found.(*delivery)
	}
	unknown := &delivery{receipt: &client.Receipt{}}
	if number != "" {
		unknown.receipt.Lose()
	}
	return unknown
}

// Write sends a reply in two parts, because only the second write to a closed connection fails.
func (d *delivery) Write(data []byte) (written int, err error) {
	if !d.answered.Load() || len(data) == 0 {
		return d.ResponseWriter.Write(data)
	}
	for _, part := range [][]byte{data[:1], data[1:]} {
		if _, err = d.ResponseWriter.Write(part); err == nil {
			err = http.NewResponseController(d.ResponseWriter).Flush()
		}
		if d.written.Store(err == nil); err != nil {
			return written, err
		}
		written += len(part)
	}
	return written, nil
}

// Unwrap lets the SDK flush.
func (d *delivery) Unwrap() http.ResponseWriter { return d.ResponseWriter }
