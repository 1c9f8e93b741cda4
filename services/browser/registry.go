package browser

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/session"
)

// unheldIdleTimeout reclaims a session that no stream holds, since nothing else would.
const unheldIdleTimeout = 30 * time.Minute

// registry holds the open sessions, and closes those that are idle.
type registry struct {
	instance    string
	limit       int
	idleTimeout time.Duration
	create      func() *session.Session

	mu      sync.Mutex
	entries map[string]*entry
}

type entry struct {
	*session.Session
	id       string
	timeout  time.Duration
	idle     *time.Timer // nil without a timeout
	calls    int
	receipts chan *pb.ConfirmDownloadRequest
}

func newRegistry(config Config, create func() *session.Session) *registry {
	return &registry{
		instance: strings.ToLower(rand.Text()[:8]), limit: cmp.Or(config.MaxSessions, 100), idleTimeout: config.IdleTimeout,
		create: create, entries: map[string]*entry{},
	}
}

func (r *registry) open(held bool) (*entry, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.entries) >= r.limit {
		return nil, status.Errorf(codes.ResourceExhausted, "the browser has %d sessions, which is its limit; close one or try later", r.limit)
	}
	opened := &entry{Session: r.create(), id: r.instance + "." + strings.ToLower(rand.Text()), timeout: r.idleTimeout}
	opened.receipts = make(chan *pb.ConfirmDownloadRequest, 1)
	if opened.timeout == 0 && !held {
		opened.timeout = unheldIdleTimeout
	}
	if opened.timeout > 0 {
		opened.idle = time.AfterFunc(opened.timeout, func() { r.close(opened) })
	}
	r.entries[opened.id] = opened
	return opened, nil
}

// use runs a call on a session, which is not idle meanwhile, and turns its error into a masked status.
func (r *registry) use(id string, call func(*entry) error) error {
	r.mu.Lock()
	found := r.entries[id]
	if found != nil {
		found.calls++
		if found.idle != nil {
			found.idle.Stop()
		}
	}
	r.mu.Unlock()
	if found == nil {
		return status.Error(codes.NotFound, "the browser session is gone: it was closed, was idle too long, or its service restarted")
	}
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if found.calls--; found.calls == 0 && found.idle != nil && r.entries[id] == found {
			found.idle.Reset(found.timeout)
		}
	}()
	if err := call(found); err != nil {
		return words.MCP.Status(codeOf(err), found.Problem(err))
	}
	return nil
}

// close forgets a session only once it has closed, so that closeAll waits for its tabs too.
func (r *registry) close(closing *entry) {
	closing.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.entries, closing.id)
	if closing.idle != nil {
		closing.idle.Stop()
	}
}

func (r *registry) closeAll() {
	r.mu.Lock()
	entries := slices.Collect(maps.Values(r.entries))
	r.limit = 0
	r.mu.Unlock()
	var closing sync.WaitGroup
	for _, open := range entries {
		closing.Go(func() { r.close(open) })
	}
	closing.Wait()
}

func (r *registry) count() int32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return int32(len(r.entries))
}
