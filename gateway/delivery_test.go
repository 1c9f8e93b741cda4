package gateway

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/client/clienttest"
)

const (
	faultsEach = 125
	initialize = `{"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {"protocolVersion": "` + sessionRevision + `"}}`
)

func callMessage(id int, tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": "tools/call", "params": {"name": "browser_%s", "arguments": %s}}`, id, tool, arguments)
}

func cancelMessage(id int) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": %d}}`, id)
}

// A wire is an MCP client that can be made to give up on a call.
type wire struct {
	// call returns the reply's message.
	call func(id int, message string) string
	// abandon gives up after a time, and returns whatever it had been given by then.
	abandon func(id int, message string, after time.Duration) string
}

// Calls are given up before, during and after their work, and every entry that the page has must be in a reply that was read.
func TestEveryChangeArrives(t *testing.T) {
	for name, c := range map[string]struct {
		open   func(*testing.T) wire
		faults int
	}{
		"cancels on stdio":    {stdioWire, 2 * faultsEach},
		"cancels over HTTP":   {func(t *testing.T) wire { return httpWire(t, true) }, faultsEach},
		"dropped connections": {func(t *testing.T) wire { return httpWire(t, false) }, faultsEach},
	} {
		t.Run(name, func(t *testing.T) {
			w, random, id := c.open(t), rand.New(rand.NewPCG(1, 2)), 0
			var read strings.Builder
			call := func(tool, arguments string) string {
				id++
				reply := w.call(id, callMessage(id, tool, arguments))
				read.WriteString(reply)
				return reply
			}
			call("navigate", `{"url": "`+clienttest.PageURL+`"}`)
			for id < c.faults*5/4 {
				began := time.Now()
				call("click", `{"target": "#add"}`)
				usual := min(time.Since(began), 100*time.Millisecond)
				for range 4 {
					id++
					read.WriteString(w.abandon(id, callMessage(id, "click", `{"target": "#add"}`), time.Duration(random.Int64N(int64(usual*3/2)))))
				}
			}
			call("evaluate", `{"function": "() => 0"}`)
			clicks := regexp.MustCompile(`clicks=(\d+)`).FindStringSubmatch(call("evaluate", `{"function": "() => 'clicks=' + count"}`))
			count, _ := strconv.Atoi(clicks[1])
			if count <= c.faults/4 {
				t.Fatalf("only %d clicks were done", count)
			}
			for n := 1; n <= count; n++ {
				if !regexp.MustCompile(fmt.Sprintf(`entry %d\b`, n)).MatchString(read.String()) {
					t.Errorf("entry %d of %d was lost", n, count)
				}
			}
		})
	}
}

func stdioWire(t *testing.T) wire {
	serverIn, requests := io.Pipe()
	responses, serverOut := io.Pipe()
	g, served, replies := newGateway(t), make(chan error), make(chan string, 1000)
	go func() { served <- g.ServeStdio(context.Background(), serverIn, serverOut) }()
	go func() {
		for lines := bufio.NewScanner(responses); lines.Scan(); {
			replies <- lines.Text()
		}
	}()
	t.Cleanup(func() {
		must(t, requests.Close())
		must(t, <-served)
		must(t, serverOut.Close())
	})
	send := func(message string) {
		_, err := io.WriteString(requests, message+"\n")
		must(t, err)
	}
	w := wire{
		call: func(id int, message string) (reply string) {
			for send(message); reply == "" || gjson.Get(reply, "id").Int() != int64(id); {
				reply = <-replies
			}
			return reply
		},
		abandon: func(id int, message string, after time.Duration) string {
			send(message)
			time.Sleep(after)
			send(cancelMessage(id))
			return ""
		},
	}
	w.call(0, initialize)
	return w
}

func httpWire(t *testing.T, cancels bool) wire {
	url, session := serveHTTP(t, 0), ""
	// send leaves the connection open, with the request written.
	send := func(message string) *net.TCPConn {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(message))
		must(t, err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session}}
		request.Close = true
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", request.Host)
		must(t, err)
		must(t, request.Write(conn))
		return conn.(*net.TCPConn)
	}
	receive := func(conn net.Conn) string {
		defer func() { _ = conn.Close() }()
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			return ""
		}
		defer func() { _ = response.Body.Close() }()
		if session == "" {
			session = response.Header.Get("Mcp-Session-Id")
		}
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
	receive(send(initialize))
	return wire{
		call: func(_ int, message string) string { return receive(send(message)) },
		abandon: func(id int, message string, after time.Duration) string {
			conn := send(message)
			time.Sleep(after)
			if cancels {
				receive(send(cancelMessage(id)))
				receive(conn)
				return ""
			}
			// What has reached this machine can still be read, and the server finds the connection closed.
			must(t, conn.CloseWrite())
			return receive(conn)
		},
	}
}
