package main

import (
	"strconv"
	"strings"
)

// A job is one action, repeated. In page, text and expect, {n} is the round.
type job struct {
	name, page string
	// on is part of the target's snapshot line, and selector the same element for the floor.
	// Without them, the job is to open the page.
	on, selector string
	// text is typed. Without it, the target is clicked.
	text string
	// expect shows the outcome. It is never part of the request, which some products echo. Rounds take turns among several.
	expect []string
	// within selects where the floor looks for the outcome.
	within string
	// reload opens the page anew before each round.
	reload bool
}

var (
	largeList = listJob(3000)
	openForm  = job{page: "/booking.html", expect: []string{"Find a free slot"}, within: "form"}
)

var jobs = []job{
	{name: "form-check", page: "/booking.html", on: `textbox "Member code`, selector: "#code", text: "abc{n}",
		expect: []string{"abc{n} should be six digits"}, within: "#code-problem"},
	{name: "form-fetch", page: "/booking.html", on: `button "Find a free slot`, selector: "#find",
		expect: []string{"Room {n} is free"}, within: "#slot"},
	{name: "form-debounce", page: "/booking.html", on: `textbox "Near street`, selector: "#street", text: "Quay{n}",
		expect: []string{"Quay{n} Wharf"}, within: "#places"},
	{name: "bootstrap-dialog", page: "/booking.html", on: `button "Read the terms`, selector: "#show-terms",
		expect: []string{"Cancelling is free"}, within: "#terms", reload: true},
	listJob(300),
	largeList,
	{name: "tabulator-sort", page: "/stations.html", on: `"Altitude`, selector: "[role=columnheader][tabulator-field=altitude]",
		expect: []string{"WS-5000", "WS-6999"}, within: ".tabulator-table"},
	{name: "manual-type", page: manual(17_000), on: `textbox "Margin note`, selector: "#note", text: "idea{n}",
		expect: []string{"Draft idea{n} is kept"}, within: "#saved"},
	openManual(17_000),
}

func listJob(rows int) job {
	size := strconv.Itoa(rows)
	return job{name: "vue-" + size, page: "/library.html?rows=" + size, on: `button "Lend a book`, selector: "#lend",
		expect: []string{"Atlas {n} of the coast"}, within: "li"}
}

func openManual(elements int) job {
	return job{name: "manual-open", page: manual(elements) + "&printing={n}", expect: []string{"printing {n} in full"}, within: "h1"}
}

func bookmark(elements int) job {
	return job{page: manual(elements), on: `button "Bookmark`, selector: "#mark", expect: []string{"Bookmark {n} is set"}, within: "#saved"}
}

func (j job) opens() bool { return j.on == "" }

// round returns the job as it is in one round, and the text that shows its outcome.
func (j job) round(n int) (job, string) {
	fill := strings.NewReplacer("{n}", strconv.Itoa(n)).Replace
	j.page, j.text = fill(j.page), fill(j.text)
	return j, fill(j.expect[n%len(j.expect)])
}
