package daemon

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/transport"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Ready is the line that a process prints for the command that started it.
const Ready = "ready\n"

// Command is one step, on its way to a session.
type Command struct {
	*pb.RunRequest
	// Plan is asked only if the session is not running.
	Plan func() (Plan, error)
}

// Plan is what a step needs of a session that has yet to start.
type Plan struct {
	// Start are the arguments with which this binary would hold the session. Nil means that the step needs one that runs.
	Start []string
	// OpensPage lets the step go ahead when the session was lost.
	OpensPage bool
}

// Run gives a command to the session, which it starts if need be.
func (p Place) Run(ctx context.Context, command Command) (response *pb.RunResponse, err error) {
	var note string
	conn, err := p.dial(ctx)
	if conn == nil && err == nil {
		err = p.folder.exclusively(ctx, func() (err error) {
			if conn, err = p.awaitProcess(ctx); conn != nil || err != nil {
				return err
			}
			plan, err := command.Plan()
			if err != nil {
				return err
			}
			if note, err = p.mayStart(command, plan); err == nil {
				conn, err = p.start(ctx, plan.Start)
			}
			return err
		})
	}
	if err == nil {
		err = call(conn, func(session pb.ShellServiceClient) (err error) {
			response, err = session.Run(ctx, command.RunRequest)
			return err
		})
	}
	if status.Code(err) == codes.Unavailable {
		return nil, errors.New("the session's process ended or does not answer, so the step may or may not have happened; run `pagesift close` and open the page again")
	} else if err != nil {
		return nil, err
	}
	response.Notes = strings.TrimSpace(note + "\n" + response.GetNotes())
	return response, nil
}

// call only hangs up afterwards. gRPC's goodbye would keep the command waiting, and the session needs none.
func call(conn net.Conn, do func(pb.ShellServiceClient) error) error {
	defer func() { _ = conn.Close() }()
	over, err := transport.Over(conn)
	if err != nil {
		return err
	}
	return do(pb.NewShellServiceClient(over))
}

// awaitProcess connects to the session's process, or returns nothing once there is none.
func (p Place) awaitProcess(ctx context.Context) (net.Conn, error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if conn, err := p.dial(ctx); conn != nil || err != nil || !p.isHeld() {
			return conn, err
		}
	}
	return nil, errors.New("the session's process does not answer; `pagesift close` ends it")
}

// mayStart refuses to pass a new session off as the one that a command was meant for.
func (p Place) mayStart(command Command, plan Plan) (note string, err error) {
	record, err := readRecord(p.file(".json"))
	if err != nil && plan.Start == nil {
		return "", fmt.Errorf("there is no session %q; `pagesift open URL` starts it, and `pagesift sessions` lists the others", p.Name)
	} else if err != nil {
		return "", nil
	}
	loss := fmt.Sprintf("The session was lost with its pages, logins and refs, because %s", cmp.Or(record.Lost, killed))
	if !plan.OpensPage {
		return "", fmt.Errorf("%s; `pagesift open URL` starts a new one", loss)
	}
	for _, setting := range command.GetSettings() {
		delete(record.Settings, setting.GetFlag())
	}
	if len(record.Settings) > 0 {
		return "", fmt.Errorf("%s; it had --%s, so give that again, or first run `pagesift close`",
			loss, strings.Join(slices.Sorted(maps.Keys(record.Settings)), " and --"))
	}
	return loss + ". This is a new one.", nil
}

// StartError is what a process said when it would not hold a session.
type StartError struct {
	Code    int
	Message string
}

func (e StartError) Error() string { return e.Message }

func (p Place) start(ctx context.Context, arguments []string) (net.Conn, error) {
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(p.file(".log"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	process := exec.Command(binary, arguments...) //nolint:gosec,noctx // It is this program, and must outlive the command.
	process.Stderr, process.SysProcAttr = log, detached()
	said, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the session's process: %w", err)
	}
	starting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(starting, func() { _ = process.Process.Kill() })()
	if line, _ := bufio.NewReader(said).ReadString('\n'); line == Ready {
		if conn, err := p.dial(ctx); conn != nil || err != nil {
			return conn, err
		}
	}
	_ = process.Wait()
	logged, _ := os.ReadFile(log.Name())
	_, message, _ := strings.Cut(string(logged), "pagesift: ")
	return nil, StartError{max(1, process.ProcessState.ExitCode()), cmp.Or(strings.TrimSpace(message), "the session's process did not start; see "+log.Name())}
}

// Close ends the session and its browser, and reports whether there was one.
func (p Place) Close(ctx context.Context) (existed bool, err error) {
	record, unread := readRecord(p.file(".json"))
	conn, err := p.dial(ctx)
	if err != nil {
		return false, err
	}
	if conn != nil {
		// Whatever it answers, the lock will tell.
		_ = call(conn, func(session pb.ShellServiceClient) error {
			asking, cancel := context.WithTimeout(ctx, 2*time.Second)
			defer cancel()
			_, err := session.End(asking, &pb.EndRequest{})
			return err
		})
	}
	isOurs := func() bool {
		now, err := readRecord(p.file(".json"))
		return p.isHeld() && (err != nil || now.PID == record.PID)
	}
	for began := time.Now(); isOurs(); time.Sleep(time.Millisecond) {
		if waited := time.Since(began); waited > patience || ctx.Err() != nil {
			return false, fmt.Errorf("the session's process, %d, does not end", record.PID)
		} else if process, err := os.FindProcess(record.PID); waited > patience/3 && unread == nil && err == nil {
			_ = process.Kill() // It holds the lock, so the number is still its own.
		}
	}
	return unread == nil, p.folder.exclusively(ctx, func() error {
		if !p.isHeld() {
			p.forget()
		}
		return nil
	})
}
