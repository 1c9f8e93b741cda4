package words

import "github.com/segmentio/encoding/json"

// JSONLine is how a text that has no records stands among JSON lines.
func JSONLine(text string) string { return `{"text":` + string(json.AppendEscape(nil, text, 0)) + "}" }
