package page

import (
	"context"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
)

// Storage is a page's local and session storage.
type Storage struct{ tab *Tab }

// Invoke calls a method of the page's localStorage or sessionStorage, where "entries" lists the items.
func (s *Storage) Invoke(ctx context.Context, area, method string, args ...string) (gjson.Result, error) {
	s.tab.Mirror.views()
	reply, err := s.tab.ask(ctx, s.tab.main.view.call("storage", area, method, append([]string{}, args...)))
	if problem := reply.Get("problem"); problem.Exists() {
		return reply, fmt.Errorf("the page's %s refused: %s", area, snapshot.Message(problem.Str))
	}
	return reply.Get("value"), err
}

// mostOrigins bounds the origins whose local storage is saved with the storage state.
const mostOrigins = 200

// Origins returns the origins that the group's frames have shown.
func (g *Group) Origins() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	origins := make([]string, 0, len(g.origins))
	for origin := range g.origins {
		origins = append(origins, origin)
	}
	return origins
}

// AddOrigin notes an origin whose storage was set without a visit.
func (g *Group) AddOrigin(origin string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.origins[origin] = true
}
