package page

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/sensor"
	"github.com/pagesift/pagesift/services/browser/sourcemap"
)

const (
	largestMap    = 32 << 20
	mostMapBytes  = 96 << 20
	mostScripts   = 500
	downloadLimit = 20 * time.Second
)

// Sources leads from places in a tab's scripts and style sheets to their source files. It asks the page for nothing
// until a place is wanted, and forgets all with the document, since a rebuilt map keeps its address.
type Sources struct {
	tab *Tab

	// Events change these, under the group's mu.
	complainers map[*cdp.Session]bool // the sessions that have reported a stack
	listen      func(cdp.Event)
	own         map[string]bool // the addresses and IDs of the requests for maps
	mapBytes    int

	// Only the session's goroutine touches these.
	navigation int
	scripts    map[scriptName][]*cdp.ScriptParsed
	maps       map[string]*pendingMap
}

// A scriptName is a script's ID or else its URL, which the scripts in one document share.
type scriptName struct {
	session *cdp.Session
	name    string
}

// A spot is a place in a script, as the browser gives it.
type spot struct {
	scriptID string
	sourcemap.Position
}

func (p spot) name() string {
	if p.scriptID != "" {
		return p.scriptID
	}
	return p.URL
}

type pendingMap struct {
	done chan struct{}
	*sourcemap.Map
}

// handle reports whether the event is no concern of the page's, such as a request for a map.
func (s *Sources) handle(session *cdp.Session, event cdp.Event) bool {
	switch event := event.(type) {
	case *cdp.ScriptParsed, *cdp.SheetAdded:
		if s.listen != nil {
			s.listen(event)
		}
		return true
	case *cdp.ConsoleCalled, *cdp.ExceptionThrown:
		if s.complainers == nil {
			s.complainers = map[*cdp.Session]bool{}
		}
		if len(s.complainers) < mostScripts {
			s.complainers[session] = true
		}
	case *cdp.Navigated:
		if event.Frame.ID == s.tab.id {
			s.complainers, s.own, s.mapBytes = nil, nil, 0
		}
	case *cdp.RequestSent:
		if s.own[event.ID] || s.own[event.Request.URL] && event.Type == "Fetch" {
			s.own[event.ID] = true
			return true
		}
	case *cdp.Logged: // that a policy has refused one
		for address := range s.own {
			if strings.Contains(event.Entry.Text, "'"+address+"'") || strings.Contains(event.Entry.Text, " "+address+". ") {
				return true
			}
		}
	}
	return false
}

// during gives listen the scripts and style sheets that are announced while work runs.
func (s *Sources) during(listen func(cdp.Event), work func() error) error {
	set := func(to func(cdp.Event)) {
		s.tab.group.mu.Lock()
		defer s.tab.group.mu.Unlock()
		s.listen = to
	}
	set(listen)
	defer set(nil)
	return work()
}

// refresh forgets an earlier document's scripts and maps.
func (s *Sources) refresh() {
	s.tab.group.mu.Lock()
	defer s.tab.group.mu.Unlock()
	if s.maps == nil || s.navigation != s.tab.navigations || len(s.scripts)+len(s.maps) > mostScripts || s.mapBytes > mostMapBytes {
		s.navigation, s.scripts, s.maps, s.mapBytes = s.tab.navigations, map[scriptName][]*cdp.ScriptParsed{}, map[string]*pendingMap{}, 0
	}
}

// locate returns the source of each spot, or where there is no map in time, its place in the script.
func (s *Sources) locate(ctx context.Context, sessions []*cdp.Session, spots []spot) []sourcemap.Position {
	s.refresh()
	for _, session := range sessions {
		s.findScripts(ctx, session, spots)
	}
	located, scripts, maps := make([]sourcemap.Position, len(spots)), make([]*cdp.ScriptParsed, len(spots)), make([]*pendingMap, len(spots))
	for i, p := range spots {
		located[i] = p.Position
		for _, session := range sessions {
			for _, script := range s.scripts[scriptName{session, p.name()}] {
				if p.scriptID != "" || script.Line <= p.Line && p.Line <= script.EndLine {
					scripts[i], located[i].URL = script, script.URL
				}
			}
		}
		if script := scripts[i]; script != nil && !located[i].InLibrary() {
			maps[i] = s.mapOf(script.Context.FrameID, script.URL, script.Map)
		}
	}
	for i, p := range spots {
		if script := scripts[i]; script != nil {
			if p.Line -= script.Line; p.Line == 0 {
				p.Column -= script.Column
			}
			if source, ok := maps[i].await(ctx).Find(p.Line, p.Column); ok {
				located[i] = source
			}
		}
	}
	return located
}

// findScripts has the debugger list a session's scripts, if a spot is in one that is not known. It is on for no
// longer than that, since it slows the page.
func (s *Sources) findScripts(ctx context.Context, session *cdp.Session, spots []spot) {
	found := map[string][]*cdp.ScriptParsed{}
	for _, p := range spots {
		known, asked := s.scripts[scriptName{session, p.name()}]
		// A hot reload evaluates new code under the old name.
		if renewed := p.scriptID == "" && len(known) > 0 && known[0].Named; p.name() != "" && !p.InLibrary() && (!asked || renewed) {
			found[p.name()] = nil
		}
	}
	if len(found) == 0 || session.Life().Err() != nil {
		return
	}
	err := s.during(func(event cdp.Event) {
		if script, ok := event.(*cdp.ScriptParsed); ok {
			for _, name := range []string{script.ID, script.URL} {
				if namesakes, wanted := found[name]; wanted {
					found[name] = append(namesakes, script)
				}
			}
		}
	}, func() error {
		listing := session.Start(cdp.Raw{Method: "Debugger.enable"})
		session.Send(cdp.Raw{Method: "Debugger.disable"})
		_, err := s.tab.wait(ctx, listing, settleLimit)
		return err
	})
	if err != nil {
		return
	}
	for name, scripts := range found {
		slices.SortFunc(scripts, func(a, b *cdp.ScriptParsed) int { return byNumber(a.ID, b.ID) })
		s.scripts[scriptName{session, name}] = scripts
	}
}

func byNumber(a, b string) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return strings.Compare(a, b)
}

// mapOf starts loading a file's map, once. It returns nil if the file has none that may be loaded.
func (s *Sources) mapOf(frameID, file, address string) *pendingMap {
	if address == "" {
		return nil
	}
	key := file + " " + address
	if s.maps[key] != nil {
		return s.maps[key]
	}
	load := func() ([]byte, error) { return sourcemap.Inline(address) }
	if !strings.HasPrefix(address, "data:") {
		base, err := url.Parse(file)
		if err == nil {
			base, err = base.Parse(address)
		}
		if err != nil || originOf(base.String()) == "" {
			return nil
		}
		base.Fragment = ""
		file, load = base.String(), s.download(frameID, base.String())
	}
	pending := &pendingMap{done: make(chan struct{})}
	s.maps[key] = pending
	if !s.tab.session.Go(func() {
		defer close(pending.done)
		data, err := load()
		if err == nil && len(data) <= largestMap {
			pending.Map, _ = sourcemap.Parse(file, data) // without a map, places stay as the browser gave them
		}
		s.tab.group.mu.Lock()
		defer s.tab.group.mu.Unlock()
		s.mapBytes += len(data)
	}) {
		close(pending.done)
	}
	return pending
}

// download has a frame fetch a map, so that it can reach nothing that the page could not.
func (s *Sources) download(frameID, address string) func() ([]byte, error) {
	t := s.tab
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	f := t.frames.byID[frameID]
	if f == nil || f.world == 0 { // as for a worker
		f = t.main
	}
	if s.own == nil {
		s.own = map[string]bool{}
	}
	s.own[address] = true
	session := f.session
	call := session.Start(probe(f.world, "fetchMap", address, largestMap, downloadLimit.Milliseconds()))
	return func() ([]byte, error) {
		ctx, cancel := context.WithTimeout(session.Life(), 2*downloadLimit)
		defer cancel()
		text, err := valueOf(call.Wait(ctx))
		return []byte(text.Str), err
	}
}

func (p *pendingMap) await(ctx context.Context) *sourcemap.Map {
	if p == nil {
		return nil
	}
	select {
	case <-p.done:
		return p.Map
	case <-ctx.Done():
		return nil
	}
}

// probe is the request that runs one of the sensor's probes in a world.
func probe(world int64, name string, args ...any) cdp.Request {
	list, _ := json.Marshal(args) // only plain, finite values are passed
	return cdp.RuntimeEvaluate{
		Expression: fmt.Sprintf("%s(...%s)", sensor.Probe(name), list), ContextID: cdp.RuntimeExecutionContextID(world),
		ReturnByValue: true, AwaitPromise: true, Silent: true,
	}
}
