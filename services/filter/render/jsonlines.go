package render

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// JSONLines writes one JSON value on each line: the records as jq sees them, or jq's own outputs. Without a
// filter it also has a line for a new page, for each notice and for the result, so that a filter's output
// holds nothing that it did not ask for.
func JSONLines(source Source) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	write := func(value any) { _ = encoder.Encode(value) } // Strings and numbers cannot fail to encode.

	s := source.Selection
	if !source.Plan.Narrows() {
		writeHead(source.Frame, write)
	}
	switch source.Plan.Output {
	case sift.Count:
		write(map[string]any{"matched": s.Matched, "total": s.Total, "kinds": totalsOf(s.Hits)})
	case sift.Files:
		for n, hit := range s.Hits {
			write(identifier(hit, n))
		}
	default:
		var records document.Encoder
		for _, hit := range slices.Concat(rejoined(s), s.Lines) {
			line := out.AvailableBuffer()
			switch {
			case hit.Context:
				line = append(records.Append(append(line, `{"context":`...), hit.Record), '}')
			case hit.IsValue() && hit.JSON[0] == '"' && source.Plan.GetJqOptions().GetRawOutput():
				line = append(line, gjson.ParseBytes(hit.JSON).Str...)
			default:
				line = records.Append(line, hit.Record)
			}
			out.Write(append(line, '\n'))
		}
	}
	return string(bytes.TrimSuffix(out.Bytes(), []byte("\n")))
}

// Notices lists the sentences that a reply has whatever its filter.
func Notices(frame *pb.ChangeFrame) []string {
	notices := slices.Concat(frame.GetHeader().GetAfter().GetBlockers(), frame.GetHeader().GetOutcome().GetNotes())
	for _, event := range frame.GetEvents() {
		if event.GetNotice() != "" {
			notices = append(notices, event.GetNotice())
		}
	}
	return notices
}

func writeHead(frame *pb.ChangeFrame, write func(any)) {
	header := frame.GetHeader()
	if page := header.GetAfter(); header.GetWhole() && page != nil {
		write(map[string]any{"url": page.GetUrl(), "title": page.GetTitle(), "status": page.GetStatus()})
	}
	for _, notice := range Notices(frame) {
		write(map[string]string{"notice": notice})
	}
	if pending := header.GetOutcome().GetPending(); len(pending) > 0 {
		write(map[string]any{"pending": pending})
	}
	if frame.GetResult() != "" {
		write(map[string]string{"result": frame.GetResult()})
	}
}
