package actions

import (
	"slices"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func consoleMessages(c *Call, args *pb.ConsoleMessages) error {
	least, err := oneOf("level", args.GetLevel(), "info", "error", "warning", "debug")
	if err != nil {
		return err
	}
	severity := map[string]int{"debug": 0, "log": 1, "info": 1, "warning": 2, "error": 3}
	c.Snapshot.Outcome.ResultKind = pb.ResultKind_RESULT_KIND_CONSOLE
	err = c.sync()
	messages, dropped := c.tab.Console.Messages(args.GetAll())
	if least != "error" || dropped.Failures > 0 {
		noteDropped(c, dropped, "messages", "errors")
	}
	c.Snapshot.Listed = slices.DeleteFunc(messages, func(event *pb.Event) bool {
		return severity[event.GetConsole().Level] < severity[least]
	})
	c.tab.Console.Locate(c.ctx, c.Snapshot.Listed)
	return err
}
