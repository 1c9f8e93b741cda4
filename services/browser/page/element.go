package page

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// Attempt says how far an action on an element has got, since it may take several.
type Attempt struct {
	// Fresh means that the mirror has just been brought up to date.
	Fresh bool `json:"fresh"`
	// Centre scrolls the element to the middle even if it seems to be in view.
	Centre bool `json:"centre"`
	// Resumed continues the action of an attempt that scrolled, so that what the scroll set going is waited for too.
	Resumed bool `json:"resumed"`
	// Hovers counts the attempts that hovered to bring the element out.
	Hovers int `json:"-"`
}

// Obstacle is a reason that an element cannot be acted on now, which may pass.
type Obstacle struct {
	Element *dom.Node
	// Reason follows the element's name, as in "is disabled".
	Reason string
	// By is the element in the way, if any.
	By *dom.Node
	// NoOption means that a list lacks what was to be chosen.
	NoOption bool

	assistive bool // assistive tools can press it all the same
}

func (o *Obstacle) Error() string { return Name(o.Element) + " " + o.Reason }

// ErrScrolled means that the element was scrolled into view. Rows are redrawn and menus close on a scroll, so it has
// to be found anew.
var ErrScrolled = errors.New("the target would not stay in view")

// ErrHovered means that the element was out of reach, and the pointer has been put on what is around it.
var ErrHovered = errors.New("hovering does not bring the target out")

// mostHovers is as deep as menus nest.
const mostHovers = 4

// Name returns how an error refers to an element.
func Name(n *dom.Node) string { return snapshot.Label(axtree.Describe(n)) }

var pickerFormats = map[string]string{
	"date": "2030-12-31", "time": "13:45", "datetime-local": "2030-12-31T13:45", "month": "2030-12", "week": "2030-W05",
	"color": "#336699", "range": "42",
}

// onElement calls one of the sensor's methods on an element, which arms the element's frame in the same round trip.
// With guarded, a press that lands on anything else is swallowed.
func (a *Act) onElement(n *dom.Node, guarded bool, method string, arg any) (*view, gjson.Result, error) {
	v, err := a.tab.Mirror.viewOf(n)
	if err != nil {
		return nil, gjson.Result{}, err
	}
	others := a.arm(v, guarded)
	reply, err := a.tab.ask(a.ctx, v.call(method, n.ID, a.Attempt, arg))
	a.awaitAll(others)
	if err != nil {
		return nil, reply, err
	}
	a.frame = a.frame || reply.Get("scrolled").Bool()
	if spot := reply.Get("hover"); spot.Exists() && a.Attempt.Hovers < mostHovers {
		project, err := a.tab.Layout.projection(a.ctx, v)
		if err != nil {
			return nil, reply, err
		}
		return nil, reply, cmp.Or(a.Mouse().MoveTo(project(pointOf(spot))), ErrHovered)
	}
	err = problemOf(n, reply)
	if obstacle, ok := errors.AsType[*Obstacle](err); ok {
		obstacle.assistive = reply.Get("assistive").Bool()
	}
	return v, reply, err
}

// change is onElement for a method that is input itself.
func (a *Act) change(n *dom.Node, method string, arg any) (*view, gjson.Result, error) {
	a.beforeInput()
	v, reply, err := a.onElement(n, false, method, arg)
	if err == nil {
		a.noteSent()
	}
	return v, reply, err
}

func problemOf(n *dom.Node, reply gjson.Result) error {
	detail := reply.Get("detail").Str
	switch reply.Get("problem").Str {
	case "":
		return nil
	case "behind":
		return ErrBehind
	case "hidden":
		return &Obstacle{Element: n, Reason: "is not visible"}
	case "outside":
		return &Obstacle{Element: n, Reason: "is off the screen, and scrolling does not bring it into view"}
	case "unreachable":
		return &Obstacle{Element: n, Reason: "is clipped, inert or ignores the pointer"}
	case "covered":
		return covered(n, n.Doc.Node(int(reply.Get("by").Int())))
	case "unfocusable":
		return &Obstacle{Element: n, Reason: "does not take the focus"}
	case "format":
		return fault.Invalid("%s is a %s field, which takes a value like %s", Name(n), detail, cmp.Or(pickerFormats[detail], "42"))
	case "textless":
		return fault.Invalid("%s does not take text", Name(n))
	case "no-text":
		return &Obstacle{Element: n, Reason: "does not show the text " + snapshot.Quote(detail)}
	case "disabled":
		return &Obstacle{Element: cmp.Or(n.Doc.Node(int(reply.Get("by").Int())), n), Reason: "is disabled"}
	case "single":
		return fault.Invalid("%s takes one value", Name(n))
	case "no-option":
		return &Obstacle{Element: n, Reason: "has no option " + snapshot.Quote(detail), NoOption: true}
	default:
		return &Obstacle{Element: n, Reason: "has the option " + snapshot.Quote(detail) + " disabled"}
	}
}

func covered(n, by *dom.Node) error {
	if by == nil || by.Parent == nil {
		return &Obstacle{Element: n, Reason: "is covered by another element"}
	}
	for around := n; around != nil; around = around.Parent {
		if around == by {
			return &Obstacle{Element: n, Reason: "moves away when the pointer arrives"}
		}
	}
	return &Obstacle{Element: n, Reason: "is covered by " + Name(by), By: by}
}

// Focused returns the element that has a document's focus, or nil.
func (m *Mirror) Focused(doc *dom.Document) *dom.Node {
	v, err := m.viewOf(doc.Root)
	if err != nil {
		return nil
	}
	return doc.Node(v.focus)
}

// DueIn returns how long it is until the last timer or animation that ends within a limit, or 0 if there is none.
func (t *Tab) DueIn(ctx context.Context, limit time.Duration) (due time.Duration) {
	for _, v := range t.Mirror.views() {
		if !v.late {
			answer, _ := valueOf(t.wait(ctx, v.call("dueIn", limit.Milliseconds()), answerGrace)) // a frame that cannot say has none
			due = max(due, time.Duration(answer.Int())*time.Millisecond)
		}
	}
	return due
}
