package document

import (
	"runtime"
	"sync"
)

// InParts shares the work on n records among as many threads as pay, and returns what each part gave, in order.
func InParts[T any](n int, work func(start, end int) T) []T {
	const worthAThread = 250
	results := make([]T, max(1, min(n/worthAThread, runtime.GOMAXPROCS(0))))
	var others sync.WaitGroup
	for part := 1; part < len(results); part++ {
		others.Go(func() { results[part] = work(part*n/len(results), (part+1)*n/len(results)) })
	}
	results[0] = work(0, n/len(results))
	others.Wait()
	return results
}
