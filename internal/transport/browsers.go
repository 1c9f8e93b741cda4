package transport

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const surveyTimeout = 3 * time.Second

// Browsers is a connection to every instance of the browser service, for pb.NewBrowserServiceClient.
// A live page cannot move, so a call goes to the instance that its session ID names, and a call without
// a session goes to the instance that holds the fewest. No call is ever repeated.
type Browsers struct {
	// Required are restrictions, as Describe names them. An instance that lacks one gets no session.
	Required []string

	addresses []string
	options   Options

	mu        sync.Mutex
	endpoints map[string]*grpc.ClientConn // by IP address and port
	instances map[string]*grpc.ClientConn // by name
}

// DialBrowsers takes HOST:PORT, where the host may have many DNS records, or a comma-separated list of such.
// Nothing is connected until the first call.
func DialBrowsers(address string, options Options) (*Browsers, error) {
	addresses, err := splitAddresses(address)
	if err != nil {
		return nil, err
	}
	if _, err := options.ClientTLS(); err != nil {
		return nil, err
	}
	return &Browsers{
		addresses: addresses, options: options,
		endpoints: map[string]*grpc.ClientConn{}, instances: map[string]*grpc.ClientConn{},
	}, nil
}

// Close ends every connection.
func (b *Browsers) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	for _, conn := range b.endpoints {
		err = errors.Join(err, conn.Close())
	}
	clear(b.endpoints)
	return err
}

// Invoke implements grpc.ClientConnInterface.
func (b *Browsers) Invoke(ctx context.Context, method string, request, response any, options ...grpc.CallOption) error {
	conn, err := b.route(ctx, request)
	if err == nil {
		err = conn.Invoke(ctx, method, request, response, options...)
	}
	return b.explain(err)
}

// NewStream implements grpc.ClientConnInterface for streams that have one request.
func (b *Browsers) NewStream(ctx context.Context, description *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	return &routedStream{browsers: b, open: func(request any) (grpc.ClientStream, error) {
		conn, err := b.route(ctx, request)
		if err != nil {
			return nil, err
		}
		return conn.NewStream(ctx, description, method, options...)
	}}, nil
}

// routedStream opens when it is given its request, which says where it must go.
type routedStream struct {
	grpc.ClientStream
	browsers *Browsers
	open     func(request any) (grpc.ClientStream, error)
}

func (s *routedStream) SendMsg(request any) (err error) {
	if s.ClientStream, err = s.open(request); err == nil {
		err = s.ClientStream.SendMsg(request)
	}
	return s.browsers.explain(err)
}

func (s *routedStream) RecvMsg(response any) error {
	return s.browsers.explain(s.ClientStream.RecvMsg(response))
}

func (b *Browsers) explain(err error) error {
	return explain(err, "browser", strings.Join(b.addresses, ","))
}

func (b *Browsers) route(ctx context.Context, request any) (*grpc.ClientConn, error) {
	var session string
	switch request := request.(type) {
	case interface{ GetSession() string }:
		session = request.GetSession()
	case interface{ GetRange() *pb.Range }:
		session = request.GetRange().GetSession()
	}
	name, _, _ := strings.Cut(session, ".")
	b.mu.Lock()
	known := b.instances[name]
	b.mu.Unlock()
	if known != nil {
		return known, nil
	}

	live, err := b.survey(ctx)
	if len(live) == 0 {
		return nil, err
	}
	if session == "" {
		if live, err = b.restricted(live); len(live) == 0 {
			return nil, err
		}
		// Gateways that ask at the same moment should not all break a tie the same way.
		rand.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
		return slices.MinFunc(live, func(x, y instance) int { return cmp.Compare(x.GetSessions(), y.GetSessions()) }).conn, nil
	}
	for _, candidate := range live {
		if candidate.GetInstance() == name {
			return candidate.conn, nil
		}
	}
	return nil, status.Error(codes.NotFound, "No running browser instance holds this session.")
}

// restricted returns the instances that have every required restriction. The error is that of one that does not.
func (b *Browsers) restricted(live []instance) (fit []instance, failure error) {
	for _, candidate := range live {
		lacks := func(flag string) bool { return !slices.Contains(candidate.GetRestrictions(), flag) }
		if i := slices.IndexFunc(b.Required, lacks); i >= 0 {
			failure = status.Errorf(codes.FailedPrecondition,
				"This process has %s, which only the browser service can enforce. Start 'pagesift serve browser' with the same.", b.Required[i])
		} else {
			fit = append(fit, candidate)
		}
	}
	return fit, failure
}

type instance struct {
	*pb.DescribeResponse
	conn *grpc.ClientConn
}

// survey asks every endpoint which instance it is. The error is that of one that did not answer.
func (b *Browsers) survey(ctx context.Context) (live []instance, failure error) {
	ctx, cancel := context.WithTimeout(ctx, surveyTimeout)
	defer cancel()
	conns, failure := b.connect(ctx)
	var asking sync.WaitGroup
	for _, conn := range conns {
		asking.Go(func() {
			description, err := pb.NewBrowserServiceClient(conn).Describe(ctx, &pb.DescribeRequest{})
			if status.Code(err) == codes.DeadlineExceeded {
				err = status.Error(codes.Unavailable, "it did not answer in time")
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			if err != nil {
				failure = err
				return
			}
			b.forgetInstanceAt(conn)
			b.instances[description.GetInstance()] = conn
			live = append(live, instance{description, conn})
		})
	}
	asking.Wait()
	return live, failure
}

// connect returns a connection to each endpoint that the addresses stand for now.
func (b *Browsers) connect(ctx context.Context) (conns []*grpc.ClientConn, failure error) {
	current := map[string]string{} // endpoints, with the addresses that their certificates name
	for _, address := range b.addresses {
		host, port, _ := net.SplitHostPort(address)
		ips, err := net.DefaultResolver.LookupHost(ctx, host)
		if err != nil {
			failure = status.Error(codes.Unavailable, err.Error())
		}
		for _, ip := range ips {
			current[net.JoinHostPort(ip, port)] = address
		}
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	for endpoint, conn := range b.endpoints {
		// An idle connection holds no session, and a new one tries at once where a failed one would back off.
		_, listed := current[endpoint]
		if state := conn.GetState(); state == connectivity.TransientFailure || state == connectivity.Idle && !listed {
			_ = conn.Close()
			delete(b.endpoints, endpoint)
			b.forgetInstanceAt(conn)
		}
	}
	for endpoint, address := range current {
		if b.endpoints[endpoint] == nil {
			conn, err := newClient("passthrough:///"+endpoint, b.options, grpc.WithAuthority(address))
			if err != nil {
				return nil, err
			}
			b.endpoints[endpoint] = conn
		}
		conns = append(conns, b.endpoints[endpoint])
	}
	return conns, failure
}

func (b *Browsers) forgetInstanceAt(conn *grpc.ClientConn) {
	maps.DeleteFunc(b.instances, func(_ string, at *grpc.ClientConn) bool { return at == conn })
}
