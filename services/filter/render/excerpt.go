package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/linediff"
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/sent"
)

const (
	// longChars is the length of a text that is not repeated for the sake of a change in it.
	longChars = 400
	// fewOptions are listed whole, such as the months. Of more, a sample is enough to show their form.
	fewOptions, sampledOptions = 12, 3
	// mostPieces bounds the places that are shown of one long text.
	mostPieces = 20
)

// sampleOptions counts and samples a long list of options.
func sampleOptions(text string) string {
	options := strings.Split(text, optionSeparator)
	if len(options) <= fewOptions || len(text) <= 2*shortChars {
		return text
	}
	return fmt.Sprintf("%s%s%s %d more", strings.Join(options[:sampledOptions], optionSeparator), optionSeparator, snapshot.Ellipsis, len(options)-sampledOptions)
}

// matchingParts returns the options, lines or sentences of a long text that match, and counts them.
// A short text is returned whole, and so is one in which a match spans them.
func matchingParts(e *pb.Element, matches func(string) bool) string {
	text := snapshot.Content(e)
	separator, unit, around := ". ", "sentence", 1
	switch {
	case isOptions(e) && sampleOptions(text) != text:
		separator, unit, around = optionSeparator, "option", 0
	case len(text) <= 3*longChars:
		return text
	case strings.Contains(text, "\n"):
		separator, unit = "\n", "line"
	}
	pieces := strings.Split(text, separator)
	wanted, found := make([]bool, len(pieces)), 0
	for i, piece := range pieces {
		if !matches(piece) {
			continue
		}
		if found++; found <= mostPieces {
			for at := max(i-around, 0); at <= min(i+around, len(pieces)-1); at++ {
				wanted[at] = true
			}
		}
	}
	switch {
	case found == 0 && isOptions(e):
		return sampleOptions(text)
	case found == 0 || !slices.Contains(wanted, false):
		return text
	}
	return fmt.Sprintf("%s (%d of %s match)", joinWanted(pieces, wanted, separator), found, count(len(pieces), unit))
}

// shorten gives a lazy row a part of its element's text in place of all of it.
func shorten(row *budget.Row, content string) {
	if e := row.Element; content != snapshot.Content(e) {
		row.Text = string(snapshot.AppendContent(snapshot.AppendRef(snapshot.AppendHead([]byte(row.Text), e), e.GetRef()), content))
		row.Lazy, row.Parts = false, row.Parts&^sent.Rest
	}
}

// joinWanted joins the wanted pieces, with an ellipsis for each stretch of the others.
func joinWanted(pieces []string, wanted []bool, separator string) string {
	var parts []string
	for i, piece := range pieces {
		if wanted[i] {
			parts = append(parts, piece)
		} else if i == 0 || wanted[i-1] {
			parts = append(parts, snapshot.Ellipsis)
		}
	}
	return strings.Join(parts, separator)
}

// isLong reports whether a change to an element's text is told by its parts.
func isLong(before, now *pb.Element) bool {
	old, text := snapshot.Content(before), snapshot.Content(now)
	return old != text && old != "" && len(text) > longChars
}

// changedParts returns what is new in a long text, with enough beside it to place it, and what has gone from it.
func changedParts(before, now *pb.Element) (added, gone string) {
	old, text := snapshot.Content(before), snapshot.Content(now)
	separator, around := " ", 4
	switch {
	case isOptions(now):
		separator, around = optionSeparator, 0
	case strings.Count(text, "\n") > len(text)/longChars:
		separator, around = "\n", 1
	}
	oldPieces, pieces := strings.Split(old, separator), strings.Split(text, separator)
	oldKept, kept := linediff.Kept(oldPieces, pieces)
	wanted, lost, keptBytes := make([]bool, len(pieces)), make([]bool, len(oldPieces)), 0
	want := func(from, to int) {
		for at := max(from, 0); at < min(to, len(pieces)); at++ {
			wanted[at] = true
		}
	}
	for i, j := 0, 0; i < len(oldPieces) || j < len(pieces); {
		switch {
		case i < len(oldPieces) && !oldKept[i]:
			lost[i] = oldPieces[i] != ""
			if i++; j > 0 { // What a log loses at its start needs no place.
				want(j-around, j+around)
			}
		case !kept[j]:
			want(j-around, j+1+around)
			j++
		default:
			keptBytes += len(pieces[j]) + len(separator)
			i, j = i+1, j+1
		}
	}
	if 2*keptBytes < len(text) && separator == " " {
		return editedPart(old, text), differing(old, text)
	}
	if slices.Contains(lost, true) {
		gone = cutAtWord(joinWanted(oldPieces, lost, separator), oldChars)
	}
	if added = joinWanted(pieces, wanted, separator); isOptions(now) {
		added = sampleOptions(added)
	}
	return added, gone
}

// editedPart trims a text that shares few words with the old one, or has no spaces, to where it differs.
func editedPart(old, text string) string {
	start, end := commonEnds(text, old)
	start, end = wordStart(text, max(start-longestWord, 0)), wordEnd(text, min(end+longestWord, len(text)))
	return joinWanted([]string{text[:start], text[start:end], text[end:]}, []bool{start == 0, true, end == len(text)}, "")
}
