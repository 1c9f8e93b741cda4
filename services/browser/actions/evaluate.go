package actions

import (
	"errors"
	"strings"

	"github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

func evaluate(c *Call, args *pb.Evaluate) error {
	format, err := oneOf("format", args.GetFormat(), "default", "json", "string")
	if err != nil {
		return err
	}
	if strings.TrimSpace(args.GetFunction()) == "" {
		return fault.Invalid("give a function, such as () => document.title")
	}
	var n *dom.Node
	if args.GetTarget() != "" {
		if n, err = c.await(args.GetTarget()); err != nil {
			return err
		}
	}
	var value gjson.Result
	err = c.do(func(a *page.Act) (err error) {
		value, err = a.Evaluate(args.GetFunction(), n, format)
		return err
	})
	switch {
	case errors.Is(err, page.ErrInterrupted):
		c.note("The script's value is not known, because a dialog opened or the document was left.")
	case err != nil:
		return err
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
