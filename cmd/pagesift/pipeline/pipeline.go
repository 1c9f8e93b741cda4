// Package pipeline joins the three stages. Each is either reached at an address or run in this process,
// and is called through gRPC in both cases.
package pipeline

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/transport"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser"
	"github.com/pagesift/pagesift/services/differ"
	"github.com/pagesift/pagesift/services/filter"
)

// Config says where the stages are. One without an address runs in this process.
type Config struct {
	BrowserAddr, DifferAddr, FilterAddr string
	// Browser applies to a browser stage in this process. A remote one must have the same restrictions.
	Browser browser.Config
	// NoBrowser is for a differ or filter that stands alone: without BrowserAddr it takes inline input only.
	NoBrowser bool
	Transport transport.Options
}

// Pipeline has a client for each stage.
type Pipeline struct {
	Browser pb.BrowserServiceClient
	Differ  pb.DifferServiceClient
	Filter  pb.FilterServiceClient

	local    map[string]func(grpc.ServiceRegistrar)
	cleanUps []func()
}

// Open prepares the stages. It starts no browser and connects to nothing; the first call does.
// The caller must close the pipeline.
func Open(config Config) (_ *Pipeline, err error) {
	p := &Pipeline{local: map[string]func(grpc.ServiceRegistrar){}}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	inMemory := config.Transport
	inMemory.Security, inMemory.Rebalance = transport.Security{}, 0
	server, err := transport.NewServer(inMemory)
	if err != nil {
		return nil, err
	}
	listener, pipe, err := transport.Pipe(inMemory)
	if err != nil {
		return nil, err
	}
	p.onClose(func() { _ = pipe.Close() })
	for _, open := range []func(Config, *grpc.ClientConn) error{p.openBrowser, p.openDiffer, p.openFilter} {
		if err := open(config, pipe); err != nil {
			return nil, err
		}
	}
	for _, register := range p.local {
		register(server)
	}

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := server.Serve(ctx, listener, 0); err != nil {
			slog.Error("the embedded stages stopped", "error", err)
		}
	}()
	p.onClose(func() {
		stop()
		<-stopped
	})
	return p, nil
}

// Register offers a stage that runs in this process, "browser", "differ" or "filter", on another server too.
func (p *Pipeline) Register(stage string, server grpc.ServiceRegistrar) { p.local[stage](server) }

// Close stops the stages in this process, and the browser with them.
func (p *Pipeline) Close() {
	for _, cleanUp := range slices.Backward(p.cleanUps) {
		cleanUp()
	}
	p.cleanUps = nil
}

func (p *Pipeline) onClose(cleanUp func()) { p.cleanUps = append(p.cleanUps, cleanUp) }

func (p *Pipeline) openBrowser(config Config, pipe *grpc.ClientConn) error {
	if config.BrowserAddr != "" {
		instances, err := transport.DialBrowsers(config.BrowserAddr, config.Transport)
		if err != nil {
			return fmt.Errorf("--browser-addr: %w", err)
		}
		instances.Required = config.Browser.Restrictions()
		p.onClose(func() { _ = instances.Close() })
		p.Browser = pb.NewBrowserServiceClient(instances)
		return nil
	}
	if config.NoBrowser {
		p.Browser = pb.NewBrowserServiceClient(noBrowser{})
		return nil
	}
	service, err := browser.New(config.Browser)
	if err != nil {
		return err
	}
	p.onClose(func() { service.Close() })
	p.local["browser"] = func(server grpc.ServiceRegistrar) { pb.RegisterBrowserServiceServer(server, service) }
	p.Browser = pb.NewBrowserServiceClient(pipe)
	return nil
}

func (p *Pipeline) openDiffer(config Config, pipe *grpc.ClientConn) error {
	if config.DifferAddr != "" {
		conn, err := transport.Dial(config.DifferAddr, config.Transport)
		if err != nil {
			return fmt.Errorf("--differ-addr: %w", err)
		}
		p.onClose(func() { _ = conn.Close() })
		p.Differ = transport.Differs(conn, config.DifferAddr)
		return nil
	}
	service := differ.New(p.Browser)
	p.local["differ"] = func(server grpc.ServiceRegistrar) { pb.RegisterDifferServiceServer(server, service) }
	p.Differ = pb.NewDifferServiceClient(pipe)
	return nil
}

func (p *Pipeline) openFilter(config Config, pipe *grpc.ClientConn) error {
	if config.FilterAddr != "" {
		conn, err := transport.Dial(config.FilterAddr, config.Transport)
		if err != nil {
			return fmt.Errorf("--filter-addr: %w", err)
		}
		p.onClose(func() { _ = conn.Close() })
		p.Filter = transport.Filters(conn, config.FilterAddr)
		return nil
	}
	service := filter.New(p.Differ)
	p.onClose(func() { service.Close() })
	p.local["filter"] = func(server grpc.ServiceRegistrar) { pb.RegisterFilterServiceServer(server, service) }
	p.Filter = pb.NewFilterServiceClient(pipe)
	return nil
}

// noBrowser is the connection to a stage that was not named.
type noBrowser struct{}

func (noBrowser) Invoke(context.Context, string, any, any, ...grpc.CallOption) error {
	return status.Error(codes.FailedPrecondition,
		"This stage takes inline input only, because it was started without --browser-addr or --differ-addr.")
}

func (n noBrowser) NewStream(ctx context.Context, _ *grpc.StreamDesc, method string, _ ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, n.Invoke(ctx, method, nil, nil)
}
