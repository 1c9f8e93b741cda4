package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/files"
	"github.com/pagesift/pagesift/internal/steps"
	"github.com/pagesift/pagesift/internal/target"
)

const stepGroup = "steps"

// hasOwnCommand is true of the tools whose command is no step.
func hasOwnCommand(tool *catalog.Tool) bool { return tool.Name == "close" || tool.Name == "test" }

// stepNamed returns the step's command that a word is the name of, or nil.
func (c *cli) stepNamed(word string) *cobra.Command {
	if tool := catalog.Find(word); tool != nil && !hasOwnCommand(tool) {
		if command := c.stepCommand(tool); command.Name() == word || command.HasAlias(word) {
			return command
		}
	}
	return nil
}

func (c *cli) stepCommand(tool *catalog.Tool) *cobra.Command {
	about, _, _ := strings.Cut(tool.Explanation(), ". ")
	command := &cobra.Command{
		Use: steps.Usage(tool), Short: about, Long: tool.Explanation() + ".", GroupID: stepGroup, Hidden: tool.Capability != "" && tool.Capability != catalog.Testing,
		Aliases: slices.DeleteFunc(slices.Compact([]string{tool.Verb, tool.Name, strings.ReplaceAll(tool.Name, "_", "-")}),
			func(alias string) bool { return alias == "" || alias == tool.Word() }),
		// The step grammar reads the words, so that they mean here what they mean in a script.
		DisableFlagParsing: true, PersistentPreRun: func(*cobra.Command, []string) {},
		ValidArgsFunction: func(_ *cobra.Command, words []string, begun string) ([]string, cobra.ShellCompDirective) {
			return c.complete(tool, words, begun)
		},
		RunE: func(command *cobra.Command, words []string) error { return c.step(command, tool, words) },
	}
	if tool.Example != "" {
		command.Example = "  pagesift " + tool.Example
	}
	if own, has := ownHelp[tool.Name]; has {
		command.Use, command.Long, command.Example = own.Use, own.Long, own.Example
	}
	return command
}

// ownHelp is for the tools that the command line gives more to do.
var ownHelp = map[string]*cobra.Command{
	"batch": {
		Use: "batch [LINE...]", Long: "Run a script, from the arguments or else from stdin. It stops at the first step that fails.",
		Example: `  pagesift batch 'open localhost:3000' 'click link Orders' 'find Total'`,
	},
	"snapshot": {
		Use: "snapshot [TARGET | URL]", Long: "Print the session's page or a part of it, as an agent sees it. With a URL, print that page, and keep no session.\n" +
			"A word is a URL unless it is a ref or a role, or starts with #, ., css= or the like.",
		Example: `  pagesift snapshot navigation
  pagesift snapshot localhost:3000 --pattern 'button.*submit' -i
  pagesift snapshot example.com --json --jq '.elements[] | select(.role == "link") | .attributes.href'`,
	},
}

// commandFirst moves a session's command before the flags that precede it: -s NAME open URL.
func (c *cli) commandFirst(root *cobra.Command, arguments []string) []string {
	for i := 0; i < len(arguments); i++ {
		if !steps.IsOption(arguments[i]) {
			if command, _, _ := root.Find(arguments[i : i+1]); command != root && command != nil {
				return slices.Concat(arguments[i:i+1], arguments[:i], arguments[i+1:])
			}
			break
		}
		_, takesValue := takes(arguments[i], root.Flags(), c.commandFlags().FlagSet)
		if takesValue {
			i++
		}
	}
	return arguments
}

// takes reports whether a word is a flag of the sets, and whether the next word is its value.
func takes(word string, sets ...*pflag.FlagSet) (known, value bool) {
	name, _, attached := strings.Cut(word, "=")
	for _, set := range sets {
		flag := set.Lookup(strings.TrimPrefix(name, "--"))
		if !strings.HasPrefix(name, "--") {
			flag, attached = set.ShorthandLookup(name[1:2]), len(word) > 2
		}
		if flag != nil {
			return true, !attached && flag.NoOptDefVal == ""
		}
	}
	return false, false
}

// sortWords tells the command's flags from the step's words. The tool's own options come first.
func sortWords(tool *catalog.Tool, set *pflag.FlagSet, words []string) (flags, step []string) {
	for len(words) > 0 && words[0] != "--" {
		into, count := &step, 1
		if steps.IsOption(words[0]) {
			known, value := steps.Takes(tool, words[0])
			if !known {
				if known, value = takes(words[0], set); known {
					into = &flags
				}
			}
			if value && len(words) > 1 {
				count = 2
			}
		}
		*into, words = append(*into, words[:count]...), words[count:]
	}
	return flags, append(step, words...)
}

func (c *cli) step(command *cobra.Command, tool *catalog.Tool, words []string) (err error) {
	c.withFlags(command, c.commandFlags())
	flags, words := sortWords(tool, command.Flags(), words)
	if err := command.Flags().Parse(flags); err != nil {
		return err
	}
	if help, _ := command.Flags().GetBool("help"); help {
		return command.Help()
	}
	if err := c.readEnvironment(command); err != nil {
		return err
	}
	c.begun = true
	var lines []string
	if tool.Name == "batch" {
		lines, words = steps.CutPlain(tool, words)
	}
	step, err := steps.Parse(append([]string{tool.Name}, words...))
	if err == nil && tool.Name == "batch" && step.Args["script"] == nil && step.Args["steps"] == nil {
		step.Args["script"], err = c.script(lines)
	}
	if err != nil {
		return usage(err)
	}
	if url := catalog.Get[string](step.Args, "target"); tool.Name == "snapshot" && isURL(url) {
		return c.snapshotOnce(command, url, step.Args)
	}
	return c.inSession(command, step, flags)
}

// script returns a batch's lines, or else what is on stdin.
func (c *cli) script(lines []string) (string, error) {
	if len(lines) > 0 && !slices.Equal(lines, []string{"-"}) {
		return strings.Join(lines, "\n"), nil
	}
	if isTerminal(c.in) {
		return "", errors.New("batch takes its steps as arguments, or on stdin")
	}
	data, err := io.ReadAll(io.LimitReader(c.in, maxStepsBytes+1))
	if len(data) > maxStepsBytes {
		return "", fmt.Errorf("a script may take at most %d MiB", maxStepsBytes>>20)
	}
	if err == nil {
		data, err = files.Text(data)
	}
	return string(data), err
}

// isURL tells the argument of the one-shot snapshot from a target. A host's name could be a selector too.
func isURL(word string) bool {
	aim, err := target.Parse(word)
	isPath := strings.HasPrefix(word, "/") || strings.HasPrefix(word, "./") || strings.HasPrefix(word, "../")
	return word != "" && (err != nil || isPath && !strings.HasPrefix(word, "//") || aim.CSS == word && aim.Role == "" && !strings.ContainsAny(word[:1], "#."))
}

func (c *cli) complete(tool *catalog.Tool, words []string, begun string) (choices []string, _ cobra.ShellCompDirective) {
	directive, next := cobra.ShellCompDirectiveNoFileComp, steps.Positions(tool)
	for _, option := range steps.Options(tool) {
		if flag := "--" + option.FlagName(); strings.HasPrefix(begun, "-") {
			choices = append(choices, cobra.CompletionWithDesc(flag, option.Explanation()))
		} else if len(words) > 0 && words[len(words)-1] == flag && option.Kind != catalog.Boolean {
			next = []catalog.Param{option.Param}
		}
	}
	if strings.HasPrefix(begun, "-") {
		next, choices = nil, append(choices, "--json", "--session")
	}
	for _, p := range next {
		if choices = append(choices, p.Choices...); p.Means == catalog.Input || p.Means == catalog.Output {
			directive = cobra.ShellCompDirectiveDefault
		}
	}
	return slices.DeleteFunc(choices, func(choice string) bool { return !strings.HasPrefix(choice, begun) }), directive
}

// stepHelp describes the options of a tool's command.
func (c *cli) stepHelp(tool *catalog.Tool) (text string) {
	own, filter := newGroup("Options"), newGroup("Filter options")
	for _, option := range steps.Options(tool) {
		if option.Means == catalog.Target {
			text = "\nTARGET is " + option.Explanation() + ".\n"
		}
		if option.InFilter {
			filter.add(option.Param, nil)
		} else if !option.Required && !option.Obvious && option.Kind != catalog.Object && tool.Name+"."+option.Name != "batch.steps" {
			own.add(option.Param, nil)
		}
	}
	for _, group := range []flagGroup{own, filter, c.commandFlags()} {
		if group.HasFlags() {
			text += "\n" + group.title + ":\n" + group.FlagUsagesWrapped(110)
		}
	}
	return text + "\nThe command that starts a session also takes the browser and session flags of 'pagesift --help'.\n"
}
