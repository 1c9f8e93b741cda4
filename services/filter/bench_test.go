package filter_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
)

// BenchmarkJqThenPattern sets the service, through gRPC and its worker, beside the plain way to do the same:
// write the document to a temporary file, and spawn jq and rg. Both start from the same changes in memory.
func BenchmarkJqThenPattern(b *testing.B) {
	const expression, pattern = `.changes[] | select(.element.role == "button" and .change_type == "added")`, `error|warning|danger`
	for _, size := range []int{20, 1000, 10000} {
		frame, matches := changesFor(size)
		b.Run(fmt.Sprintf("changes=%d/service", size), func(b *testing.B) {
			s := startStages(b)
			request := &pb.FilterRequest{
				Source:  &pb.FilterRequest_Changes{Changes: frame},
				Options: &pb.Options{JqExpression: expression, FilterPattern: pattern, MaxSnapshotTokens: proto.Int32(0)},
			}
			s.mustAsk(b, request)
			for b.Loop() {
				if got := int(s.mustAsk(b, request).GetMatched()); got != matches {
					b.Fatalf("%d matches, want %d", got, matches)
				}
			}
		})
		b.Run(fmt.Sprintf("changes=%d/spawned", size), func(b *testing.B) {
			dir := b.TempDir()
			for b.Loop() {
				var encoder document.Encoder
				selected := spawn(b, filepath.Join(dir, "in.json"), encoder.AppendDocument(nil, nil, document.Records(frame)), "jq", "-c", expression)
				found := spawn(b, filepath.Join(dir, "lines.txt"), selected, "rg", "--no-config", "-e", pattern)
				if got := bytes.Count(found, []byte("\n")); got != matches {
					b.Fatalf("%d matches, want %d", got, matches)
				}
			}
		})
	}
}

// BenchmarkPrograms times other kinds of jq programs on 10,000 changes, through gRPC and the worker.
func BenchmarkPrograms(b *testing.B) {
	frame, _ := changesFor(10000)
	for _, program := range []struct{ name, expression string }{
		{"regex", `.changes[] | select(.element.text | test("77$"))`},
		{"reshape", `.changes[].element | select(.role == "link") | {text, id: .attributes.id}`},
		{"group", `.changes | group_by(.element.role) | map({role: .[0].element.role, count: length})`},
	} {
		b.Run(program.name, func(b *testing.B) {
			s := startStages(b)
			request := &pb.FilterRequest{Source: &pb.FilterRequest_Changes{Changes: frame}, Options: &pb.Options{JqExpression: program.expression}}
			for b.Loop() {
				if reply := s.mustAsk(b, request); reply.GetJqError() != "" || reply.GetMatched() == 0 {
					b.Fatal(reply.GetText())
				}
			}
		})
	}
}

func spawn(b *testing.B, file string, input []byte, program string, args ...string) []byte {
	if err := os.WriteFile(file, input, 0o600); err != nil {
		b.Fatal(err)
	}
	output, err := exec.CommandContext(b.Context(), program, append(args, file)...).Output()
	if err != nil {
		b.Fatalf("%s: %v", program, err)
	}
	if err := os.Remove(file); err != nil {
		b.Fatal(err)
	}
	return output
}

// changesFor returns added elements, of which a third are buttons and a quarter of those are dangerous.
func changesFor(size int) (frame *pb.ChangeFrame, matches int) {
	frame = &pb.ChangeFrame{}
	for i := range size {
		role, class := []string{"button", "link", "listitem"}[i%3], "item plain"
		if i%12 == 0 {
			class, matches = "item danger", matches+1
		}
		frame.Changes = append(frame.Changes, &pb.Change{Type: pb.ChangeType_CHANGE_TYPE_ADDED, Element: &pb.Element{
			Ref: fmt.Sprint("e", i), Role: role, Name: fmt.Sprint("Order number ", i), Tag: "div",
			Attributes: []*pb.Attribute{{Name: "class", Value: class}, {Name: "id", Value: fmt.Sprint("order-", i)}},
		}})
	}
	return frame, matches
}

// BenchmarkReply goes through the differ and the filter, with gRPC before, between and after them.
func BenchmarkReply(b *testing.B) {
	const form = "- form [ref=e1]\n  - textbox \"Email\" [ref=e2]: ann1\n  - alert [ref=e3]: ann1 is not an email address"
	const page = "- main [ref=e1]\n1..4250   - heading \"Part #\" [level=2] [ref=h#] {tag=h2} ⏎" +
		"  - paragraph [ref=p#] {tag=p}: Pass the rope through the loop, as in figure #, and pull both ends until it is tight. ⏎" +
		"    - link \"figure #\" [ref=f#] {tag=a,href=/figures/#} ⏎  - button \"Save\" [ref=b#] {tag=button,class=btn}"
	for _, job := range []struct{ name, before, after, rest, request string }{
		{"small diff", form, strings.ReplaceAll(form, "ann1", "ann2"), "", `{}`},
		{"17000 elements", "", page, `{"header": {"whole": true}}`, `{}`},
		{"17000 elements after as many", strings.ReplaceAll(page, "rope", "line"), page, `{"header": {"whole": true}}`, `{}`},
		{"17000 elements, snapshot", "", page, `{"header": {"whole": true}}`, `{"snapshot": {}, "options": {"maxSnapshotTokens": 0}}`},
		{"17000 elements, pattern", "", page, `{"header": {"whole": true}}`, `{"options": {"filterPattern": "figure 77\\b"}}`},
	} {
		b.Run(job.name, func(b *testing.B) {
			s := startStages(b)
			s.play(pairOf(b, job.before, job.after, job.rest))
			request := decode(b, job.request, &pb.FilterRequest{})
			for b.Loop() {
				s.mustAsk(b, request)
			}
		})
	}
}
