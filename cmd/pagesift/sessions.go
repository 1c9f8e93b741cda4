package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/cmd/pagesift/daemon"
	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/steps"
	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	sessionIdleTimeout = 30 * time.Minute
	maxSessionName     = 4096
)

// commandFlags are those of every command that uses a session.
func (c *cli) commandFlags() flagGroup {
	if c.command.FlagSet == nil {
		c.command = newGroup("Command flags")
		c.command.StringVarP(&c.session, "session", "s", "", "the session's `name`; by default each working directory has its own")
		c.jsonFlag(c.command)
	}
	return c.command
}

// place finds the command's session, and its working directory.
func (c *cli) place() (place daemon.Place, directory string, err error) {
	if len(c.session) > maxSessionName {
		return place, "", usage(fmt.Errorf("a session's name is at most %d bytes", maxSessionName))
	}
	if directory, err = os.Getwd(); err == nil {
		directory, err = filepath.EvalSymlinks(directory)
	}
	if err != nil {
		return place, "", fmt.Errorf("cannot find the working directory: %w", err)
	}
	folder, err := daemon.OpenFolder(c.env)
	return folder.Place(cmp.Or(c.session, directory)), directory, err
}

// inSession runs a step in the command's session. The flags are for a process that has yet to start.
func (c *cli) inSession(command *cobra.Command, step steps.Step, flags []string) error {
	place, directory, err := c.place()
	if err != nil {
		return err
	}
	request := daemon.Command{RunRequest: &pb.RunRequest{
		Build: currentBuild(), Directory: []byte(directory), Settings: c.givenSettings(command),
		Tool: step.Tool.Name, Arguments: jsonText(step.Args), JsonLines: c.isPiped(catalog.Get[catalog.Args](step.Args, "filter")),
	}}
	request.Plan = func() (daemon.Plan, error) {
		return planFor(step, slices.Concat(flags, []string{"--session", place.Name}))
	}
	response, err := place.Run(command.Context(), request)
	if refused, ok := errors.AsType[daemon.StartError](err); ok {
		return exit{refused.Code, refused}
	} else if err != nil && client.Failure(err).BadUsage {
		return c.answer(client.Failure(err))
	} else if err != nil {
		return err
	}
	return c.answer(client.Result{
		Preface: response.GetNotes(), Text: response.GetText(), Failed: response.GetFailed(), BadUsage: response.GetBadUsage(),
		OnlyError: response.GetOnlyError(), Reply: &pb.Reply{JqError: response.GetJqError(), JqExitStatus: response.GetJqExitStatus()},
	})
}

// planFor says what a step does where no session runs. A batch goes by its first step, and a wrong one starts nothing.
func planFor(step steps.Step, flags []string) (plan daemon.Plan, err error) {
	if text, given := step.Args["script"].(string); given {
		script, err := client.ParseScript(text)
		if err != nil {
			return plan, err
		}
		step = script[0]
	}
	plan.OpensPage = step.Tool.Has(catalog.OpensPage) || step.Args["action"] == "new"
	if plan.OpensPage || step.Tool.Has(catalog.SetsUp) || step.Tool.Has(catalog.Acts) && step.Tool.Capability != "" {
		plan.Start = append([]string{"hold", "--detached"}, flags...)
	}
	return plan, nil
}

// givenSettings lists the flags with which the command asks for a certain kind of session.
func (c *cli) givenSettings(command *cobra.Command) (given []*pb.Setting) {
	digests := c.browserSettings(command)
	c.visit(command, func(group flagGroup, flag *pflag.Flag) {
		if !flag.Changed || !shapesSession(group, flag) {
			return
		}
		setting := &pb.Setting{Flag: flag.Name, Digest: digests[flag.Name]}
		if variable := c.sources[flag.Name]; variable != "" && c.env(variable) != "" {
			setting.Variable, setting.VariableDigest = variable, daemon.Digest(c.env(variable))
		}
		given = append(given, setting)
	})
	return given
}

// currentBuild tells this binary from any other. A build from source has no version of its own.
func currentBuild() string {
	binary, _ := os.Executable()
	if info, err := os.Stat(binary); err == nil && version == "" {
		return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	return version
}

func (c *cli) holdCommand() *cobra.Command {
	command := c.withFlags(&cobra.Command{
		Use:     "hold",
		Short:   "Hold a session in the foreground, where background processes are ended",
		Example: "  pagesift hold --headless",
		Args:    cobra.NoArgs,
	}, c.commandFlags())
	detached := command.Flags().Bool("detached", false, "")
	command.RunE = func(*cobra.Command, []string) error {
		place, _, err := c.place()
		if err != nil {
			return err
		}
		claim, err := place.Claim(command.Context(), c.browserSettings(command), *detached)
		if err != nil {
			return err
		}
		defer claim.Release()
		c.voice = words.Shell
		return c.withClient(command, func(ctx context.Context, tools *client.Client) error {
			session := tools.NewSession()
			defer session.Close()
			if *detached {
				_, _ = io.WriteString(c.out, daemon.Ready)
			} else {
				c.note("Holding the session %q; Ctrl-C or `pagesift close` ends it.", place.Name)
			}
			server := &daemon.Server{
				Session: session, Files: c.stages.Browser.Files, Build: currentBuild(),
				Idle: cmp.Or(c.stages.Browser.IdleTimeout, sessionIdleTimeout), Detached: *detached,
			}
			return server.Serve(ctx, claim)
		})
	}
	return command
}

func (c *cli) sessionsCommand() *cobra.Command {
	flags := newGroup("Output flags")
	c.jsonFlag(flags)
	return c.withOnly(&cobra.Command{
		Use: "sessions", Short: "List the sessions", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			records, err := c.sessions(command.Context())
			if len(records) == 0 && err == nil {
				c.note("No sessions.")
			}
			for _, record := range records {
				line := fmt.Sprintf("%s\tprocess %d, since %s", record.Name, record.PID, record.Started.Format(time.DateTime))
				if record.Settings = nil; c.json {
					line = jsonText(record)
				} else if record.Lost != "" {
					line = record.Name + "\tlost: " + record.Lost
				}
				err = cmp.Or(err, c.print(line, plain))
			}
			return err
		},
	}, flags)
}

func (c *cli) sessions(ctx context.Context) ([]daemon.Record, error) {
	folder, err := daemon.OpenFolder(c.env)
	if err != nil {
		return nil, err
	}
	return folder.Sessions(ctx)
}

func (c *cli) closeCommand() *cobra.Command {
	flags := newGroup("Close flags")
	all := flags.Bool("all", false, "end every session")
	return c.withOnly(&cobra.Command{
		Use: "close", Short: "End the session, and the browser that it started", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			records := []daemon.Record{{Name: c.session}}
			if *all {
				records, err = c.sessions(command.Context())
			}
			for _, record := range records {
				c.session = record.Name
				err = errors.Join(err, c.closeSession(command.Context()))
			}
			return err
		},
	}, flags, c.commandFlags())
}

func (c *cli) closeSession(ctx context.Context) error {
	place, _, err := c.place()
	if err != nil {
		return err
	}
	existed, err := place.Close(ctx)
	if err != nil {
		return err
	}
	text := "Closed the session %q."
	if !existed {
		text = "There is no session %q."
	}
	return c.print(client.Sentence(fmt.Sprintf(text, place.Name), c.json), plain)
}
