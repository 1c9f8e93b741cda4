package flow

import "strings"

// background remembers what a page does by itself. What it has done once may be a step's late result, and what it
// has done twice is restless.
type background struct {
	byRef     map[string]int
	byOutline map[form]int
}

// mostRemembered bounds each map. A page that passes it is forgotten and learned again.
const mostRemembered = 20_000

// note counts what happened in one stretch of time in which no step acted.
func (b *background) note(c *changes, happened []happening) {
	if b.byRef == nil || len(b.byRef)+len(b.byOutline) > mostRemembered {
		b.byRef, b.byOutline = map[string]int{}, map[form]int{}
	}
	outlines := map[form]bool{}
	for _, it := range c.came {
		if outlines[it.outline()] = true; it.ref != "" {
			b.byRef[it.ref]++
		}
	}
	for outline := range outlines {
		b.byOutline[outline]++
	}
	for _, h := range happened {
		b.byOutline[h.outline()]++
	}
}

// mayBeRestless leaves out what is too grave to overlook, however often the page does it: errors, requests that
// change something, and the states and values of controls.
func mayBeRestless(e Expectation, isControl bool) bool {
	return e.Mark != Error && (e.Mark != Request || strings.HasPrefix(e.Text, "GET ")) && (!isControl || e.States == nil && e.Text == "") &&
		e.Role != RoleURL
}

func (b *background) isRestless(ref string, outline form) bool {
	return b.byRef[ref] >= 2 || b.byOutline[outline] >= 2
}
