package session

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/tab"
)

const (
	largestViewport = 10_000
	longestResult   = 32 << 20
)

var (
	hasScheme = regexp.MustCompile(`(?i)^[a-z][a-z\d+.-]*:(?:\D|\d+[^\d/?#]|$)`)
	// Development servers seldom speak HTTPS.
	plainHost  = regexp.MustCompile(`(?i)^(?:(?:[\w.-]+\.)?localhost|[\d.]+|\[[\da-f:]+\]|[\w-]+)(?::\d+)?(?:[/?#]|$)|^[\w.-]+:(?:80|\d{4,5})(?:[/?#]|$)`)
	securePort = regexp.MustCompile(`^[^/?#]*:8?443(?:[/?#]|$)`)
)

// CompleteURL adds the scheme that a person would leave out.
func CompleteURL(url string) string {
	switch url = strings.TrimSpace(url); {
	case hasScheme.MatchString(url):
		return url
	case plainHost.MatchString(url) && !securePort.MatchString(url):
		return "http://" + url
	}
	return "https://" + url
}

func (c *call) navigate(url string) error {
	if trimmed := strings.TrimSpace(url); trimmed == "" || strings.HasPrefix(trimmed, "/") || strings.HasPrefix(trimmed, ".") {
		return fault.Invalid("give a whole URL, such as https://example.com/page")
	}
	return c.tab.Navigate(c.ctx, CompleteURL(url))
}

func (c *call) tabs(args *pb.Tabs) (err error) {
	action, err := oneOf("action", args.GetAction(), "list", "new", "close", "select")
	if err != nil {
		return err
	}
	chosen := c.tab
	if args.Index != nil && action != "new" {
		if chosen, err = c.group.At(int(args.GetIndex())); err != nil {
			return err
		}
	}
	switch action {
	case "new":
		return c.newTab(args)
	case "close":
		return chosen.Close(c.ctx)
	case "select":
		if args.Index == nil {
			return fault.Invalid("give the index of the tab to select")
		}
		c.group.Select(chosen)
		return nil
	}
	var lines []string
	for i, t := range c.group.Tabs() {
		current := ""
		if t == c.tab {
			current = " (current)"
		}
		lines = append(lines, fmt.Sprintf("- %d%s: %s", i, current, t.Describe(c.ctx)))
	}
	c.answer(pb.ResultKind_RESULT_KIND_LINES, strings.Join(lines, "\n"))
	return nil
}

func (c *call) newTab(args *pb.Tabs) (err error) {
	name := args.GetIsolatedContext()
	if name == "default" {
		name = ""
	}
	if args.GetUrl() != "" {
		if err := c.settings.CheckURL(CompleteURL(args.GetUrl())); err != nil {
			return fault.Denied("%w", err)
		}
	}
	opened, err := c.group.Open(c.ctx, name)
	if err != nil {
		return err
	}
	c.tab = opened
	c.note("Now on tab %d.", len(c.group.Tabs())-1)
	if args.GetUrl() == "" {
		return c.sync()
	}
	if err := c.navigate(args.GetUrl()); err != nil {
		return c.stopAt(err)
	}
	return nil
}

func (c *call) resize(args *pb.Resize) error {
	width, height := int(args.GetWidth()), int(args.GetHeight())
	if min(width, height) < 1 || max(width, height) > largestViewport {
		return fault.Invalid("width and height must be from 1 to %d", largestViewport)
	}
	return c.tab.Resize(c.ctx, width, height)
}

func (c *call) emulateMedia(args *pb.EmulateMedia) error {
	features := map[string]string{}
	for _, feature := range []struct {
		parameter, name string
		value           *string
		choices         []string
	}{
		{"colorScheme", "prefers-color-scheme", args.ColorScheme, []string{"light", "dark"}},
		{"reducedMotion", "prefers-reduced-motion", args.ReducedMotion, []string{"reduce", "no-preference"}},
		{"forcedColors", "forced-colors", args.ForcedColors, []string{"active", "none"}},
		{"contrast", "prefers-contrast", args.Contrast, []string{"more", "no-preference"}},
		{"media", tab.MediaType, args.Media, []string{"screen", "print"}},
	} {
		if feature.value == nil {
			continue
		}
		if features[feature.name] = ""; *feature.value != "" {
			var err error
			if features[feature.name], err = oneOf(feature.parameter, *feature.value, feature.choices...); err != nil {
				return err
			}
		}
	}
	return c.tab.EmulateMedia(c.ctx, features)
}

func (c *call) evaluate(args *pb.Evaluate) error {
	format, err := oneOf("format", args.GetFormat(), "default", "json", "string")
	if err != nil {
		return err
	}
	if strings.TrimSpace(args.GetFunction()) == "" {
		return fault.Invalid("give a function, such as () => document.title")
	}
	var n *dom.Node
	if args.GetTarget() != "" {
		if err := c.withTarget(args.GetTarget(), func(found *dom.Node, attempt tab.Attempt) error {
			if n = found; !attempt.Fresh {
				return tab.ErrBehind
			}
			return nil
		}); err != nil {
			return err
		}
	}
	value, err := c.tab.Evaluate(c.ctx, args.GetFunction(), n, format)
	switch {
	case errors.Is(err, tab.ErrInterrupted):
		c.note("The script's value is not known, because a dialog opened or the document was left.")
	case err != nil:
		// The script may have read a password that no patch has brought yet, and put it in its error.
		return cmp.Or(c.tab.Settle(c.ctx), err)
	case len(value.Raw) > longestResult:
		return fault.Invalid("the script's value is over %d MB; return less", longestResult>>20)
	case format == "string":
		c.answer(pb.ResultKind_RESULT_KIND_VALUE, value.Str)
	case value.Exists():
		c.answer(pb.ResultKind_RESULT_KIND_VALUE, string(appendJSON(nil, value)))
	}
	return nil
}

// appendJSON writes a value as it came, keys in order, but with text as text: CDP escapes all that is not ASCII.
func appendJSON(out []byte, value gjson.Result) []byte {
	if value.Type == gjson.String {
		return json.AppendEscape(out, value.Str, 0)
	}
	if value.Type != gjson.JSON {
		return append(out, value.Raw...)
	}
	out = append(out, value.Raw[0])
	first := true
	value.ForEach(func(key, item gjson.Result) bool {
		if !first {
			out = append(out, ',')
		}
		if first = false; value.IsObject() {
			out = append(json.AppendEscape(out, key.Str, 0), ':')
		}
		out = appendJSON(out, item)
		return true
	})
	return append(out, value.Raw[len(value.Raw)-1])
}
