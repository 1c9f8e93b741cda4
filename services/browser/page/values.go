package page

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Thrown returns what CDP's exception details say was thrown, without its stack.
func Thrown(details *cdp.Exception) string {
	if details.Thrown != nil {
		return describeValue(*details.Thrown)
	}
	return strings.TrimPrefix(details.Text, "Uncaught ")
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[sdifoOc]`) })

// formatArguments joins a console call's arguments as the console does, filling in a format string.
func formatArguments(args []cdp.Object) string {
	var parts []string
	if len(args) > 1 && args[0].Type == "string" {
		format := gjson.ParseBytes(args[0].Value).Str
		args = args[1:]
		parts = append(parts, placeholder().ReplaceAllStringFunc(format, func(verb string) string {
			if len(args) == 0 {
				return verb
			}
			arg := args[0]
			args = args[1:]
			if verb == "%c" {
				return ""
			}
			return describeValue(arg)
		}))
	}
	for _, arg := range args {
		parts = append(parts, describeValue(arg))
	}
	return strings.Join(parts, " ")
}

func describeValue(object cdp.Object) string {
	description, preview := object.Description, object.Preview
	switch subtype := object.Subtype; {
	case gjson.Get(object.Custom.Header, "1.title").Str == "pagesift": // see logged.js
		return gjson.Get(object.Custom.Header, "2").Str
	case subtype == "error":
		text, _, _ := strings.Cut(description, "\n    at ")
		return text
	case preview != nil && (subtype == "" || subtype == "array"):
		return describePreview(preview, subtype == "array")
	case description != "":
		return description
	case subtype == "null":
		return subtype
	case object.Value != nil:
		return gjson.ParseBytes(object.Value).String()
	}
	return object.Type
}

func describePreview(preview *cdp.Preview, isArray bool) string {
	var fields []string
	for _, property := range preview.Properties {
		value := property.Value
		if property.Type == "string" {
			value = `"` + value + `"`
		}
		if !isArray {
			value = property.Name + ": " + value
		}
		fields = append(fields, value)
	}
	if preview.Overflow {
		fields = append(fields, "…")
	}
	if isArray {
		return "[" + strings.Join(fields, ", ") + "]"
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
