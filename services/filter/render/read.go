package render

import (
	"context"
	"fmt"
	"strings"

	"github.com/pagesift/pagesift/internal/origin"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/budget"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// Reader shows Markdown, or its outline, or the sections that match a pattern.
type Reader struct {
	outline bool
	pattern *sift.Pattern // nil for all sections
}

// NewReader checks and compiles what is to be read.
func NewReader(ctx context.Context, view *pb.ReadView, plan *sift.Plan) (*Reader, error) {
	reader := &Reader{outline: view.GetOutline()}
	var err error
	if source := view.GetPattern(); source != "" {
		reader.pattern, err = sift.CompilePattern(ctx, "pattern", source, plan.IgnoreCase(), false)
	}
	return reader, err
}

// section is a heading and the text up to the next one. The text before the first heading has level 0.
type section struct {
	level   int
	heading string
	text    string // with the heading
}

func sectionsOf(markdown string) []section {
	sections := []section{{}}
	var fence string
	start, at := 0, 0
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(line)
		level := len(line) - len(strings.TrimLeft(line, "#"))
		switch {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
			if info := strings.TrimLeft(trimmed, trimmed[:1]); !strings.Contains(info, "`") {
				fence = strings.TrimSuffix(trimmed, info)
			}
		case level >= 1 && level <= 6 && strings.HasPrefix(line[level:], " "):
			sections, start = append(sections, section{level: level, heading: line}), at
		}
		at += len(line)
		sections[len(sections)-1].text = markdown[start:at]
	}
	return sections
}

// Select returns the Markdown to show, and a sentence about what it leaves out, if anything.
func (r *Reader) Select(markdown string) (selected, note string) {
	if r.pattern == nil && !r.outline {
		return markdown, ""
	}
	sections := sectionsOf(markdown)
	var out strings.Builder
	var above []string // the headings above this section that are not yet written, by level
	matchedLevel, kept, total := 0, 0, 0
	for _, s := range sections {
		if s.text == "" {
			continue
		}
		total++
		above = append(above, make([]string, max(0, s.level-len(above)))...)[:s.level]
		if s.level <= matchedLevel {
			matchedLevel = 0
		}
		if r.pattern != nil && matchedLevel == 0 {
			if !r.pattern.Match(s.text) && !r.pattern.Match(strings.TrimLeft(s.heading, "# ")) {
				above = append(above, s.heading)
				continue
			}
			if r.pattern.Match(s.heading) || r.pattern.Match(strings.TrimLeft(s.heading, "# ")) {
				matchedLevel = s.level // A matching heading brings its subsections.
			}
		}
		kept++
		out.WriteString(strings.Join(above, ""))
		clear(above)
		if r.outline {
			out.WriteString(s.heading)
		} else {
			out.WriteString(s.text)
		}
	}
	switch {
	case kept == 0 && r.pattern != nil:
		note = fmt.Sprintf("No match in %s.", count(total, "section"))
		if folded := r.pattern.IgnoringCase(); folded != nil && folded.Match(markdown) {
			note += " Ignoring case would have matched: start the pattern with (?i)."
		}
	case out.Len() == 0:
		note = "The page has no headings."
	case kept < total:
		note = fmt.Sprintf("Showing %d of %s.", kept, count(total, "section"))
	}
	return strings.TrimRight(out.String(), "\n"), note
}

// Read writes a frame's Markdown.
func (r *Reader) Read(source Source) *Draft {
	w := newWriter(source)
	w.outcome()
	selected, note := r.Select(source.Frame.GetResult())
	if selected = strings.TrimRight(selected, "\n"); selected == "" && note == "" {
		note = "The page has no text."
	}
	if site := origin.Of(w.header.GetAfter().GetUrl()); site != "" {
		selected = strings.ReplaceAll(selected, "]("+site+"/", "](/")
	}
	w.fenced(selected, budget.Bulk)
	if note != "" {
		w.Say(note)
	}
	return w.Draft
}
