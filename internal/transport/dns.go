package transport

import (
	"context"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc/resolver"
)

// dnsBuilder takes the place of gRPC's DNS resolver, which after a failed lookup backs off for up to two minutes
// and cannot be told otherwise. A headless service has no records while none of its pods is ready.
type dnsBuilder struct {
	// interval is the least time between two lookups.
	interval time.Duration
}

func (dnsBuilder) Scheme() string { return "dns" }

func (b dnsBuilder) Build(target resolver.Target, client resolver.ClientConn, _ resolver.BuildOptions) (resolver.Resolver, error) {
	addresses, err := splitAddresses(target.Endpoint())
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	w := &dnsWatcher{names: resolverAt(target.URL.Host), client: client, asked: make(chan struct{}, 1), stop: stop}
	w.watching.Go(func() { w.watch(ctx, addresses[0], b.interval) })
	return w, nil
}

// resolverAt asks one DNS server, or without one the system.
func resolverAt(server string) *net.Resolver {
	if server == "" {
		return net.DefaultResolver
	}
	if _, _, err := net.SplitHostPort(server); err != nil {
		server += ":53"
	}
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server)
	}}
}

type dnsWatcher struct {
	names    *net.Resolver
	client   resolver.ClientConn
	asked    chan struct{}
	stop     context.CancelFunc
	watching sync.WaitGroup
}

// ResolveNow is called when a connection ends.
func (w *dnsWatcher) ResolveNow(resolver.ResolveNowOptions) {
	select {
	case w.asked <- struct{}{}:
	default:
	}
}

func (w *dnsWatcher) Close() {
	w.stop()
	w.watching.Wait()
}

func (w *dnsWatcher) watch(ctx context.Context, address string, interval time.Duration) {
	for {
		if err := w.update(ctx, address); err != nil {
			// The last addresses stay in use.
			w.client.ReportError(err)
			w.ResolveNow(resolver.ResolveNowOptions{})
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		select {
		case <-ctx.Done():
			return
		case <-w.asked:
		}
	}
}

func (w *dnsWatcher) update(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	host, port, _ := net.SplitHostPort(address)
	ips, err := w.names.LookupHost(ctx, host)
	if err != nil {
		return err
	}
	var state resolver.State
	for _, ip := range ips {
		state.Addresses = append(state.Addresses, resolver.Address{Addr: net.JoinHostPort(ip, port)})
	}
	return w.client.UpdateState(state)
}
