package flow

// background remembers what a page does by itself. What it has done once may be a step's late result, and what it
// has done twice is restless.
type background map[habit]int

const restlessAt = 2

// A habit is one way of being restless: an element that changes, or lines of one outline that change or that come.
// So a row whose time ticks is still missed when it goes.
type habit struct {
	ref     string
	outline form
	inPlace bool
}

// note counts what happened in one stretch of time in which no step acted.
func (b background) note(c *changes, happened []happening) {
	const mostRemembered = 20_000
	if len(b) > mostRemembered {
		clear(b)
	}
	seen := map[habit]bool{}
	for _, it := range c.after.items {
		if older := c.partner[it]; older == nil || older.shown != it.shown {
			for _, h := range c.habits(it) {
				seen[h] = true
			}
		}
	}
	for h := range seen {
		b[h]++
	}
	for _, h := range happened {
		b[habit{outline: h.outline()}]++
	}
}

// habits lists those that would explain why an item of either page came, went or changed.
func (c *changes) habits(it *item) []habit {
	other := c.after
	if it.index >= 0 && it.index < len(other.items) && other.items[it.index] == it {
		other = c.before
	}
	if it.ref != "" && other.refs[it.ref] {
		return []habit{{ref: it.ref}, {outline: it.outline(), inPlace: true}}
	}
	return []habit{{outline: it.outline(), inPlace: c.partner[it] != nil}}
}

func (b background) isRestless(habits []habit) bool {
	for _, h := range habits {
		if b[h] >= restlessAt {
			return true
		}
	}
	return false
}

// mayBeRestless leaves out what is too grave to overlook, however often the page does it: errors, the address, and
// the states and values of controls.
func (f finding) mayBeRestless() bool {
	return f.item != nil && f.Mark != Error && f.Role != RoleURL && (!f.item.control || f.States == nil && f.Text == "")
}
