package sift

import (
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
)

// Matches reports whether the plan has a pattern that picks a text.
func (p *Plan) Matches(text string) bool {
	return p.picks() && p.pattern.Match(text)
}

// picks reports whether records are kept for what they hold, and not for what they lack.
func (p *Plan) picks() bool {
	return p != nil && p.pattern != nil && !p.GetInvertMatch()
}

func (p *Plan) matchesRecord(r document.Record) bool {
	p.explainer.fields = p.fields
	text, selected := p.explainer.text(&r)
	return selected && p.pattern.Match(text)
}

// MatchingAttributes returns the DOM attributes, or the tag, without which an element would not have matched.
func (p *Plan) MatchingAttributes(e *pb.Element) []*pb.Attribute {
	if !p.picks() {
		return nil
	}
	matchesWith := func(tag string, attributes ...*pb.Attribute) bool {
		return p.matchesRecord(document.Record{Change: &pb.Change{Element: &pb.Element{
			Ref: e.GetRef(), Role: e.GetRole(), Name: e.GetName(), Text: e.GetText(), Value: e.GetValue(), States: e.GetStates(),
			Tag: tag, Attributes: attributes,
		}}})
	}
	switch {
	case matchesWith("") || !matchesWith(e.GetTag(), e.GetAttributes()...):
		return nil
	case matchesWith(e.GetTag()):
		return []*pb.Attribute{{Name: "tag", Value: e.GetTag()}}
	}
	for _, attribute := range e.GetAttributes() {
		if matchesWith(e.GetTag(), attribute) {
			return []*pb.Attribute{attribute}
		}
	}
	return e.GetAttributes()
}

// MatchingFrame returns the line of a message's stack without which it would not have matched, or "".
func (p *Plan) MatchingFrame(m *pb.ConsoleMessage) string {
	matchesWith := func(stack string) bool {
		return p.matchesRecord(document.Record{Console: &pb.ConsoleMessage{Level: m.GetLevel(), Message: m.GetMessage(), Stack: stack}})
	}
	if !p.picks() || m.GetStack() == "" || matchesWith("") {
		return ""
	}
	for frame := range strings.Lines(m.GetStack()) {
		if matchesWith(frame) {
			return frame
		}
	}
	return ""
}
