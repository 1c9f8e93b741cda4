package actions

import (
	"slices"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// refuseMasks keeps text that was copied from a reply from putting a mask where the page needs the secret.
func refuseMasks(c *Call, action *pb.Action) error {
	copied := c.group.Masker.HoldsMask
	switch {
	case copied(action.GetNavigate().GetUrl()), copied(action.GetTabs().GetUrl()):
		return fault.Invalid("the URL has a mask in place of a secret, and would not work; click its link instead")
	case copied(action.GetType().GetText()),
		slices.ContainsFunc(action.GetFillForm().GetFields(), func(field *pb.FormField) bool { return copied(field.GetValue()) }):
		return fault.Invalid("the text has a mask in place of a secret, and would overwrite it; change only the other parts of the field")
	}
	return nil
}
