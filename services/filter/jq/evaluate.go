package jq

import (
	"errors"
	"fmt"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/itchyny/gojq"

	"github.com/pagesift/pagesift/services/filter/document"
)

// evaluator runs one request at a time, with no limit but that on output.
type evaluator struct {
	compiled *simplelru.LRU[string, program]
	regexes  *simplelru.LRU[regexKey, regex]
	// unread is the request whose input is still there for jq's input and inputs, as under jq -n.
	unread *Request
	// helpers take pieces of a request, each in a thread of its own.
	helpers []*evaluator
}

func newEvaluator() *evaluator {
	const cached = 64 // NewLRU refuses only a size below one.
	compiled, _ := simplelru.NewLRU[string, program](cached, nil)
	regexes, _ := simplelru.NewLRU[regexKey, regex](cached, nil)
	return &evaluator{compiled: compiled, regexes: regexes}
}

// evaluate returns the outputs as compact JSON, each followed by a line break.
func (e *evaluator) evaluate(request Request) ([]byte, error) {
	code, err := e.compile(request.Expression)
	if err != nil {
		return nil, err
	}
	if code.oneByOne && !request.NullInput && (request.Kind == document.KindChanges || request.Kind == document.KindPage) {
		return e.runInPieces(request).result()
	}
	input := &document.Input{}
	if !request.NullInput {
		if input, err = readInput(&request, code.reads); err != nil {
			return nil, err
		}
	} else if request.Kind != 0 {
		e.unread = &request
		defer func() { e.unread = nil }()
	}

	return code.run(input, request.StartTime).result()
}

// program is a compiled expression.
type program struct {
	code     *gojq.Code
	reads    *document.Fields
	oneByOne bool
}

// outputs are what a run has given.
type outputs struct {
	lines []byte
	count int
	// ended is set by a halt or an error.
	ended bool
	err   error
}

func (o outputs) result() ([]byte, error) {
	if o.err != nil {
		return nil, o.err
	}
	return o.lines, nil
}

func (o *outputs) checkLimits() {
	switch {
	case o.count > maxOutputs:
		o.ended, o.err = true, fmt.Errorf("the expression passed its output limit of %d values", maxOutputs)
	case len(o.lines) > maxOutputBytes:
		o.ended, o.err = true, fmt.Errorf("the expression passed its output limit of %d MB", maxOutputBytes>>20)
	}
}

func (p program) run(input *document.Input, startTime float64) (o outputs) {
	for values := p.code.Run(input.Value, startTime); !o.ended; {
		value, ok := values.Next()
		if !ok {
			break
		}
		if err, failed := value.(error); failed {
			if halt := (*gojq.HaltError)(nil); !errors.As(err, &halt) || halt.Value() != nil || halt.ExitCode() != 0 {
				o.err = errors.New(oneLine(err.Error(), maxMessageRunes))
			}
			o.ended = true
			break
		}
		if encoded, isKnown := input.Encoded(value); isKnown {
			o.lines = append(o.lines, encoded...)
		} else if marshalled, err := gojq.Marshal(value); err != nil {
			return outputs{ended: true, err: err}
		} else {
			o.lines = append(o.lines, marshalled...)
		}
		o.lines, o.count = append(o.lines, '\n'), o.count+1
		o.checkLimits()
	}
	return o
}

func readInput(request *Request, wanted *document.Fields) (*document.Input, error) {
	input, err := document.ReadInput(request.Kind, request.Payload, wanted)
	if err != nil {
		return nil, fmt.Errorf("the input cannot be read: %s", oneLine(err.Error(), maxMessageRunes))
	}
	return input, nil
}

func (e *evaluator) takeUnread(any, []any) gojq.Iter {
	request := e.unread
	if e.unread = nil; request == nil {
		return gojq.NewIter[any]()
	}
	input, err := readInput(request, nil)
	if err != nil {
		return gojq.NewIter(err)
	}
	return gojq.NewIter(input.Value)
}
