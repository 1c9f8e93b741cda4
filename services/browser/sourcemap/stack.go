package sourcemap

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// longestMinified is the length up to which a function's name may be a minifier's.
const longestMinified = 2

// Frame is one call of a stack.
type Frame struct {
	Function string
	Position
}

var frameLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^ *at (?:async )?(?:(.*?) \((\S*):(\d+):(\d+)\)|(\S+):(\d+):(\d+))$`)
})

// ParseStack returns the frames of a stack as V8 writes it. Those without a place are left out.
func ParseStack(stack string) (frames []Frame) {
	for _, match := range frameLine().FindAllStringSubmatch(stack, -1) {
		line, _ := strconv.Atoi(match[3] + match[6])
		column, _ := strconv.Atoi(match[4] + match[7])
		frames = append(frames, Frame{match[1], Position{URL: match[2] + match[5], Line: line - 1, Column: column - 1}})
	}
	return frames
}

func (f Frame) String() string {
	return fmt.Sprintf("at %s (%s:%d:%d)", cmp.Or(f.Function, "<anonymous>"), f.URL, f.Line+1, f.Column+1)
}

// Rewrite writes a stack with the places that locate gives. Frames in libraries are counted instead, if there are others.
func Rewrite(frames []Frame, locate func(Position) Position) string {
	located := slices.Clone(frames)
	for i := range located {
		located[i].Position = locate(located[i].Position)
		// A map has no names of functions, but the caller's place is on the name that it used.
		if i > 0 && located[i].Name != "" && len(frames[i-1].Function) <= longestMinified {
			located[i-1].Function = located[i].Name
		}
	}
	if slices.ContainsFunc(located, func(f Frame) bool { return !f.InLibrary() }) {
		located = slices.DeleteFunc(located, Frame.InLibrary)
	}
	var lines []string
	for _, frame := range located {
		lines = append(lines, frame.String())
	}
	if left := len(frames) - len(located); left > 0 {
		lines = append(lines, fmt.Sprintf("and %d in libraries", left))
	}
	return strings.Join(lines, "\n")
}
