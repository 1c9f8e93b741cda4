package filter_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

var refPattern = regexp.MustCompile(`\[ref=\w+\]`)

// site makes pages that follow one another. No two lines ever share a word.
type site struct {
	*rand.Rand
	serial int
}

func (s *site) next(prefix string) string {
	s.serial++
	return fmt.Sprintf("%s%dx", prefix, s.serial)
}

func (s *site) element() *pb.Element {
	roles := []string{"paragraph", "link", "link", "button", "heading", "list", "listitem", "row", "navigation", "form", "textbox"}
	e := &pb.Element{Ref: s.next("e"), Role: roles[s.IntN(len(roles))]}
	if e.Actionable = slices.Contains(controlRoles, e.GetRole()); e.GetActionable() {
		e.Name = s.next("w")
	} else if e.GetRole() != "list" && e.GetRole() != "form" {
		e.Text = strings.Repeat("and so on ", []int{0, 1, 30}[s.IntN(3)]) + s.next("w")
	}
	return e
}

// edit adds, drops and rewrites some lines. In a new document most controls keep their refs, and nothing else does.
func (s *site) edit(before []*pb.Node, newDocument bool, edits int) (after []*pb.Node) {
	for _, node := range before {
		node = proto.CloneOf(node)
		if newDocument && (!node.GetElement().GetActionable() || edits > 0 && s.IntN(20) == 0) {
			node.Element.Ref = s.next("e")
		}
		after = append(after, node)
	}
	for range edits {
		switch at := s.IntN(len(after) + 1); {
		case at == len(after) || s.IntN(2) == 0:
			after = slices.Insert(after, at, &pb.Node{Element: s.element(), Depth: int32(s.IntN(4))})
		case s.IntN(2) == 0:
			after = slices.Delete(after, at, at+1)
		default:
			after[at].Element.Text = s.next("w")
		}
	}
	depth := int32(-1)
	for _, node := range after {
		depth = min(node.GetDepth(), depth+1)
		node.Depth = depth
	}
	return after
}

func TestWhatAReplyLeavesOutWasSentOrIsOnALaterPage(t *testing.T) {
	stages := startStages(t)
	for seed := range uint64(40) {
		s := &site{Rand: rand.New(rand.NewPCG(seed, 3))}
		var page []*pb.Node
		var sent []byte
		var delivered strings.Builder
		visit := func(newDocument bool, edits int, options *pb.Options) *pb.Reply {
			after := s.edit(page, newDocument, edits)
			stages.play(&pb.SnapshotFrame{Header: &pb.Header{Whole: newDocument}, Before: page, After: after})
			reply := stages.mustAsk(t, &pb.FilterRequest{Sent: sent, Options: options})
			delivered.WriteString(reply.GetText())
			if page = after; newDocument && options == nil {
				checkNothingIsLost(t, stages, sent, delivered.String(), page)
			}
			sent = reply.GetSent()
			return reply
		}
		visit(true, []int{20, 400}[seed%2], nil)
		for range 6 {
			visit(s.IntN(3) > 0, s.IntN(12), []*pb.Options{nil, nil, {FilterPattern: "[0-4]x"}, {MaxSnapshotTokens: proto.Int32(150)}}[s.IntN(4)])
		}
		visit(true, 0, nil)
		had := delivered.String()
		for _, ref := range refPattern.FindAllString(visit(true, 0, nil).GetText(), -1) {
			if strings.Contains(had, ref) {
				t.Errorf("seed %d: a reload that changed nothing sent %s again", seed, ref)
			}
		}
	}
}

func checkNothingIsLost(t *testing.T, stages *stages, sent []byte, text string, page []*pb.Node) {
	t.Helper()
	for number := int32(2); ; number++ {
		reply, err := stages.ask(t, &pb.FilterRequest{Sent: sent, Page: number})
		if err != nil {
			break
		}
		text += reply.GetText()
	}
	for _, node := range page {
		e := node.GetElement()
		if !strings.Contains(text, e.GetName()) || !strings.Contains(text, e.GetText()) || e.GetActionable() && !strings.Contains(text, e.GetRef()) {
			t.Fatalf("the reader never gets %v", e)
		}
	}
}
