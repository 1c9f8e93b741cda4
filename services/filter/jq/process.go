package jq

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// errWorkerLost means that a worker ended for no reason that the expression gave it.
var errWorkerLost = errors.New("the jq worker ended unexpectedly")

// process is the parent's side of one worker. One goroutine uses it at a time.
type process struct {
	cmd      *exec.Cmd
	requests *bufio.Writer
	answers  *bufio.Reader
	stderr   head
	// retire runs while the worker is idle.
	retire *time.Timer
}

func startProcess() (*process, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(path, workerArgument)}
	p.cmd.Args[0] = os.Args[0]
	p.cmd.Env = []string{"GOTRACEBACK=none"}
	if zone, ok := os.LookupEnv("TZ"); ok {
		p.cmd.Env = append(p.cmd.Env, "TZ="+zone)
	}
	p.cmd.Stderr = &p.stderr
	stdin, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.requests, p.answers = bufio.NewWriterSize(stdin, pipeBuffer), bufio.NewReaderSize(stdout, pipeBuffer)
	return p, p.cmd.Start()
}

// ask runs one request. After an error the worker is gone.
func (p *process) ask(ctx context.Context, request Request) (answer, error) {
	limited, cancel := context.WithTimeout(ctx, request.timeLimit())
	defer cancel()
	spare := context.AfterFunc(limited, func() { _ = p.cmd.Process.Kill() })
	var result answer
	err := writeRequest(p.requests, request)
	if err == nil {
		result, err = readAnswer(p.answers)
	}
	spared := spare()
	if spared && err == nil {
		return result, nil
	}

	p.stop()
	switch last := string(p.stderr); {
	case ctx.Err() != nil:
		return answer{}, context.Cause(ctx)
	case !spared:
		return answer{}, fmt.Errorf("the expression passed its time limit of %s", request.timeLimit())
	case strings.Contains(last, "stack exceeds"):
		return answer{}, errors.New("the expression passed its memory limit with a value that is nested too deeply")
	// The runtime does not check all of its own allocations, so one that the kernel refuses can end in a bare fault.
	case strings.Contains(last, outOfMemory), strings.Contains(last, "allocate"), strings.HasPrefix(last, "SIGSEGV"):
		return answer{}, fmt.Errorf("the expression passed its memory limit of %d MB", maxMemoryBytes>>20)
	default:
		firstLine, _, _ := strings.Cut(last, "\n")
		return answer{}, fmt.Errorf("%w (%s)", errWorkerLost, oneLine(cmp.Or(firstLine, p.cmd.ProcessState.String()), maxMessageRunes))
	}
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const size = 1 << 10
	*h = append(*h, p[:min(len(p), size-len(*h))]...)
	return len(p), nil
}
