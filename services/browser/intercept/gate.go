package intercept

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/proxy"
)

const (
	connectLimit = 30 * time.Second
	longestHead  = 4 << 20 // twice Chromium's longest URL
	mostFailures = 1000
	tlsHandshake = 0x16

	refusedOnWindows = syscall.Errno(10061)
)

// gate is an HTTP proxy on loopback that carries every connection of the browser, and refuses those that the origins
// forbid. DevTools cannot pause all kinds of request, but none gets past a proxy. It holds no login: the browser
// answers the next proxy's challenge through it.
//
// It relays bytes, because net/http refuses URLs that browsers send.
type gate struct {
	origins  Origins
	onward   func(*url.URL) (*url.URL, error) // the next proxy for a URL, or nil
	listener net.Listener
	end      context.CancelFunc
	running  sync.WaitGroup

	mu       sync.Mutex
	failures map[string]string // by host and port, in the browser's terms
}

func openGate(origins Origins, onward func(*url.URL) (*url.URL, error)) (*gate, error) {
	life, end := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(life, "tcp", "127.0.0.1:0")
	if err != nil {
		end()
		return nil, err
	}
	g := &gate{origins: origins, onward: onward, listener: listener, end: end, failures: map[string]string{}}
	closeWith(life, listener)
	g.running.Go(func() {
		for life.Err() == nil {
			if browser, err := listener.Accept(); err == nil {
				g.running.Go(func() { g.serve(life, browser) })
			} else {
				time.Sleep(50 * time.Millisecond) // out of descriptors, or closed
			}
		}
	})
	return g, nil
}

func (g *gate) close() {
	g.end()
	g.running.Wait()
}

func closeWith(ctx context.Context, closer io.Closer) {
	context.AfterFunc(ctx, func() { _ = closer.Close() })
}

// A peer is one end of a relayed connection.
type peer struct {
	*bufio.Reader
	io.Writer
}

// serve carries one request or tunnel. Whatever goes wrong, the browser sees the connection close.
func (g *gate) serve(life context.Context, conn net.Conn) {
	ctx, end := context.WithCancel(life)
	defer end()
	closeWith(ctx, conn)
	browser := peer{bufio.NewReader(conn), conn}
	request, err := readHead(browser.Reader)
	words := strings.Fields(request.first)
	if err != nil || len(words) < 3 {
		return
	}
	if words[0] == "CONNECT" {
		g.tunnel(ctx, browser, request, words[1])
		return
	}
	target, rest, ok := originOf(words[1])
	if !ok || target.Scheme != "http" || !g.origins.Allow(words[1]) {
		return
	}
	server, proxied, err := g.dial(ctx, target)
	if err != nil {
		return
	}
	if !proxied {
		request.first = strings.Replace(request.first, words[1], rest, 1)
		request.take("Proxy-Authorization")
	}
	length, _ := strconv.ParseInt(request.value("Content-Length"), 10, 64)
	g.running.Go(func() {
		if request.writeLast(server) == nil {
			// A server may answer before it has read the body. A second request would pass unchecked, so it ends the connection.
			body := &io.LimitedReader{R: browser, N: length}
			_, _ = io.Copy(server, body)
			_, _ = browser.Discard(int(body.N) + 1)
		}
		end()
	})
	_, _ = io.Copy(conn, server.Reader)
}

// tunnel carries HTTPS or a WebSocket. Only its first byte tells which scheme it is for.
func (g *gate) tunnel(ctx context.Context, browser peer, request head, host string) {
	secure, plain := g.origins.Allow("https://"+host), g.origins.Allow("http://"+host)
	if !secure && !plain {
		_, _ = io.WriteString(browser, "HTTP/1.1 403 Forbidden\r\n\r\n")
		return
	}
	target := &url.URL{Scheme: "https", Host: host}
	var server peer
	var err error
	answer := head{first: "HTTP/1.1 200 OK"}
	if next, _ := g.onward(target); speaksHTTP(next) { // its challenge must reach the browser
		if server, _, err = g.dial(ctx, target); err != nil || request.write(server) != nil {
			return
		}
		if answer, err = readHead(server.Reader); err != nil {
			return
		}
	}
	if _, status, _ := strings.Cut(answer.first, " "); !strings.HasPrefix(status, "200") {
		answer.take("Content-Length", "Transfer-Encoding")
		_ = answer.writeLast(browser)
		return
	}
	_ = answer.write(browser) // reading fails too
	if first, err := browser.Peek(1); err != nil || (first[0] == tlsHandshake && !secure) || (first[0] != tlsHandshake && !plain) {
		return
	}
	if server.Reader == nil {
		if server, _, err = g.dial(ctx, target); err != nil {
			return
		}
	}
	ended := make(chan struct{}, 2)
	for _, way := range [][2]peer{{server, browser}, {browser, server}} {
		g.running.Go(func() {
			_, _ = io.Copy(way[0].Writer, way[1].Reader)
			ended <- struct{}{}
		})
	}
	<-ended
}

// dial connects, until the context ends, to a server or to the HTTP proxy that leads to it.
func (g *gate) dial(ctx context.Context, target *url.URL) (server peer, proxied bool, err error) {
	dialing, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	var conn net.Conn
	next, err := g.onward(target)
	switch address := hostPort(target); {
	case err != nil:
	case next == nil && strings.HasSuffix(target.Hostname(), ".localhost"):
		conn, err = new(net.Dialer).DialContext(dialing, "tcp", "localhost:"+portOf(target))
	case next == nil:
		conn, err = new(net.Dialer).DialContext(dialing, "tcp", address)
	case next.Scheme == "https":
		conn, err = new(tls.Dialer).DialContext(dialing, "tcp", hostPort(next))
	case next.Scheme == "http":
		conn, err = new(net.Dialer).DialContext(dialing, "tcp", hostPort(next))
	default:
		var socks proxy.Dialer
		if socks, err = proxy.FromURL(next, proxy.Direct); err == nil {
			conn, err = socks.(proxy.ContextDialer).DialContext(dialing, "tcp", address)
		}
	}
	g.note(target, next != nil, err)
	if err != nil {
		return peer{}, false, err
	}
	closeWith(ctx, conn)
	return peer{bufio.NewReader(conn), conn}, speaksHTTP(next), nil
}

func speaksHTTP(next *url.URL) bool { return next != nil && strings.HasPrefix(next.Scheme, "http") }

// note keeps why a connection failed, which a proxy has no way to tell the browser.
func (g *gate) note(target *url.URL, proxied bool, err error) {
	var unknown *net.DNSError
	var failed net.Error
	failure := "net::ERR_CONNECTION_FAILED"
	switch {
	case err == nil:
		failure = ""
	case proxied:
		failure = "net::ERR_PROXY_CONNECTION_FAILED"
	case errors.As(err, &unknown):
		failure = "net::ERR_NAME_NOT_RESOLVED"
	case errors.As(err, &failed) && failed.Timeout():
		failure = "net::ERR_CONNECTION_TIMED_OUT"
	case errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, refusedOnWindows):
		failure = "net::ERR_CONNECTION_REFUSED"
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.failures) >= mostFailures {
		clear(g.failures)
	}
	g.failures[hostPort(target)] = failure
}

// Cause returns the network error behind the one that the browser gave for a URL, which is the gate's hanging up.
func (r *Rules) Cause(rawURL, failure string) string {
	target, _, ok := originOf(rawURL)
	if !ok || r.exit == nil || r.exit.gate == nil || !strings.Contains(failure, "ERR_EMPTY_RESPONSE") && !strings.Contains(failure, "CONNECTION_") {
		return failure
	}
	g := r.exit.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	return cmp.Or(g.failures[hostPort(target)], failure)
}

func hostPort(address *url.URL) string { return net.JoinHostPort(address.Hostname(), portOf(address)) }

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.HasSuffix("."+host, ".localhost") || (err == nil && address.IsLoopback())
}

// A head is the start of a request or a response, with its headers in their order and case.
type head struct {
	first   string
	headers []string
}

func readHead(from *bufio.Reader) (h head, err error) {
	var text []byte
	for !strings.HasSuffix(string(text[max(len(text)-4, 0):]), "\r\n\r\n") {
		piece, err := from.ReadSlice('\n')
		if text = append(text, piece...); len(text) > longestHead {
			return h, errors.New("the head is too long")
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return h, err
		}
	}
	lines := strings.Split(strings.TrimSuffix(string(text), "\r\n\r\n"), "\r\n")
	return head{lines[0], lines[1:]}, nil
}

func (h *head) value(name string) string {
	for _, line := range h.headers {
		if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(key, name) {
			return textproto.TrimString(value)
		}
	}
	return ""
}

func (h *head) take(names ...string) {
	h.headers = slices.DeleteFunc(h.headers, func(line string) bool {
		key, _, _ := strings.Cut(line, ":")
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(key, name) })
	})
}

func (h *head) write(to io.Writer) error {
	_, err := fmt.Fprintf(to, "%s\r\n\r\n", strings.Join(append([]string{h.first}, h.headers...), "\r\n"))
	return err
}

// writeLast writes the head as the last one of its connection.
func (h *head) writeLast(to io.Writer) error {
	h.take("Connection", "Proxy-Connection")
	h.headers = append(h.headers, "Connection: close")
	return h.write(to)
}
