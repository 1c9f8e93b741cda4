package sift

import (
	"slices"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
)

var presets = map[string]func(*document.Record) bool{
	"buttons_only":  withRole("button"),
	"links_only":    withRole("link"),
	"headings_only": withRole("heading"),
	"images_only":   withRole("img", "image", "figure"),
	"forms_only": withRole("form", "textbox", "searchbox", "combobox", "listbox", "option", "checkbox", "radio",
		"radiogroup", "switch", "slider", "spinbutton", "button"),
	"navigation_items": withRole("navigation", "link", "menu", "menubar", "menuitem", "menuitemcheckbox",
		"menuitemradio", "tablist", "tab", "treeitem"),
	"interactive_only":  func(r *document.Record) bool { return r.Change.GetElement().GetActionable() },
	"validation_errors": func(r *document.Record) bool { return signalsError(r.Change.GetElement()) },
	"errors_only": func(r *document.Record) bool {
		return r.IsConsoleError() || r.Network.GetFailed() || signalsError(r.Change.GetElement())
	},
	"warnings_only":     func(r *document.Record) bool { return r.Console.GetLevel() == "warning" },
	"changed_text_only": changesText,
}

func withRole(roles ...string) func(*document.Record) bool {
	return func(r *document.Record) bool { return slices.Contains(roles, r.Change.GetElement().GetRole()) }
}

// signalsError accepts alerts, invalid fields, and text whose class marks it as an error message.
func signalsError(e *pb.Element) bool {
	if e.GetRole() == "alert" || e.GetRole() == "alertdialog" {
		return true
	}
	if slices.ContainsFunc(e.GetStates(), func(state *pb.Attribute) bool { return state.GetName() == "invalid" }) {
		return true
	}
	return !e.GetActionable() && slices.ContainsFunc(e.GetAttributes(), func(attribute *pb.Attribute) bool {
		if attribute.GetName() != "class" {
			return false
		}
		class := strings.ToLower(attribute.GetValue())
		return strings.Contains(class, "error") || strings.Contains(class, "invalid")
	})
}

func changesText(r *document.Record) bool {
	before, now := r.Change.GetBefore(), r.Change.GetElement()
	return before != nil &&
		(before.GetName() != now.GetName() || before.GetText() != now.GetText() || before.GetValue() != now.GetValue())
}
