package jq

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limits on one run.
const (
	baseTimeLimit  = 2 * time.Second
	maxMemoryBytes = 512 << 20
	maxStackBytes  = 64 << 20
	maxInputBytes  = 128 << 20
	maxOutputBytes = 64 << 20
	maxOutputs     = 1_000_000
)

const (
	maxWaiting = 256
	maxWait    = 5 * time.Second
	// idleLife is how long a worker is kept beside another idle one.
	idleLife = 30 * time.Second
)

var (
	// ErrBusy is Run's error when every worker is in use and the queue is full or does not move.
	ErrBusy = errors.New("too many jq expressions are running at once; try again shortly")

	errClosed = errors.New("the jq workers are shutting down")
)

// Request is one run of an expression.
type Request struct {
	Expression string
	// StartTime is the value of $startTime.
	StartTime float64
	// NullInput is jq's -n: the input is null, and a payload, if there is one, is what input and inputs give.
	NullInput bool
	// Kind and Payload are passed to document.Input in the worker.
	Kind    byte
	Payload []byte
}

// timeLimit gives a very large input the time that it takes to read.
func (r Request) timeLimit() time.Duration {
	const bytesPerSecond = 8 << 20
	return baseTimeLimit + time.Duration(len(r.Payload)/bytesPerSecond)*time.Second
}

// Result is what an expression produced.
type Result struct {
	// Outputs are compact JSON with sorted keys.
	Outputs [][]byte
}

// Pool runs expressions, each in a worker that it has to itself. It is safe for concurrent use.
type Pool struct {
	// admitted counts the calls that run or wait, and running those that run.
	admitted, running chan struct{}
	closing           context.Context
	shutDown          context.CancelFunc

	mu   sync.Mutex
	idle []*process
	// active counts calls and background starts. It is added to under mu, and never once the pool is closing.
	active sync.WaitGroup
}

// NewPool returns a pool that starts workers as they are needed.
func NewPool() *Pool {
	memory, _ := memlimit.FromCgroup() // 0 where nothing limits it.
	workers := poolSize(runtime.GOMAXPROCS(0), memory)
	p := &Pool{admitted: make(chan struct{}, workers+maxWaiting), running: make(chan struct{}, workers)}
	p.closing, p.shutDown = context.WithCancel(context.Background())
	return p
}

// poolSize allows more workers than cores, so that a few runaways leave room for everyone else. But a container
// that passes its memory limit may be killed whole, so all the workers together can fill only half of it.
func poolSize(cores int, memory uint64) int {
	workers := min(cores+4, 16)
	if memory > 0 {
		return max(1, int(min(uint64(workers), memory/2/maxMemoryBytes)))
	}
	return workers
}

// Warm starts a worker in the background, unless one is idle or the pool is full.
func (p *Pool) Warm() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) > 0 || len(p.running) == cap(p.running) || p.closing.Err() != nil {
		return
	}
	p.active.Go(func() {
		// Holding the lock makes a call that comes meanwhile wait for this worker instead of starting another.
		p.mu.Lock()
		defer p.mu.Unlock()
		if len(p.idle) == 0 {
			// Run reports the failure, when it meets it too.
			if worker, err := startProcess(); err == nil {
				p.park(worker)
			}
		}
	})
}

// Close ends the calls in progress and every worker, and waits for them.
func (p *Pool) Close() {
	p.mu.Lock()
	p.shutDown()
	p.mu.Unlock()
	p.active.Wait()

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, worker := range p.idle {
		worker.retire.Stop()
		worker.stop()
	}
	p.idle = nil
}

// Run evaluates an expression. The error is ErrBusy, the context's, or one sentence that names the
// expression's failure or the limit that it passed.
func (p *Pool) Run(ctx context.Context, request Request) (Result, error) {
	if len(request.Expression) > MaxExpressionBytes {
		return Result{}, Check(request.Expression)
	}
	if len(request.Payload) > maxInputBytes {
		return Result{}, fmt.Errorf("the input is larger than jq's limit of %d MB", maxInputBytes>>20)
	}
	leave, err := p.enter(ctx)
	if err != nil {
		return Result{}, err
	}
	defer leave()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.closing, func() { cancel(errClosed) })()

	result, err := p.ask(ctx, p.takeIdle(), request)
	if errors.Is(err, errWorkerLost) {
		// Someone may have killed the worker while it was idle, and an expression has no effect to repeat.
		result, err = p.ask(ctx, nil, request)
	}
	if err != nil {
		p.Warm()
		return Result{}, err
	}
	if result.failed {
		return Result{}, errors.New(string(result.text))
	}
	outputs := bytes.Split(result.text, []byte("\n"))
	return Result{Outputs: outputs[:len(outputs)-1]}, nil
}

// enter waits for the right to use a worker.
func (p *Pool) enter(ctx context.Context) (leave func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	select {
	case p.admitted <- struct{}{}:
	default:
		return nil, ErrBusy
	}
	select {
	case p.running <- struct{}{}:
	case <-time.After(maxWait):
		err = ErrBusy
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		<-p.admitted
		return nil, err
	}
	vacate := func() { <-p.running; <-p.admitted }

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closing.Err() != nil {
		vacate()
		return nil, errClosed
	}
	p.active.Add(1)
	return func() { vacate(); p.active.Done() }, nil
}

// ask runs a request on a worker, or on a new one if it is nil, and keeps the worker if it survives.
func (p *Pool) ask(ctx context.Context, worker *process, request Request) (result answer, err error) {
	if worker == nil {
		if worker, err = startProcess(); err != nil {
			return answer{}, fmt.Errorf("cannot start a jq worker: %w", err)
		}
	}
	if result, err = worker.ask(ctx, request); err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.park(worker)
	}
	return result, err
}

// takeIdle returns the worker that was used last, whose caches are warmest, or nil.
func (p *Pool) takeIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	worker := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	worker.retire.Stop()
	return worker
}

// park is called with the lock held.
func (p *Pool) park(worker *process) {
	p.idle = append(p.idle, worker)
	worker.retire = time.AfterFunc(idleLife, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if at := slices.Index(p.idle, worker); at >= 0 && len(p.idle) > 1 {
			p.idle = slices.Delete(p.idle, at, at+1)
			worker.stop()
		}
	})
}
