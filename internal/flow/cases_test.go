package flow

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/pagesift/pagesift/internal/steps"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

var update = flag.Bool("update", false, "write what the cases give into them")

// A case has a "run", the test that it is "saved" as, and variants of it: "passes NAME" and "fails NAME". A variant's
// lines are replacements in the run (OLD => NEW, with \n for a line break), and then the report of its failure.
//
// In a run, "$ STEP" is followed by the page after the step. "$ before" and "$ later" start a page just before the next
// step and one during the last step's wait. A page has "@ URL", snapshot lines, "> request", "! error" and "* transient".
// A line with {1..9} stands for one with each number.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			run := string(archive.Files[0].Data)
			saved := string(record(t, run).Bytes())
			want(t, &archive.Files[1], saved)
			if report := replay(t, parse(t, saved), run, nil); report != "" {
				t.Errorf("the run fails its own test:\n%s", report)
			}
			for i := 2; i < len(archive.Files); i++ {
				checkVariant(t, &archive.Files[i], run, saved)
			}
			if *update && os.WriteFile(path, txtar.Format(archive), 0o600) != nil {
				t.Error("cannot write the case")
			}
		})
	}
}

func checkVariant(t *testing.T, file *txtar.File, run, saved string) {
	variant, replacements := run, ""
	for line := range strings.Lines(string(file.Data)) {
		if old, with, ok := strings.Cut(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), `\n`, "\n"), " =>"); ok {
			if !strings.Contains(variant, old) {
				t.Errorf("%s: the run has no %q", file.Name, old)
			}
			variant, replacements = strings.ReplaceAll(variant, old, strings.TrimPrefix(with, " ")), replacements+line
		}
	}
	report := replay(t, parse(t, saved), variant, nil)
	if want(t, file, replacements+report); (report == "") != strings.HasPrefix(file.Name, "passes") {
		t.Errorf("%s: the report is %q", file.Name, report)
	}
	for name, revise := range map[string]func(*Round) []string{"learn": (*Round).Learn, "update": (*Round).Update} {
		test := parse(t, saved)
		replay(t, test, variant, revise)
		revised := string(test.Bytes())
		if again := replay(t, parse(t, revised), variant, nil); again != "" || report == "" && revised != saved {
			t.Errorf("%s: after %s the variant gives %q, with:\n%s", file.Name, name, again, revised)
		}
		if name == "update" && strings.Contains(saved, " ...\n") { // A line that is dropped may be among a step's others.
			continue
		}
		// What is learned is looser, and what is updated is as strict as ever, though an error may always go away.
		if original := replay(t, parse(t, revised), run, nil); report != "" && (original == "") != (name == "learn" || strings.Contains(report, "got !")) {
			t.Errorf("%s: after %s the first run gives %q, with:\n%s", file.Name, name, original, revised)
		}
	}
}

func want(t *testing.T, file *txtar.File, got string) {
	t.Helper()
	if *update {
		file.Data = []byte(got)
	} else if string(file.Data) != got {
		t.Errorf("%s: got\n%s\nwant\n%s", file.Name, got, file.Data)
	}
}

func parse(t *testing.T, text string) *Test {
	t.Helper()
	test, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return test
}

func record(t *testing.T, run string) *Test {
	var recorder Recorder
	for _, step := range readRun(t, run) {
		recorder.Add(step.Played)
	}
	return recorder.Test()
}

func replay(t *testing.T, test *Test, run string, revise func(*Round) []string) (report string) {
	played := readRun(t, run)
	judge := NewJudge(test, baseOf(played[0].Played))
	for i, step := range played {
		round := judge.Begin(test.Steps[i], step.Before, step.After)
		for _, later := range step.later {
			if !round.Passed() && round.MayPass() {
				round.See(later)
			}
		}
		if revise != nil {
			revise(round)
		} else if !round.Passed() {
			expected, got := round.Differences()
			return test.Steps[i].Text() + "\nexpected " + strings.Join(expected, "; ") + "\ngot " + strings.Join(got, "; ") + "\n"
		}
	}
	return ""
}

type playedStep struct {
	Played
	later []*pb.SnapshotFrame
}

var numbered = regexp.MustCompile(`(.*)\{(\d+)\.\.(\d+)\}(.*\n)`)

func expand(line string) (lines string) {
	parts := numbered.FindStringSubmatch(line)
	from, _ := strconv.Atoi(parts[2])
	for to, _ := strconv.Atoi(parts[3]); from <= to; from++ {
		lines += parts[1] + strconv.Itoa(from) + parts[4]
	}
	return lines
}

func readRun(t *testing.T, run string) (played []playedStep) {
	run = numbered.ReplaceAllStringFunc(run, expand)
	var before *pb.SnapshotFrame
	page, number := &pb.Page{}, uint64(0)
	for _, section := range strings.Split("\n"+run, "\n$ ")[1:] {
		first, lines, _ := strings.Cut(section, "\n")
		number++
		frame := readPage(t, lines, page, number)
		page = frame.Header.After
		switch first {
		case "before":
			before = frame
		case "later":
			played[len(played)-1].later = append(played[len(played)-1].later, frame)
		default:
			script, err := steps.ParseScript(first)
			if err != nil {
				t.Fatal(err)
			}
			if before == nil && played != nil {
				before = &pb.SnapshotFrame{Header: &pb.Header{Range: &pb.Range{To: number - 1}}, After: frame.After}
				if last := played[len(played)-1]; last.later != nil {
					before = last.later[len(last.later)-1]
				}
			}
			played, before = append(played, playedStep{Played: Played{Step: script[0], Before: before, After: frame}}), nil
		}
	}
	return played
}

func readPage(t *testing.T, lines string, last *pb.Page, number uint64) *pb.SnapshotFrame {
	page := &pb.Page{Url: last.GetUrl(), Document: last.GetDocument()}
	frame := &pb.SnapshotFrame{Header: &pb.Header{After: page, Range: &pb.Range{To: number}}}
	for line := range strings.SplitSeq(lines, "\n") {
		mark, rest, _ := strings.Cut(line, " ")
		switch words := strings.Fields(rest); {
		case strings.TrimSpace(line) == "":
		case mark == "@":
			page.Url, page.Document = rest, number
		case mark == ">":
			status, _ := strconv.ParseInt(words[2], 10, 32)
			request := &pb.NetworkRequest{Method: words[0], Url: "http://api.test" + words[1], Status: int32(status), Failed: status >= 400, ResourceType: append(words, "fetch")[3]}
			frame.Events = append(frame.Events, &pb.Event{Kind: &pb.Event_Network{Network: request}})
		case mark == "!":
			frame.Events = append(frame.Events, &pb.Event{Kind: &pb.Event_Console{Console: &pb.ConsoleMessage{Level: "error", Message: rest}}})
		case mark == "*":
			frame.Events = append(frame.Events, &pb.Event{Kind: &pb.Event_Transient{Transient: readElement(t, rest)}})
		default:
			depth := (len(line) - len(strings.TrimLeft(line, " "))) / 2
			frame.After = append(frame.After, &pb.Node{Element: readElement(t, strings.TrimSpace(line)), Depth: int32(depth)})
		}
	}
	return frame
}

func readElement(t *testing.T, line string) *pb.Element {
	match := regexp.MustCompile(`^(\w+)(?: "(.*?)")?((?: \[.*?\])*)(?:: (.*))?$`).FindStringSubmatch(line)
	if match == nil {
		t.Fatalf("%q is no line of a snapshot", line)
	}
	e := &pb.Element{Role: match[1], Name: match[2], Text: match[4], Actionable: slices.Contains([]string{"button", "link", "textbox", "checkbox", "radio"}, match[1])}
	for _, state := range regexp.MustCompile(`\[(\w+)=?(.*?)\]`).FindAllStringSubmatch(match[3], -1) {
		switch attribute := (&pb.Attribute{Name: state[1], Value: state[2]}); state[1] {
		case "ref":
			e.Ref = state[2]
		case "id":
			e.Attributes = append(e.Attributes, attribute)
		default:
			e.States = append(e.States, attribute)
		}
	}
	return e
}
