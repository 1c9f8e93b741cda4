package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// A move is one input. Without text, it is a click.
type move struct {
	role, name string
	// css is the same element, for a product that cannot do the move by role and name.
	css string
	// text is typed, or chosen in a combobox.
	text string
}

// A screen is the moves whose targets show together.
type screen []move

// An errand is a whole job on an application.
type errand struct {
	path    string
	screens []screen
	// outcome is shown by the page at the end.
	outcome string
	// prepare, if set, makes the data that the errand works on.
	prepare func(context.Context, *app) error
	// query asks the application what it stored. The answer, or its part at the JSON path pick, must hold stored.
	query, pick, stored string
}

// A workplace is an application and its errands. The mark that they are given is new in each run.
type workplace struct {
	install func(*app, context.Context) error
	login   errand
	errands []namedErrand
}

type namedErrand struct {
	name string
	with func(mark string) errand
}

const repository = "/" + account + "/atlas"

var workplaces = []workplace{
	{
		install: (*app).gitea,
		login: errand{path: "/user/login", outcome: "Repositories", screens: []screen{{
			{css: "#user_name", text: account}, {css: "#password", text: password}, {css: "form .primary.button"},
		}}},
		errands: []namedErrand{{"gitea-milestone", addMilestone}, {"gitea-close", closeIssue}},
	},
	{
		install: (*app).wordPress,
		login: errand{path: "/wp-login.php", outcome: "At a Glance", screens: []screen{{
			{css: "#user_login", text: account}, {css: "#user_pass", text: password}, {css: "#wp-submit"},
		}}},
		errands: []namedErrand{{"wordpress-category", addCategory}, {"wordpress-settings", changeSettings}},
	},
}

func addMilestone(mark string) errand {
	title := "Edition " + mark
	return errand{
		path: repository + "/milestones",
		screens: []screen{
			{{role: "link", name: "New Milestone", css: `.button[href$="s/new"]`}},
			{
				{role: "textbox", name: "Title", css: "[name=title]", text: title},
				{role: "button", name: "Create Milestone", css: "form .primary.button"},
			},
		},
		outcome: "has been created",
		query:   "/repos" + repository + "/milestones?name=" + mark, pick: "0.title", stored: title,
	}
}

func closeIssue(mark string) errand {
	title, comment := "Survey bay "+mark, "Done on trip "+mark
	return errand{
		prepare: func(ctx context.Context, a *app) error { return a.newIssue(ctx, title) },
		path:    repository + "/issues",
		screens: []screen{
			{{role: "link", name: title, css: ".issue-title"}},
			{{role: "textbox", name: "Leave a comment", css: "#comment-form textarea", text: comment}},
			{{role: "button", name: "Close with Comment", css: "#status-button"}},
		},
		outcome: "closed this issue",
		query:   "/repos" + repository + "/issues?state=closed&limit=1", pick: "0.[title,comments]", stored: fmt.Sprintf("[%q,1]", title),
	}
}

func addCategory(mark string) errand {
	name := "Coast " + mark
	return errand{
		path: "/wp-admin/edit.php",
		screens: []screen{
			{{role: "link", name: "Categories", css: `#menu-posts [href$=category]`}},
			{
				{role: "textbox", name: "Name", css: "#tag-name", text: name},
				{role: "textbox", name: "Description", css: "#tag-description", text: "Bays and capes"},
				{role: "button", name: "Add New Category", css: "#submit"},
			},
		},
		outcome: "Category added",
		query:   "select name, description from wp_terms join wp_term_taxonomy using (term_id)", stored: name + "\tBays and capes",
	}
}

func changeSettings(mark string) errand {
	tagline := "Charts since " + mark
	return errand{
		prepare: func(ctx context.Context, a *app) error {
			_, err := a.ask(ctx, "update wp_options set option_value = 1 where option_name = 'start_of_week'")
			return err
		},
		path: "/wp-admin/",
		screens: []screen{
			{{role: "link", name: "Settings", css: "#menu-settings>a"}},
			{
				{role: "textbox", name: "Tagline", css: "#blogdescription", text: tagline},
				{role: "combobox", name: "Week Starts On", css: "#start_of_week", text: "Saturday"},
				{role: "button", name: "Save Changes", css: "#submit"},
			},
		},
		outcome: "Settings saved",
		query:   "select option_value from wp_options where option_name in ('blogdescription', 'start_of_week') order by option_name", stored: tagline + "\n6",
	}
}

// verify checks what the application stored.
func (e errand) verify(ctx context.Context, a *app) error {
	answer, err := a.ask(ctx, e.query)
	if e.pick != "" {
		answer = gjson.Get(answer, e.pick).String()
	}
	if err == nil && !strings.Contains(answer, e.stored) {
		err = fmt.Errorf("the application stored %.200q, not %q", answer, e.stored)
	}
	return err
}
