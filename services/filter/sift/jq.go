package sift

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/jq"
)

// runOnRecords gives jq the document of the given records, and returns its outputs as records.
func (p *Plan) runOnRecords(ctx context.Context, pool *jq.Pool, in Input, given subset, s *Selection) (subset, error) {
	kind := document.KindChanges
	if in.Whole {
		kind = document.KindPage
	}
	payload, encoded := document.Payload(in.Page, given.records())
	// While the worker runs, this process has time to index the records by what they look like as outputs.
	known := make(map[string]int, len(encoded))
	var indexing sync.WaitGroup
	indexing.Go(func() {
		for n, i := range given.at {
			if given.of[i].URL == nil && given.of[i].Title == nil {
				known[document.String(encoded[n])] = i
			}
		}
	})
	values, err := p.run(ctx, pool, kind, payload, s)
	if indexing.Wait(); err != nil {
		return subset{}, err
	}

	outputs, at := make([]document.Record, len(values)), make([]int, 0, len(values))
	for n, value := range values {
		if i, found := known[string(value)]; found {
			outputs[n], at = given.of[i], append(at, i)
		}
		outputs[n].JSON = value
	}
	s.Reshaped = len(at) < len(values)
	s.Array = s.Array && s.Reshaped
	// A plain selection keeps its neighbours for context, unless a pattern comes next and is to see jq's outputs alone.
	last := p.patternFirst || p.pattern == nil
	if last && !s.Reshaped && slices.IsSorted(at) && len(slices.Compact(at)) == len(values) {
		return subset{given.of, at}, nil
	}
	return everyOf(outputs), nil
}

// run returns jq's outputs, or the elements of a sole array.
func (p *Plan) run(ctx context.Context, pool *jq.Pool, kind byte, payload []byte, s *Selection) ([][]byte, error) {
	started := time.Now()
	result, err := pool.Run(ctx, jq.Request{
		Expression: p.Expression, StartTime: p.GetStartTime(), NullInput: p.GetJqOptions().GetNullInput(),
		Kind: kind, Payload: payload,
	})
	if err != nil {
		return nil, err
	}
	s.Jq = &pb.JqPerformance{ExecutionTimeMs: time.Since(started).Seconds() * 1000, InputSizeBytes: int32(len(payload))}
	for _, output := range result.Outputs {
		s.Jq.OutputSizeBytes += int32(len(output))
	}
	s.Jq.ReductionPercent = Reduction(len(payload), int(s.Jq.GetOutputSizeBytes()))
	if p.GetJqOptions().GetExitStatus() {
		s.JqExitStatus = exitStatus(result.Outputs)
	}
	return s.spread(result.Outputs), nil
}

func exitStatus(outputs [][]byte) int32 {
	if len(outputs) == 0 {
		return 4
	}
	if last := string(outputs[len(outputs)-1]); last == "false" || last == "null" {
		return 1
	}
	return 0
}

// spread returns the elements of a sole array, and any other values as they are.
func (s *Selection) spread(values [][]byte) [][]byte {
	if s.Array = len(values) == 1 && values[0][0] == '['; s.Array {
		return elementsOf(values[0])
	}
	return values
}

func elementsOf(array []byte) (elements [][]byte) {
	gjson.ParseBytes(array).ForEach(func(_, element gjson.Result) bool {
		elements = append(elements, array[element.Index:element.Index+len(element.Raw)])
		return true
	})
	return elements
}
