package jq

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestWorkersEndWithTheirParent(t *testing.T) {
	const asParent = "JQ_TEST_PARENT"
	if os.Getenv(asParent) != "" {
		idle, _ := startProcess()
		busy, _ := startProcess()
		_, _ = busy.ask(t.Context(), onJSON(".", "1"))
		_ = writeRequest(busy.requests, Request{Expression: forever, NullInput: true})
		fmt.Println(idle.cmd.Process.Pid, busy.cmd.Process.Pid)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}

	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), asParent+"=secret")
	_, _ = parent.StdinPipe()
	stdout, _ := parent.StdoutPipe()
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	workers := strings.Fields(line)
	read := func(pid, name string) string {
		data, _ := os.ReadFile("/proc/" + pid + "/" + name)
		return string(data)
	}
	alive := func(pid string) bool { return strings.Contains(read(pid, "cmdline"), workerArgument) }
	if len(workers) != 2 || !alive(workers[0]) || !alive(workers[1]) {
		t.Fatalf("the parent has no workers: %s", line)
	}
	if strings.Contains(read(workers[0], "environ"), "secret") {
		t.Error("a worker has the parent's environment")
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	eventually(t, "the workers are gone", func() bool { return !alive(workers[0]) && !alive(workers[1]) })
}
