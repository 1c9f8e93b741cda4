package page

import (
	"context"
	"slices"
	"strconv"

	"github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/sensor"
	"github.com/pagesift/pagesift/services/browser/sourcemap"
)

const (
	mostListeners = 200
	mostBindings  = 5
)

// Listener is a function that an element's events reach.
type Listener struct {
	Type string
	// Level is 0 on the element itself, and counts the steps that the event bubbles otherwise. On names that place.
	Level int
	On    string
	// Selector is that of a delegated handler.
	Selector string
	// Where is its file and line, and InLibrary says that this is not the application's.
	Where     string
	InLibrary bool

	Dispatcher bool
	at         cdp.Location
}

// Component is one that a development build says made an element, or made the component before it.
type Component struct {
	Library, Name string
	// Where is its file, and if known the line that makes the element or the inner component.
	Where string

	File, Stack string
	Line        int
}

// Makers is the code behind an element.
type Makers struct {
	Listeners  []Listener `json:"handlers"`
	Components []Component
	Path       []string
}

// Makers returns an element's components, its listeners, and those of its ancestors for the events that bubble.
func (s *Sources) Makers(ctx context.Context, n *dom.Node, bubbling []string) (*Makers, error) {
	t := s.tab
	element, v, err := t.pageObject(ctx, n)
	if err != nil {
		return nil, err
	}
	defer v.session.Send(cdp.RuntimeReleaseObjectGroup{ObjectGroup: objectGroup})
	answer, err := t.ask(ctx, v.session.Start(cdp.RuntimeCallFunctionOn{
		ObjectID: element, FunctionDeclaration: "function () { return " + sensor.Probe("makers") + "(this); }", Silent: true,
	}))
	if err != nil {
		return nil, err
	}
	parts, err := s.properties(ctx, v, cdp.RuntimeRemoteObjectID(answer.Str))
	m := &Makers{}
	if err == nil {
		err = json.Unmarshal([]byte(gjson.ParseBytes(parts["facts"].Value).Str), m)
	}
	if err != nil {
		return nil, err
	}
	unwanted := func(l Listener) bool {
		return l.Level < 0 || l.Level >= len(m.Path) || l.Level > 0 && !slices.Contains(bubbling, l.Type)
	}
	dispatchers := map[cdp.Location]bool{}
	for i, l := range m.Listeners {
		if l.Dispatcher || !unwanted(l) {
			m.Listeners[i].at = s.definition(ctx, v, parts["call"+strconv.Itoa(i)].ID)
			dispatchers[m.Listeners[i].at] = dispatchers[m.Listeners[i].at] || l.Dispatcher
		}
	}
	for level := range m.Path {
		request := cdp.Raw{Method: "DOMDebugger.getEventListeners", Params: map[string]any{"objectId": parts["on"+strconv.Itoa(level)].ID}}
		native, err := cdp.As[cdp.Listeners](t.wait(ctx, v.session.Start(request), settleLimit))
		if err != nil {
			return nil, err
		}
		for _, l := range native.All {
			m.Listeners = append(m.Listeners, Listener{Type: l.Type, Level: level, at: l.Location})
		}
	}
	m.Listeners = slices.DeleteFunc(m.Listeners, func(l Listener) bool { return l.Dispatcher || dispatchers[l.at] || unwanted(l) })
	slices.SortStableFunc(m.Listeners, func(a, b Listener) int { return a.Level - b.Level })
	m.Listeners = m.Listeners[:min(len(m.Listeners), mostListeners)]
	s.locateMakers(ctx, v, m)
	return m, nil
}

// properties returns an object's own and internal ones by name.
func (s *Sources) properties(ctx context.Context, v *view, object cdp.RuntimeRemoteObjectID) (map[string]cdp.Object, error) {
	request := cdp.Raw{Method: "Runtime.getProperties", Params: map[string]any{"objectId": object, "ownProperties": true}}
	reply, err := cdp.As[cdp.Properties](s.tab.wait(ctx, v.session.Start(request), settleLimit))
	byName := map[string]cdp.Object{}
	for _, property := range slices.Concat(reply.Own, reply.Internal) {
		byName[property.Name] = property.Value
	}
	return byName, err
}

// definition returns where a function is written, which is nowhere for a built-in one.
func (s *Sources) definition(ctx context.Context, v *view, function cdp.RuntimeRemoteObjectID) (at cdp.Location) {
	for range mostBindings {
		inside, _ := s.properties(ctx, v, function) // a listener without a place is still a listener
		if function = inside["[[TargetFunction]]"].ID; function == "" {
			_ = json.Unmarshal(inside["[[FunctionLocation]]"].Value, &at)
			break
		}
	}
	return at
}

func (s *Sources) locateMakers(ctx context.Context, v *view, m *Makers) {
	var spots []spot
	for _, l := range m.Listeners {
		spots = append(spots, spot{l.at.ScriptID, sourcemap.Position{Line: l.at.Line, Column: l.at.Column}})
	}
	for _, c := range m.Components {
		// The first frame of the stack is React's own, and the second the JSX.
		var made spot
		if frames := sourcemap.ParseStack(c.Stack); len(frames) > 1 {
			made.Position = frames[1].Position
		}
		spots = append(spots, made)
	}
	ctx, cancel := context.WithTimeout(ctx, mapWait)
	defer cancel()
	located := s.locate(ctx, []*cdp.Session{v.session}, spots)
	for i := range m.Listeners {
		l, at := &m.Listeners[i], located[i]
		if l.On, l.Where, l.InLibrary = m.Path[l.Level], s.tab.fileAndLine(at), at.InLibrary(); at.URL == sensor.HooksURL {
			l.Type = ""
		}
	}
	for i, at := range located[len(m.Listeners):] {
		switch c := &m.Components[i]; {
		case c.File != "" && c.Line > 0:
			c.Where = s.tab.fileAndLine(sourcemap.Position{URL: c.File, Line: c.Line - 1})
		case c.File != "":
			c.Where = s.tab.fileName(c.File)
		default:
			c.Where = s.tab.fileAndLine(at)
		}
	}
	m.Listeners = slices.DeleteFunc(m.Listeners, func(l Listener) bool { return l.Type == "" })
}
