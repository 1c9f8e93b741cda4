// Package words turns the stages' typed notices and advice into sentences, in the words of the interface in use.
package words

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Voice names tools and their parameters as one interface does. The zero value is MCP's.
type Voice pb.Voice

// The interfaces.
const (
	MCP   = Voice(pb.Voice_VOICE_UNSPECIFIED)
	Shell = Voice(pb.Voice_VOICE_SHELL)
)

// Tool names a tool of the catalog: browser_file_upload, or `pagesift upload`.
func (v Voice) Tool(name string) string { return v.With(name, "", nil) }

// With names a call with one argument: browser_changes with page=2, or `pagesift changes --page 2`. Any more come
// from Argument.
func (v Voice) With(name, param string, value any, more ...string) string {
	tool, arguments := catalog.Find(name), append([]string{v.Argument(param, value)}, more...)
	switch {
	case v == Shell && param == "":
		return fmt.Sprintf("`pagesift %s`", tool.Word())
	case v == Shell:
		return fmt.Sprintf("`pagesift %s %s`", tool.Word(), strings.Join(arguments, " "))
	case param == "":
		return catalog.Prefix + tool.Name
	}
	return catalog.Prefix + tool.Name + " with " + strings.Join(arguments, ", ")
}

// Argument names a parameter or filter option and its value, which may be nil: maxResults=5, or --max-results 5.
func (v Voice) Argument(param string, value any) string {
	if v != Shell {
		if value == nil {
			return param
		}
		return fmt.Sprintf("%s=%v", param, value)
	}
	described := catalog.Param{Name: param}
	if at := slices.IndexFunc(catalog.Options(), func(p catalog.Param) bool { return p.Name == param }); at >= 0 {
		described = catalog.Options()[at]
	}
	if _, isSwitch := value.(bool); isSwitch || value == nil {
		return "--" + described.FlagName()
	}
	return fmt.Sprintf("--%s %v", described.FlagName(), value)
}
