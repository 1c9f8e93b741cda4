package client

import (
	"errors"
	"strings"
	"unicode"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Result is the answer to a tool call.
type Result struct {
	// Preface is what is said before the answer: that pages were lost, or a reply that did not arrive.
	Preface string
	Text    string
	// Images are screenshots that were not saved to files.
	Images []*pb.File
	// Failed marks a tool error, which Text explains. With BadUsage the call itself was wrong, and did nothing.
	Failed, BadUsage bool
	// OnlyError means that Text is the error and nothing else.
	OnlyError bool
	// Reply is the filter's last part in the answer, if it had one.
	Reply *pb.Reply
}

// String returns all of the answer's text.
func (r Result) String() string { return joinLines(r.Preface, r.Text) }

// Sentence writes a text that no filter made: as it is, or as a JSON line.
func Sentence(text string, asJSON bool) string {
	if !asJSON || text == "" {
		return text
	}
	return words.JSONLine(text)
}

// badUsage is a fault in a call's arguments.
type badUsage struct{ error }

func (b badUsage) Unwrap() error { return b.error }

// Failure returns the answer that an error makes.
func Failure(err error) Result {
	_, isUsage := errors.AsType[badUsage](err)
	return Result{Text: Explain(err), Failed: true, OnlyError: true, BadUsage: isUsage || status.Code(err) == codes.InvalidArgument}
}

// Explain returns an error as a sentence, without gRPC's wrapping.
func Explain(err error) string {
	message := err.Error()
	var remote interface {
		error
		GRPCStatus() *status.Status
	}
	if errors.As(err, &remote) {
		message = strings.Replace(message, remote.Error(), remote.GRPCStatus().Message(), 1)
	}
	// A first word with more than small letters is a name, which keeps its spelling.
	first, _, _ := strings.Cut(message, " ")
	if first != "" && first != "jq" && strings.TrimFunc(first, func(r rune) bool { return 'a' <= r && r <= 'z' }) == "" {
		message = string(unicode.ToUpper(rune(message[0]))) + message[1:]
	}
	return message
}

// joinLines puts each text that is not empty on a line of its own.
func joinLines(texts ...string) string {
	var joined strings.Builder
	for _, text := range texts {
		if text != "" && joined.Len() > 0 && !strings.HasSuffix(joined.String(), "\n") {
			joined.WriteByte('\n')
		}
		joined.WriteString(text)
	}
	return joined.String()
}

// remark returns a sentence of the client's own, for the answer. JSON lines hold only data, so there it goes before them.
func (t *turn) remark(text string) string {
	if !t.jsonLines {
		return text
	}
	t.preface = joinLines(t.preface, text)
	return ""
}
