package page

import (
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
)

// headStart is a new document's mirror, built from the parts of its first patch while the sensor is still reading
// the rest. Events fill it, and the session's goroutine takes it once the reply has come that follows them.
type headStart struct {
	doc       *dom.Document
	passwords []*dom.Node
	parts     int64
	err       error
}

// expectParts readies a view for its first patch, and reports whether that may come in parts.
func (t *Tab) expectParts(v *view) bool {
	if v.doc != nil || len(v.patches) > 0 {
		return false
	}
	v.headStart = &headStart{doc: dom.NewDocument()}
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	v.frame.headStart = v.headStart
	return true
}

func (ft *frameTree) takePart(session *cdp.Session, part *cdp.BindingCalled) {
	for _, f := range ft.byID {
		if h := f.headStart; h != nil && h.err == nil && f.session == session && f.world == part.World {
			var passwords []*dom.Node
			passwords, h.err = h.doc.Apply(part.Payload)
			h.passwords = append(h.passwords, passwords...)
			h.parts++
		}
	}
}

// takeHeadStart returns what so many parts have built, or nil if the frame moved on before all had come.
func (t *Tab) takeHeadStart(v *view, parts int64) *headStart {
	h := v.headStart
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	v.headStart, v.frame.headStart = nil, nil
	if parts == 0 {
		return &headStart{doc: dom.NewDocument()}
	}
	if h == nil || (h.err == nil && h.parts != parts) {
		return nil
	}
	return h
}
