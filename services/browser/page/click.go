package page

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// How a guarded press went, as in the sensor's press.js. A positive number is the element that it would have hit.
const (
	pressLanded    = -1
	pressSlipped   = -2 // the target moved away before the release, which the page has not had yet
	pressUnclicked = -3 // the page had the press and the release, but on different elements
)

// ErrMissed means that the pointer did not reach an element that its own frame had in view.
var ErrMissed = errors.New("the pointer could not reach the target")

// Aim returns where in the tab's viewport an element can be reached.
func (m Mouse) Aim(n *dom.Node) (Point, error) {
	return m.aim(n, false)
}

func (m Mouse) aim(n *dom.Node, guarded bool) (Point, error) {
	t := m.tab
	v, spot, err := m.onElement(n, guarded, "aim", guarded)
	if err != nil {
		return Point{}, err
	}
	if spot.Get("scrolled").Bool() && !m.Attempt.Centre {
		if !guarded { // With no press to come, what the scroll brings out is the action's effect.
			m.beforeInput()
			t.group.BeforeInput = nil
		}
		_, err := t.ask(m.ctx, v.call("drawScroll"))
		return Point{}, cmp.Or(err, ErrScrolled)
	}
	if v.frame != t.main && m.Attempt.Centre {
		// Outer frames in other processes scroll later, and the browser routes input by what was last drawn.
		for _, drawn := range []*view{t.main.view, v, t.main.view} {
			if _, err := t.ask(m.ctx, drawn.call("nextFrame")); err != nil {
				return Point{}, err
			}
		}
	}
	project, err := t.Layout.projection(m.ctx, v)
	if err != nil {
		return Point{}, err
	}
	at := project(pointOf(spot))
	if v.frame != t.main && !m.Attempt.Centre {
		if hit, err := t.ask(m.ctx, t.main.view.call("frameAt", at.X, at.Y)); err != nil || !hit.Bool() {
			return at, errors.Join(err, ErrMissed)
		}
	}
	return at, nil
}

// ClickOn clicks an element. A press that would land on anything else is swallowed, and is Do's error.
func (m Mouse) ClickOn(n *dom.Node, click Click) error {
	guarded := n.Tag != "iframe" && n.Tag != "frame" && n.Tag != "embed" && n.Tag != "object"
	target, err := m.tab.Mirror.viewOf(n)
	if err != nil {
		return err
	}
	at, err := m.aim(n, guarded)
	if obstacle, ok := errors.AsType[*Obstacle](err); ok && obstacle.assistive && click.Button == "left" && click.Count == 1 && click.Modifiers == nil {
		return m.pressAssistively(n, target)
	}
	if err != nil {
		return err
	}
	if guarded {
		lines := m.tab.Mirror.Lines()
		m.verify = func() error { return m.checkLanding(n, target, func() bool { return m.tab.Mirror.Lines() != lines }) }
	}
	return m.ClickAt(at, click)
}

func (m Mouse) pressAssistively(n *dom.Node, v *view) error {
	m.Begin()
	m.tab.group.Journal.Notice(Name(n) + " is out of the pointer's reach, and was pressed as a screen reader presses it.")
	return m.deliver(v.session.Start(cdp.RuntimeEvaluate{
		Expression: fmt.Sprintf("sensor.pressAssistively(%d)", n.ID), ContextID: cdp.RuntimeExecutionContextID(v.world), UserGesture: true, Silent: true,
	}))
}

func (m Mouse) checkLanding(n *dom.Node, target *view, changed func() bool) error {
	landed, reported := m.landed[target]
	switch {
	case !reported || landed == pressLanded: // a document that did not report has been left or stopped, by the click
		return nil
	case landed == pressSlipped:
		return fmt.Errorf("%w: %s moves between the press and the release", ErrMissed, Name(n))
	case landed == pressUnclicked && !changed(): // menus and options act on the press, and cover or remove themselves
		return fmt.Errorf("%s took the press, but was redrawn or covered before the release, so it got no click", Name(n))
	case landed == pressUnclicked:
		return nil
	}
	for v, landed := range m.landed {
		if landed > 0 {
			return covered(n, v.doc.Node(landed))
		}
	}
	if target.frame == m.tab.main { // there is no other frame that it could have gone to, so a second press might repeat it
		return errors.New("the page did not take the click")
	}
	return ErrMissed
}
