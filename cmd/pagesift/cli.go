package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/client"
	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/words"
)

// version is set by release builds.
var version string

const (
	exitFailed      = 1
	exitUsage       = 2
	exitJqFailed    = 5 // as jq's own
	exitInterrupted = 130
)

// cli is one run of the command, with everything that it takes from its process.
type cli struct {
	in       io.ReadCloser
	out, err io.Writer
	env      func(string) string

	settings
	// groups are each command's flags, under the headings of its help.
	groups map[*cobra.Command][]flagGroup
	// session is the name that the command flags gave.
	session string
	command flagGroup
	voice   words.Voice
	// begun is set once the command line has been accepted.
	begun bool
}

// exit is an error with its own exit code. Without a cause, all has been said already.
type exit struct {
	code  int
	cause error
}

func (e exit) Error() string { return fmt.Sprint(e.cause) }
func (e exit) Unwrap() error { return e.cause }

func usage(cause error) error { return exit{exitUsage, cause} }

// run executes a command line and returns the exit code.
func (c *cli) run(ctx context.Context, arguments []string) int {
	command, err := c.commandFor(arguments).ExecuteContextC(ctx)
	var coded exit
	switch {
	case err == nil || errors.Is(err, syscall.EPIPE):
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.As(err, &coded):
	case !c.begun:
		coded = exit{exitUsage, fmt.Errorf("%s\nSee '%s --help'.", withoutParser(err), command.CommandPath())} //nolint:staticcheck // It is shown as it is.
	case status.Code(err) == codes.InvalidArgument:
		coded = exit{exitUsage, err}
	default:
		coded = exit{exitFailed, err}
	}
	if coded.cause != nil {
		c.note("pagesift: %s", client.Explain(coded.cause))
	}
	return coded.code
}

// withoutParser drops the name of the Go function that refused a flag's value.
func withoutParser(err error) string {
	if number, ok := errors.AsType[*strconv.NumError](err); ok {
		return strings.Replace(err.Error(), number.Error(), number.Err.Error(), 1)
	}
	return err.Error()
}

// note tells the user something that is no part of the output.
func (c *cli) note(format string, values ...any) {
	_, _ = fmt.Fprintln(c.err, printable(fmt.Sprintf(format, values...)))
}

// commandFor returns a root that is ready to run a command line. An agent runs steps by the hundred, so for one of
// those the other commands are not built.
func (c *cli) commandFor(arguments []string) *cobra.Command {
	if len(arguments) > 0 {
		if step := c.stepNamed(arguments[0]); step != nil {
			root := c.asRoot(&cobra.Command{Use: "pagesift", CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true}})
			root.AddCommand(step)
			root.SetArgs(arguments)
			return root
		}
	}
	root := c.rootCommand()
	root.SetArgs(inPlaywrightSyntax(root, c.commandFirst(root, arguments)))
	return root
}

func (c *cli) asRoot(root *cobra.Command) *cobra.Command {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(c.out)
	root.SetErr(c.err)
	root.SetUsageFunc(c.printUsage)
	root.AddGroup(&cobra.Group{ID: stepGroup})
	return root
}

func (c *cli) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := c.asRoot(c.mcpCommand())
	root.Version = currentVersion()
	root.SetVersionTemplate("pagesift {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version")
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		err := c.readEnvironment(command)
		c.begun = err == nil
		return err
	}
	root.AddCommand(c.sessionsCommand(), c.closeCommand(), c.holdCommand(), c.skillCommand(),
		c.testCommand(), c.exportCommand(), c.runCommand(), c.watchCommand(), c.serveCommand(), c.doctorCommand(), c.healthCommand())
	for i := range catalog.Tools() {
		if tool := &catalog.Tools()[i]; !hasOwnCommand(tool) {
			root.AddCommand(c.stepCommand(tool))
		}
	}
	return root
}

// one requires a single argument, and names it when it is missing.
func one(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, arguments []string) error {
		if len(arguments) != 1 {
			return fmt.Errorf("'%s' takes one argument, %s, but was given %d", command.Name(), what, len(arguments))
		}
		return nil
	}
}

func (c *cli) printUsage(command *cobra.Command) error {
	text := "Usage:\n  " + command.UseLine() + "\n"
	if command.HasExample() {
		text += "\nExamples:\n" + command.Example + "\n"
	}
	if command.GroupID == stepGroup {
		_, err := io.WriteString(command.OutOrStderr(), text+c.stepHelp(catalog.Find(command.Name())))
		return err
	}
	for _, list := range []struct{ title, group string }{{"Steps, in a session that outlives the command", stepGroup}, {"Commands", ""}} {
		if command.HasAvailableSubCommands() {
			text += "\n" + list.title + ":\n"
		}
		for _, sub := range command.Commands() {
			if sub.IsAvailableCommand() && sub.GroupID == list.group {
				text += fmt.Sprintf("  %-20s %s\n", sub.Name(), sub.Short)
			}
		}
	}
	for _, group := range c.groups[command] {
		text += "\n" + group.title + ":\n" + group.FlagUsagesWrapped(110)
	}
	if len(c.groups[command]) > 0 {
		text += "\n" + environmentHelp + "\n" + exitCodeHelp + "\n"
	}
	_, err := io.WriteString(command.OutOrStderr(), text)
	return err
}

const (
	environmentHelp = "Every flag can also be set in the environment: --auth-token is PAGESIFT_AUTH_TOKEN."
	exitCodeHelp    = "Exit codes: 0 success, 1 failure, 2 bad usage or input, 5 jq failed while running, 130 interrupted."
)

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
