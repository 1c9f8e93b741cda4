package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/transport"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Why a session was lost.
const (
	killed  = "its process was killed"
	stopped = "its process was stopped"
	idled   = "it was idle for too long"
)

var errClosed, errIdle = errors.New("closed"), errors.New(idled)

// Claim is a process's hold on a place.
type Claim struct {
	place    Place
	lock     *flock.Flock
	listener net.Listener
	record   Record
	// evicted means that the place may be another's by now.
	evicted bool
}

// Claim takes the place for this process. With byCommand, the command that started it keeps others away meanwhile.
// The caller must release the claim, after its browser has gone.
func (p Place) Claim(ctx context.Context, settings map[string]string, byCommand bool) (*Claim, error) {
	c := &Claim{place: p, record: Record{Name: p.Name, PID: os.Getpid(), Started: time.Now().Truncate(time.Second), Settings: settings}}
	take := func() (err error) {
		if c.lock, err = acquire(ctx, p.file(".lock"), time.Second); err != nil {
			return fmt.Errorf("the session %q is running already; `pagesift close` ends it", p.Name)
		}
		if c.listener, err = p.listen(ctx); err == nil {
			err = p.write(c.record)
		}
		if err != nil {
			return errors.Join(fmt.Errorf("cannot start a session in %s: %w", p.folder, err), c.lock.Unlock())
		}
		return nil
	}
	if byCommand {
		return c, take()
	}
	return c, p.folder.exclusively(ctx, take)
}

// Release frees the place, and leaves word if the session was not closed.
func (c *Claim) Release() {
	defer func() { _ = c.lock.Unlock() }()
	if _ = c.listener.Close(); c.evicted {
		return
	}
	_ = os.Remove(c.place.file(".sock"))
	if c.record.Lost == "" || c.place.write(c.record) != nil {
		_ = os.Remove(c.place.file(".json"))
	}
}

// Server holds a session.
type Server struct {
	pb.UnimplementedShellServiceServer
	Session *client.Session
	Files   *files.Guard
	// Build names this binary.
	Build string
	// Idle is how long it lasts without a command.
	Idle time.Duration
	// Detached is set if a command started it, and nobody is watching it.
	Detached bool

	claim *Claim
	end   context.CancelCauseFunc

	mu     sync.Mutex
	active int
	expiry *time.Timer
	used   bool
}

// Serve answers commands until the session is closed, is idle for too long, or ctx ends.
func (s *Server) Serve(ctx context.Context, claim *Claim) error {
	server, err := transport.NewServer(transport.Options{})
	if err != nil {
		return err
	}
	pb.RegisterShellServiceServer(server, s)
	s.claim = claim
	ctx, s.end = context.WithCancelCause(ctx)
	s.expiry = time.AfterFunc(s.Idle, func() { s.end(errIdle) })
	defer s.expiry.Stop()
	var watching sync.WaitGroup
	watching.Go(func() { s.endIfUnreachable(ctx) })
	err = server.Serve(ctx, claim.listener, 200*time.Millisecond)
	s.end(err)
	watching.Wait()
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errClosed):
	case errors.Is(cause, errIdle):
		claim.record.Lost = idled
	default:
		claim.record.Lost = stopped
	}
	return err
}

// endIfUnreachable ends a session whose files were cleaned away, since no command could ever close it.
func (s *Server) endIfUnreachable(ctx context.Context) {
	for ticks := time.Tick(5 * time.Second); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-ticks:
			if record, err := readRecord(s.claim.place.file(".json")); os.IsNotExist(err) || err == nil && record.PID != os.Getpid() {
				s.claim.evicted = true
				s.end(errClosed)
			}
		}
	}
}

// End implements pb.ShellServiceServer.
func (s *Server) End(context.Context, *pb.EndRequest) (*pb.EndResponse, error) {
	s.end(errClosed)
	return &pb.EndResponse{}, nil
}

// Run implements pb.ShellServiceServer.
func (s *Server) Run(ctx context.Context, command *pb.RunRequest) (*pb.RunResponse, error) {
	if err := s.admit(command); err != nil {
		return nil, status.Error(codes.FailedPrecondition, err.Error())
	}
	request := client.Request{Tool: command.GetTool(), JSONLines: command.GetJsonLines(), Files: s.Files.In(string(command.GetDirectory()))}
	if err := json.Unmarshal([]byte(command.GetArguments()), &request.Args); err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	s.enter()
	result := s.Session.Do(ctx, request)
	if s.leave(result) && len(s.claim.record.Settings) > 0 {
		result.Preface = "No session was started, so the next command needs this one's flags again."
	}
	return &pb.RunResponse{
		Notes: result.Preface, Text: result.Text, Failed: result.Failed, BadUsage: result.BadUsage, OnlyError: result.OnlyError,
		JqError: result.Reply.GetJqError(), JqExitStatus: result.Reply.GetJqExitStatus(),
	}, nil
}

// admit refuses a command that would not run as its user asked.
func (s *Server) admit(command *pb.RunRequest) error {
	const remedy = "run `pagesift close` and open the page again, or name another session with -s"
	if command.GetBuild() != s.Build {
		return errors.New("this session was started by another build of pagesift; " + remedy)
	}
	for _, setting := range command.GetSettings() {
		// A variable that the first command overrode with a flag is no new wish.
		overridden := setting.GetVariable() != "" && Digest(os.Getenv(setting.GetVariable())) == setting.GetVariableDigest()
		if setting.GetDigest() != s.claim.record.Settings[setting.GetFlag()] && !overridden {
			return fmt.Errorf("--%s differs from what this session was started with; %s", setting.GetFlag(), remedy)
		}
	}
	return nil
}

func (s *Server) enter() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active++
	s.expiry.Stop()
}

// leave ends a session in which nothing has ever worked, so that the command can be given again with other flags.
func (s *Server) leave(result client.Result) (ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used = s.used || !result.OnlyError
	if s.active--; s.active == 0 {
		s.expiry.Reset(s.Idle)
		if ended = !s.used && s.Detached; ended {
			s.end(errClosed)
		}
	}
	return ended
}
