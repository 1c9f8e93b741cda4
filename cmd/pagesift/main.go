// Command pagesift is a browser server for AI agents: it acts on a page and replies with what changed.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/pagesift/pagesift/services/filter/jq"
)

func main() {
	jq.RunWorkerIfAsked()
	// A closed pipe then fails the write instead of ending the process, which leaves time to close the browser.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit((&cli{in: os.Stdin, out: os.Stdout, err: os.Stderr, env: os.Getenv}).run(ctx, os.Args[1:]))
}
