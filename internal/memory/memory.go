// Package memory hands memory back to the system between calls. Go would keep what one large page needed for
// minutes, and an agent's server is idle for most of its life.
package memory

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	idleAfter = 200 * time.Millisecond
	// worthwhile is how much must have been allocated since the last time.
	worthwhile = 8 << 20
)

var (
	mu        sync.Mutex
	timer     *time.Timer
	allocated uint64
)

// ReleaseWhenIdle is called at the end of every call. Memory is released once the calls have paused.
func ReleaseWhenIdle() {
	mu.Lock()
	defer mu.Unlock()
	if timer == nil {
		timer = time.AfterFunc(idleAfter, release)
	}
	timer.Reset(idleAfter)
}

func release() {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	mu.Lock()
	due := sample[0].Value.Uint64()-allocated > worthwhile
	if due {
		allocated = sample[0].Value.Uint64()
	}
	mu.Unlock()
	if due {
		debug.FreeOSMemory() // the first collection only moves pooled buffers aside
		debug.FreeOSMemory()
	}
}
