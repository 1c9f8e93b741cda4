package jq

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

// workerArgument makes the program a worker. Being an unknown flag, it stops a program that forgot RunWorkerIfAsked.
const workerArgument = "--run-as-jq-worker"

const (
	watchInterval = 10 * time.Millisecond
	// releaseDelay is how long a worker idles before it hands its memory back to the system.
	releaseDelay = 2 * time.Second
	// outOfMemory is how the Go runtime, and so also a worker, says it.
	outOfMemory = "out of memory"
)

// RunWorkerIfAsked must be the first statement of main, and of TestMain in a package that uses a Pool.
// In a process that a Pool started it serves requests and never returns. Otherwise it returns at once.
func RunWorkerIfAsked() {
	if len(os.Args) != 2 || os.Args[1] != workerArgument {
		return
	}
	// A terminal's Ctrl-C reaches us too, while the parent may still want to finish its calls.
	signal.Ignore(os.Interrupt)
	// The watchdog needs a thread of its own, a few more share the reading of a large input, and many
	// would only add to the cost of collection.
	runtime.GOMAXPROCS(min(max(runtime.GOMAXPROCS(0), 2), 4))
	debug.SetMaxStack(maxStackBytes)
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(maxMemoryBytes * 3 / 4)
	limitMemory(maxMemoryBytes)
	serve()
	os.Exit(0)
}

// serve returns when the parent closes its end of the pipe, or dies.
func serve() {
	requests, answers := bufio.NewReaderSize(os.Stdin, pipeBuffer), bufio.NewWriterSize(os.Stdout, pipeBuffer)
	e := newEvaluator()
	dog := newWatchdog()
	release := time.AfterFunc(releaseDelay, debug.FreeOSMemory)
	// The first real request should not pay for the prelude.
	_, _ = e.compile(".")
	for {
		request, err := readRequest(requests)
		if err != nil {
			return
		}
		release.Stop()
		dog.watch(request.timeLimit())
		lines, err := e.evaluate(request)
		dog.rest()
		result := answer{text: lines}
		if err != nil {
			result = answer{text: []byte(err.Error()), failed: true}
		}
		if writeAnswer(answers, result) != nil {
			return
		}
		release.Reset(releaseDelay)
	}
}

// watchdog ends a busy worker that has lost its parent, or uses too much memory on a system that sets no limit.
type watchdog struct {
	parent   int
	timer    *time.Timer
	deadline atomic.Pointer[time.Time]
}

func newWatchdog() *watchdog {
	w := &watchdog{parent: os.Getppid()}
	w.timer = time.AfterFunc(time.Hour, w.check)
	return w
}

// watch leaves the time limit to a living parent, which can name it, and steps in a little later.
func (w *watchdog) watch(limit time.Duration) {
	deadline := time.Now().Add(limit + time.Second)
	w.deadline.Store(&deadline)
	w.timer.Reset(watchInterval)
}

func (w *watchdog) rest() { w.deadline.Store(nil) }

func (w *watchdog) check() {
	deadline := w.deadline.Load()
	if deadline == nil {
		return
	}
	if os.Getppid() != w.parent || time.Now().After(*deadline) {
		os.Exit(1)
	}
	memory := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	if metrics.Read(memory); memory[0].Value.Uint64()-memory[1].Value.Uint64() > maxMemoryBytes {
		fmt.Fprintln(os.Stderr, outOfMemory)
		os.Exit(1)
	}
	w.timer.Reset(watchInterval)
}
