package jq

import (
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/itchyny/gojq"

	"github.com/pagesift/pagesift/services/filter/document"
)

// goesOneByOne reports whether a query is `.changes[] | f`, `.elements[].text` or the like. Since it sees one record at
// a time and nothing else, it gives the same outputs when it is run on one piece of the list after another.
func goesOneByOne(query *gojq.Query) bool {
	source := &gojq.Query{Term: query.Term}
	if query.Op == gojq.OpPipe && len(query.Patterns) == 0 {
		source = query.Left
	}
	return eachRecord.MatchString(source.String())
}

var eachRecord = regexp.MustCompile(`^\.(changes|elements)\[\]\??(\.\w+\??)*$`)

// runInPieces shares such a query among threads, and holds only the records that it is working on.
func (e *evaluator) runInPieces(request Request) (all outputs) {
	pieces := document.Pieces(request.Payload)
	threads := min(len(pieces), runtime.GOMAXPROCS(0))
	for len(e.helpers) < threads {
		e.helpers = append(e.helpers, newEvaluator())
	}
	results := make([]outputs, len(pieces))
	var taken, held atomic.Int64
	var ended atomic.Bool
	var running sync.WaitGroup
	for _, helper := range e.helpers[:threads] {
		running.Go(func() {
			code, _ := helper.compile(request.Expression) // e has compiled it
			var reader document.Reader
			for !ended.Load() {
				i := int(taken.Add(1)) - 1
				if i >= len(pieces) {
					return
				}
				results[i] = code.run(reader.ReadPiece(request.Kind, pieces[i], code.reads), request.StartTime)
				if results[i].ended || held.Add(int64(len(results[i].lines))) > maxOutputBytes {
					ended.Store(true)
				}
			}
		})
	}
	running.Wait()

	all.lines = make([]byte, 0, min(held.Load(), maxOutputBytes))
	for _, result := range results {
		all.lines, all.count = append(all.lines, result.lines...), all.count+result.count
		if all.checkLimits(); all.ended {
			break
		}
		if all.ended, all.err = result.ended, result.err; all.ended {
			break
		}
	}
	return all
}
