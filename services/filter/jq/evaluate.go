package jq

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/itchyny/gojq"

	"github.com/pagesift/pagesift/services/filter/document"
)

// evaluator runs one request at a time, with no limit but that on output.
type evaluator struct {
	compiled *simplelru.LRU[string, *gojq.Code]
	regexes  *simplelru.LRU[regexKey, regex]
	// unread is the request whose input is still there for jq's input and inputs, as under jq -n.
	unread *Request
}

func newEvaluator() *evaluator {
	const cached = 64 // NewLRU refuses only a size below one.
	compiled, _ := simplelru.NewLRU[string, *gojq.Code](cached, nil)
	regexes, _ := simplelru.NewLRU[regexKey, regex](cached, nil)
	return &evaluator{compiled: compiled, regexes: regexes}
}

// evaluate returns the outputs as compact JSON, each followed by a line break.
func (e *evaluator) evaluate(request Request) ([]byte, error) {
	code, err := e.compile(request.Expression)
	if err != nil {
		return nil, err
	}
	input := &document.Input{}
	if !request.NullInput {
		if input, err = readInput(&request); err != nil {
			return nil, err
		}
	} else if request.Kind != 0 {
		e.unread = &request
		defer func() { e.unread = nil }()
	}

	var lines bytes.Buffer
	outputs := code.Run(input.Value, request.StartTime)
	for count := 1; ; count++ {
		value, ok := outputs.Next()
		if !ok {
			return lines.Bytes(), nil
		}
		if err, failed := value.(error); failed {
			if halt := (*gojq.HaltError)(nil); errors.As(err, &halt) && halt.Value() == nil && halt.ExitCode() == 0 {
				return lines.Bytes(), nil
			}
			return nil, errors.New(oneLine(err.Error(), maxMessageRunes))
		}
		encoded, isKnown := input.Encoded(value)
		if !isKnown {
			var marshalled []byte
			marshalled, err = gojq.Marshal(value)
			encoded = string(marshalled)
		}
		switch {
		case err != nil:
			return nil, err
		case count > maxOutputs:
			return nil, fmt.Errorf("the expression passed its output limit of %d values", maxOutputs)
		case lines.Len()+len(encoded) >= maxOutputBytes:
			return nil, fmt.Errorf("the expression passed its output limit of %d MB", maxOutputBytes>>20)
		}
		lines.WriteString(encoded)
		lines.WriteByte('\n')
	}
}

func readInput(request *Request) (*document.Input, error) {
	input, err := document.ReadInput(request.Kind, request.Payload)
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
	input, err := readInput(request)
	if err != nil {
		return gojq.NewIter(err)
	}
	return gojq.NewIter(input.Value)
}
