package filter_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/grpc/status"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

var update = flag.Bool("update", false, "rewrite the replies in testdata/cases")

var sectionPattern = regexp.MustCompile(`(?m)^== (\w+) ?(.*)\n`)

// TestCases plays the files in testdata/cases. Their sections start with "== ": `case NAME` starts afresh,
// `before`, `after` and `frame JSON` set the pair of snapshots, and `ask JSON` is a FilterRequest, followed by its reply.
// `tell` is an `ask` whose reply the reader keeps, `then` is the snapshot that follows `after`, and `acted` is the
// page just before the action's input, with how many of the events it had.
func TestCases(t *testing.T) {
	files, err := filepath.Glob("testdata/cases/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	s := startStages(t)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { playCases(t, s, file) })
	}
}

func playCases(t *testing.T, s *stages, file string) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	bodies := sectionPattern.Split(text, -1)[1:]
	var name, before, after, rest string
	var sent []byte
	var acted *pb.SnapshotFrame
	var rewritten strings.Builder
	for i, section := range sectionPattern.FindAllStringSubmatch(text, -1) {
		body := strings.TrimRight(bodies[i], "\n")
		switch argument := section[2]; section[1] {
		case "case":
			if name != "" {
				rewritten.WriteString("\n")
			}
			name, before, after, rest, sent, acted = argument, "", "", "", nil, nil
		case "before":
			before = body
		case "after":
			after = body
		case "frame":
			rest = argument + body
		case "then":
			before, after = after, body
		case "acted":
			events, _ := strconv.Atoi(argument)
			acted = pairOf(t, before, body, rest)
			acted.Events = acted.GetEvents()[:events]
		case "ask", "tell":
			request := decode(t, argument, &pb.FilterRequest{})
			if s.play(pairOf(t, before, after, rest), acted); acted != nil {
				request.ActedFrom = actedFrom
			}
			if request.Sent == nil {
				request.Sent = sent
			}
			reply, err := s.ask(t, request)
			if section[1] == "tell" {
				sent = reply.GetSent()
			}
			got := describe(reply, err)
			if got != body && !*update {
				t.Errorf("%s: %s\n--- got\n%s\n--- want\n%s", name, argument, got, body)
			}
			body = got
		default:
			t.Fatalf("unknown section %q", section[0])
		}
		if rewritten.WriteString(section[0]); body != "" {
			rewritten.WriteString(body + "\n")
		}
	}
	if *update {
		if err := os.WriteFile(file, []byte(rewritten.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func describe(reply *pb.Reply, err error) string {
	if err != nil {
		return fmt.Sprintf("%s: %s", status.Code(err), status.Convert(err).Message())
	}
	if reply.GetUntilMatched() {
		return reply.GetText() + "\n(until matched " + reply.GetUntilMatch() + ")"
	}
	return reply.GetText()
}
