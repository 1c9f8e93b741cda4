package render

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// oldChars bounds what a line repeats of a text that is gone.
const oldChars = 120

// appendChange writes a change's line after its sign.
func (d *diffWriter) appendChange(dst []byte, change *pb.Change, where, summary string) []byte {
	now, before := change.GetElement(), change.GetBefore()
	content, ref := snapshot.Content(now), now.GetRef()
	head := now
	switch change.GetType() {
	case removed:
		ref = ""
	case modified:
		// The reader has just used the ref of the action's target.
		known := d.isSoleTarget(now) && now.GetName() == before.GetName() && now.GetRole() == before.GetRole()
		if known || !now.GetActionable() && !d.asked {
			ref = ""
		}
		if !d.asked {
			head = &pb.Element{Role: now.GetRole(), Name: now.GetName(), States: newStates(before, now)}
		}
	default:
	}
	rewritten := before != nil && snapshot.Content(before) != content
	var gone string
	switch {
	case rewritten && isLong(before, now):
		content, gone = changedParts(before, now)
		if d.Plan.HasPattern() && !d.Plan.Matches(content) && d.Plan.Matches(snapshot.Content(now)) {
			content += " " + matchingParts(now, d.Plan.Matches)
		}
	case rewritten:
		content, gone = d.contentOf(now), differing(snapshot.Content(before), content)
	case change.GetType() == added || d.asked:
		content = d.contentOf(now)
	default:
		// Text that did not change serves only to tell which element this is.
		if content = cutAtWord(content, 2*placeChars); now.GetName() != "" {
			content = ""
		}
	}
	dst = append(snapshot.AppendRef(snapshot.AppendHead(dst, head), ref), where...)
	switch {
	case rewritten && content == "":
		dst = append(dst, `: ""`...)
	case content == "" && summary != "":
		dst = snapshot.AppendContent(dst, strings.TrimSuffix(cutAtWord(summary, 2*placeChars), snapshot.Ellipsis)+snapshot.Ellipsis)
	default:
		dst = snapshot.AppendContent(dst, content)
	}
	switch {
	case before == nil:
		return dst
	case snapshot.SameLine(before, now):
		return appendAttributeChanges(dst, before, now)
	}
	if old := appendOld(nil, before, now, gone); len(old) > 0 {
		return append(append(append(dst, " (was"...), old...), ')')
	}
	return dst
}

// changedStates leaves out a validation message that differs only because it quotes the field's value.
func changedStates(before, now *pb.Element) []snapshot.Difference {
	return slices.DeleteFunc(snapshot.Differences(before.GetStates(), now.GetStates()), func(state snapshot.Difference) bool {
		old, message := state.Before.GetValue(), state.After.GetValue()
		if state.Name != "invalid" || before.GetValue() == "" || len(old) > 2*snapshot.MaxChars {
			return false
		}
		for at := range old {
			if rest, quotes := strings.CutPrefix(old[at:], before.GetValue()); quotes && message == old[:at]+now.GetValue()+rest {
				return true
			}
		}
		return false
	})
}

func newStates(before, now *pb.Element) (states []*pb.Attribute) {
	for _, difference := range changedStates(before, now) {
		if difference.After != nil {
			states = append(states, difference.After)
		}
	}
	return states
}

// appendOld writes the parts of the old line that differ, in the order and notation of a line.
// Of its text that is gone, which is empty where a long text only grew.
func appendOld(dst []byte, before, now *pb.Element, gone string) []byte {
	start := len(dst)
	if before.GetRole() != now.GetRole() {
		dst = snapshot.AppendText(append(dst, ' '), before.GetRole())
	}
	if before.GetName() != now.GetName() {
		dst = append(append(dst, ' '), snapshot.Quote(differing(before.GetName(), now.GetName()))...)
	}
	dst = appendOldStates(dst, changedStates(before, now))
	old := snapshot.Content(before)
	if old == snapshot.Content(now) || gone == "" && old != "" {
		return dst
	}
	if len(dst) > start {
		dst = append(dst, ':')
	}
	if old == "" {
		return append(dst, ` ""`...)
	}
	return append(dst, snapshot.AppendContent(nil, gone)[len(":"):]...)
}

func appendOldStates(dst []byte, states []snapshot.Difference) []byte {
	toggled := false
	for _, state := range states {
		if state.Before != nil {
			old := &pb.Attribute{Name: state.Name, Value: differing(state.Before.GetValue(), state.After.GetValue())}
			dst = snapshot.AppendState(append(dst, ' '), old)
			toggled = toggled || isToggle(state.Name)
		}
	}
	for _, state := range states {
		if state.Before == nil && (!toggled || !isToggle(state.Name)) {
			dst = snapshot.AppendState(append(dst, " not "...), &pb.Attribute{Name: state.Name})
		}
	}
	return dst
}

// isToggle reports whether a state is one of a pair, where having one says that the other is missing.
func isToggle(state string) bool {
	return state == "expanded" || state == "collapsed"
}

// differing trims old to the words that now does not share at its start or end. An ellipsis stands for the rest.
func differing(old, now string) string {
	const worthTrimming = 5 // bytes; an ellipsis costs about as much
	start, end := commonEnds(old, now)
	if start = wordStart(old, start); start == end || old[end-1] != ' ' {
		if start == end && wordEnd(old, end) > end && strings.HasSuffix(now, " "+old[end:]) {
			start = wordStart(old, max(start-1, 0)) // Words were only put in, between these two.
		}
		end = wordEnd(old, end)
	} else {
		end--
	}
	if strings.TrimSpace(old[start:end]) == "" { // Only spaces differ, so the words around them place it.
		start, end = wordStart(old, max(start-1, 0)), wordEnd(old, min(end+1, len(old)))
	}
	if start < worthTrimming {
		start = 0
	}
	if len(old)-end < worthTrimming {
		end = len(old)
	}
	text := cutAtWord(old[start:end], oldChars)
	if start > 0 {
		text = snapshot.Ellipsis + text
	}
	if end < len(old) && !strings.HasSuffix(text, snapshot.Ellipsis) {
		text += snapshot.Ellipsis
	}
	return text
}

// commonEnds returns the part of a text between the bytes that it shares with another at its start and at its end.
func commonEnds(text, other string) (start, end int) {
	end = len(text)
	for start < min(len(text), len(other)) && text[start] == other[start] {
		start++
	}
	for end > start && len(other)-(len(text)-end) > start && text[end-1] == other[len(other)-(len(text)-end)-1] {
		end--
	}
	return start, end
}

// longestWord stops the search for a word's edge in scripts that have no spaces.
const longestWord = 24

func wordStart(text string, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	for from := i; i > 0 && from-i < longestWord; {
		r, size := utf8.DecodeLastRuneInString(text[:i])
		if unicode.IsSpace(r) {
			break
		}
		i -= size
	}
	return i
}

func wordEnd(text string, i int) int {
	for i < len(text) && !utf8.RuneStart(text[i]) {
		i++
	}
	for from := i; i < len(text) && i-from < longestWord; {
		r, size := utf8.DecodeRuneInString(text[i:])
		if unicode.IsSpace(r) {
			break
		}
		i += size
	}
	return i
}

// appendAttributeChanges writes a change that the snapshot does not show: ` (class +"open" -"shut", data-n="2" was "1")`.
func appendAttributeChanges(dst []byte, before, now *pb.Element) []byte {
	var parts []string
	quote := func(value string) string { return snapshot.Quote(snapshot.Cut(value, oldChars)) }
	for _, attribute := range snapshot.Differences(before.GetAttributes(), now.GetAttributes()) {
		name, old, value := safe(attribute.Name), attribute.Before.GetValue(), attribute.After.GetValue()
		gained, lost := onlyIn(value, old), onlyIn(old, value)
		switch {
		case name == "class" && gained+lost != "":
			if gained != "" {
				name += " +" + quote(gained)
			}
			if lost != "" {
				name += " -" + quote(lost)
			}
			parts = append(parts, name)
		case name == "class":
			parts = append(parts, "same classes, rewritten")
		case attribute.After == nil:
			parts = append(parts, "no "+name+", was "+quote(old))
		case attribute.Before == nil:
			parts = append(parts, "new "+name+"="+quote(value))
		default:
			parts = append(parts, name+"="+quote(value)+", was "+quote(old))
		}
	}
	switch {
	case before.GetActionable() != now.GetActionable() && now.GetActionable():
		parts = append(parts, "now actionable")
	case before.GetActionable() != now.GetActionable():
		parts = append(parts, "no longer actionable")
	}
	if before.GetTag() != now.GetTag() {
		parts = append(parts, "tag="+quote(now.GetTag())+", was "+quote(before.GetTag()))
	}
	return append(dst, " ("+strings.Join(parts, "; ")+")"...)
}

// onlyIn returns the classes of one list that the other lacks.
func onlyIn(classes, others string) string {
	known := strings.Fields(others)
	slices.Sort(known)
	return strings.Join(slices.DeleteFunc(strings.Fields(classes), func(class string) bool {
		_, found := slices.BinarySearch(known, class)
		return found
	}), " ")
}
