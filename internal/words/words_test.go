package words

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func TestEveryKindIsWordedInBothVoices(t *testing.T) {
	var pairs [][2]string
	kinds := (&pb.Notice{}).ProtoReflect().Descriptor().Oneofs().ByName("kind").Fields()
	for i := range kinds.Len() {
		notice, kind := &pb.Notice{}, kinds.Get(i)
		value := notice.ProtoReflect().NewField(kind)
		if kind.Kind() == protoreflect.StringKind {
			value = protoreflect.ValueOfString("Text.")
		}
		notice.ProtoReflect().Set(kind, value)
		pairs = append(pairs, [2]string{MCP.Notice(notice), Shell.Notice(notice)})
	}
	for advice := range pb.Advice_name {
		if advice != 0 {
			pairs = append(pairs, [2]string{MCP.advice(pb.Advice(advice)), Shell.advice(pb.Advice(advice))})
		}
	}
	for _, pair := range pairs {
		if pair[0] == "" || pair[1] == "" || strings.Contains(pair[0], "pagesift") || strings.Contains(pair[1], catalog.Prefix) {
			t.Errorf("MCP says %q, and the shell %q", pair[0], pair[1])
		}
	}
}

func TestAnErrorIsRewordedFromItsDetail(t *testing.T) {
	// The page's own text stays as it is, whatever it names.
	problem := &pb.Problem{Cause: `blocked by "browser_tabs"`, Advice: pb.Advice_ADVICE_ANSWER_DIALOG, Step: &pb.FailedStep{Number: 2, Count: 3, Tool: "press_key"}}
	got := status.Convert(Shell.Error(MCP.Status(codes.FailedPrecondition, problem)))
	want := "step 2 of 3 (`pagesift press`) failed: blocked by \"browser_tabs\"; answer it with `pagesift handle_dialog`"
	if got.Code() != codes.FailedPrecondition || got.Message() != want {
		t.Errorf("got %v", got)
	}
	if plain := errors.New("plain"); !errors.Is(Shell.Error(plain), plain) || Shell.Error(nil) != nil {
		t.Error("an error without a problem was changed")
	}
}

func TestReword(t *testing.T) {
	chooser := &pb.Notice{Kind: &pb.Notice_FileChooser{FileChooser: true}}
	frame := &pb.ChangeFrame{
		Header: &pb.Header{After: &pb.Page{Blockers: []string{MCP.Notice(chooser), "Untyped."}, Blocking: []*pb.Notice{chooser}}},
		Events: []*pb.Event{Event(chooser)},
	}
	Shell.Reword(frame)
	want := "Open file chooser; answer it with `pagesift upload`."
	if !slices.Equal(frame.Header.After.Blockers, []string{want, "Untyped."}) || frame.Events[0].GetNotice() != want {
		t.Errorf("got %v", frame)
	}
}
