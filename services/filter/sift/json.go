package sift

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/filter/document"
	"github.com/pagesift/pagesift/services/filter/jq"
)

// ParseJSON checks inline JSON and returns it in compact form.
func (p *Plan) ParseJSON(text string) ([]byte, error) {
	if p.preset != nil {
		return nil, errors.New("filterPreset applies to changes, not to JSON input")
	}
	raw := []byte(strings.TrimPrefix(text, "\ufeff"))
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		// Only Unmarshal says where.
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(raw, new(json.RawMessage))); ok {
			err = fmt.Errorf("%w at byte %d", err, syntax.Offset)
		}
		return nil, fmt.Errorf("the input is not valid JSON: %w", err)
	}
	return compact.Bytes(), nil
}

// SelectJSON is Select for a value from ParseJSON.
func (p *Plan) SelectJSON(ctx context.Context, pool *jq.Pool, value []byte) (*Selection, error) {
	s := &Selection{Reshaped: true, Bytes: len(value)}
	values, matched := [][]byte{value}, false
	if p.patternFirst && p.pattern != nil && (p.Expression != "" || value[0] == '{') {
		values, matched = p.prune(value, s), true
	}
	spread := false
	if p.Expression != "" && len(values) > 0 {
		outputs, err := p.run(ctx, pool, document.KindJSON, values[0], s)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if s.JqError = err; err == nil {
			values, spread = outputs, true
		}
	}
	if !spread {
		values = s.spread(values)
	}
	kept := everyOf(recordsOf(values))
	if !matched {
		s.Total = len(values)
		kept = p.match(kept, s)
		s.Hidden = s.Total - len(kept.at)
	}
	p.finish(s, kept)
	return s, nil
}

func recordsOf(values [][]byte) []document.Record {
	records := make([]document.Record, len(values))
	for i, value := range values {
		records[i].JSON = value
	}
	return records
}

// prune applies the pattern as it is applied to the document of a diff: the records are the elements of the
// value or of its arrays. A value without arrays is one record, and may leave nothing.
func (p *Plan) prune(value []byte, s *Selection) [][]byte {
	matching := func(values [][]byte) (kept [][]byte) {
		for _, record := range p.match(everyOf(recordsOf(values)), s).records() {
			kept = append(kept, record.JSON)
		}
		s.Total, s.Hidden = s.Total+len(values), s.Hidden+len(values)-len(kept)
		return kept
	}
	pruneArray := func(array []byte) []byte {
		return fmt.Appendf(nil, "[%s]", bytes.Join(matching(elementsOf(array)), []byte(",")))
	}
	var pruned []byte
	switch value[0] {
	case '[':
		pruned = pruneArray(value)
	case '{':
		var members [][]byte
		hasArray := false
		gjson.ParseBytes(value).ForEach(func(key, member gjson.Result) bool {
			raw := []byte(member.Raw)
			if member.IsArray() {
				raw, hasArray = pruneArray(raw), true
			}
			members = append(members, fmt.Appendf(nil, "%s:%s", key.Raw, raw))
			return true
		})
		if hasArray {
			pruned = fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
		}
	}
	if pruned == nil {
		return matching([][]byte{value})
	}
	s.RipgrepReduction = Reduction(len(value), len(pruned))
	s.CaseWouldMatch = s.CaseWouldMatch && s.Hidden == s.Total
	return [][]byte{pruned}
}
