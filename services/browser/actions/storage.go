package actions

import (
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const localArea, sessionArea = "localStorage", "sessionStorage"

// onStorage returns a handler that calls a method of localStorage or sessionStorage.
func onStorage(area, method string) handler {
	return func(c *Call, args proto.Message) error {
		if item, ok := args.(*pb.StorageItem); ok {
			return storage(c, area, method, item.GetKey(), item.GetValue())
		}
		return storage(c, area, method)
	}
}

// disclose answers with stored values, which are what the storage tools are for.
func disclose(c *Call, lines []string, none string) {
	if len(lines) == 0 {
		c.answer(pb.ResultKind_RESULT_KIND_LINES, none)
		return
	}
	c.Snapshot.Unmasked = true
	c.answer(pb.ResultKind_RESULT_KIND_VALUE, strings.Join(lines, "\n"))
}

func storage(c *Call, area, method string, args ...string) error {
	value, err := c.tab.Storage.Invoke(c.ctx, area, method, args...)
	if err != nil {
		return err
	}
	var lines []string
	switch method {
	case "entries":
		for _, entry := range value.Array() {
			lines = append(lines, entry.Get("0").Str+"="+entry.Get("1").Str)
		}
		disclose(c, lines, area+" is empty.")
	case "getItem":
		for _, item := range value.Array() {
			lines = append(lines, item.Str)
		}
		disclose(c, lines, area+" has no such key.")
	default:
		return c.done(nil)
	}
	return nil
}
