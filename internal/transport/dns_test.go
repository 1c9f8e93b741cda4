package transport

import (
	"net"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// serveDNS answers every question for an IPv4 address with the current records, and counts those questions.
func serveDNS(t *testing.T, records *atomic.Pointer[[][4]byte], questions *atomic.Int32) string {
	conn, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		buffer := make([]byte, 1500)
		for {
			n, from, err := conn.ReadFrom(buffer)
			var message dnsmessage.Message
			if err != nil || message.Unpack(buffer[:n]) != nil {
				return
			}
			message.Response, message.Authoritative = true, true
			if question := message.Questions[0]; question.Type == dnsmessage.TypeA {
				questions.Add(1)
				for _, ip := range *records.Load() {
					header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
					message.Answers = append(message.Answers, dnsmessage.Resource{Header: header, Body: &dnsmessage.AResource{A: ip}})
				}
			}
			answer, _ := message.Pack()
			_, _ = conn.WriteTo(answer, from)
		}
	}()
	return conn.LocalAddr().String()
}

func TestReplicasJoinAndLeaveThroughDNS(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("needs a second loopback address")
	}
	options := Options{Rebalance: 200 * time.Millisecond}
	old, added := &scripted{}, &scripted{}
	_, port, _ := net.SplitHostPort(serve(t, options, &pb.FilterService_ServiceDesc, old).address)
	listener, err := options.Listen(t.Context(), "127.0.0.2:"+port)
	must(t, err)
	serveOn(t, listener, options, &pb.FilterService_ServiceDesc, added)

	var records atomic.Pointer[[][4]byte]
	records.Store(&[][4]byte{{127, 0, 0, 1}})
	conn := dial(t, "dns://"+serveDNS(t, &records, new(atomic.Int32))+"/filter.test.:"+port, Options{})
	must(t, validate(t, conn))

	records.Store(&[][4]byte{{127, 0, 0, 1}, {127, 0, 0, 2}})
	eventually(t, "the added replica gets calls", func() bool {
		must(t, validate(t, conn))
		return added.calls.Load() > 5
	})
	records.Store(&[][4]byte{{127, 0, 0, 2}})
	eventually(t, "the removed replica gets none", func() bool {
		before := old.calls.Load()
		for range 200 {
			must(t, validate(t, conn))
		}
		return old.calls.Load() == before
	})
}

func TestLookupsKeepTheirPaceThroughAnOutage(t *testing.T) {
	defer func(usual time.Duration) { lookupInterval = usual }(lookupInterval)
	lookupInterval = time.Millisecond
	_, port, _ := net.SplitHostPort(serve(t, Options{}, &pb.FilterService_ServiceDesc, &scripted{}).address)
	var (
		records   atomic.Pointer[[][4]byte]
		questions atomic.Int32
	)
	records.Store(&[][4]byte{})
	conn := dial(t, "dns://"+serveDNS(t, &records, &questions)+"/filter.test.:"+port, Options{})
	if validate(t, conn) == nil {
		t.Fatal("a name without records was reached")
	}
	// A growing pause would need an hour for so many.
	eventually(t, "the name is asked for again and again", func() bool { return questions.Load() > 40 })
	records.Store(&[][4]byte{{127, 0, 0, 1}})
	eventually(t, "calls work again", func() bool { return validate(t, conn) == nil })
}
