package transport

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/grpc/test/bufconn"
)

const (
	connectTimeout = 5 * time.Second
	lookupTimeout  = 15 * time.Second
	// maxBackoff is shorter than a read's retries. ResetConnectBackoff would do instead, but races with a change of replicas.
	maxBackoff = 500 * time.Millisecond
	pipeBytes  = 256 << 10
)

// lookupInterval is a variable so that a test can shorten it.
var lookupInterval = time.Second

// Dial returns a connection that spreads calls over replicas. The address is HOST:PORT, where the host may have
// many DNS records, a comma-separated list of such, or a gRPC target such as dns://SERVER/HOST:PORT.
// Nothing is connected until the first call.
func Dial(address string, options Options) (*grpc.ClientConn, error) {
	dns := grpc.WithResolvers(dnsBuilder{lookupInterval})
	roundRobin := grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`)
	if strings.Contains(address, "://") {
		return newClient(address, options, roundRobin, dns)
	}
	addresses, err := splitAddresses(address)
	if err != nil {
		return nil, err
	}
	if len(addresses) == 1 {
		return newClient("dns:///"+addresses[0], options, roundRobin, dns)
	}
	var state resolver.State
	for _, address := range addresses {
		state.Addresses = append(state.Addresses, resolver.Address{Addr: address, ServerName: address})
	}
	list := manual.NewBuilderWithScheme("list")
	list.InitialState(state)
	return newClient("list:///"+addresses[0], options, roundRobin, grpc.WithResolvers(list))
}

// Pipe returns the two ends of an in-memory gRPC connection, for stages that share a process.
func Pipe(options Options) (net.Listener, *grpc.ClientConn, error) {
	listener := bufconn.Listen(pipeBytes)
	dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
	conn, err := newClient("passthrough:///embedded", options, grpc.WithContextDialer(dial))
	return listener, conn, err
}

// Over returns a gRPC connection that lasts as long as one that is already open.
func Over(conn net.Conn) (*grpc.ClientConn, error) {
	return newClient("passthrough:///local", Options{}, grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return conn, nil }))
}

func newClient(target string, options Options, extra ...grpc.DialOption) (*grpc.ClientConn, error) {
	config, err := options.ClientTLS()
	if err != nil {
		return nil, err
	}
	security := insecure.NewCredentials()
	if config != nil {
		security = credentials.NewTLS(config)
	}
	settings := append([]grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessageBytes)),
		grpc.WithStaticStreamWindowSize(windowBytes),
		grpc.WithStaticConnWindowSize(windowBytes),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: pingTimeout}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: maxBackoff},
			MinConnectTimeout: connectTimeout,
		}),
		grpc.WithDisableServiceConfig(),
		grpc.WithNoProxy(),
	}, extra...)
	if options.Token != "" {
		settings = append(settings, grpc.WithPerRPCCredentials(bearer(options.Token)))
	}
	if options.ClientStats != nil {
		settings = append(settings, grpc.WithStatsHandler(options.ClientStats))
	}
	return grpc.NewClient(target, settings...)
}

func splitAddresses(list string) ([]string, error) {
	addresses := strings.Split(list, ",")
	for i, address := range addresses {
		host, port, err := net.SplitHostPort(strings.TrimSpace(address))
		if err != nil || strings.Contains(host+port, "/") || port == "" {
			return nil, fmt.Errorf("%q is not an address of the form HOST:PORT", address)
		}
		if host == "" {
			host = "127.0.0.1"
		}
		addresses[i] = net.JoinHostPort(host, port)
	}
	return addresses, nil
}
