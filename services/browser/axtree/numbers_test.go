package axtree

import (
	"fmt"
	"testing"

	"github.com/pagesift/pagesift/services/browser/dom/domtest"
)

func TestANumberMayNameTheRecord(t *testing.T) {
	const (
		above = `<div><h2>Details</h2><p>%s<p>Open<p>Net</p><button>Pay</button></div>`
		below = `<div><h2>Details</h2><button>Pay</button><p>%s<p>Open<p>Net</div>`
		row   = `<ul x-key=l><li x-key=1>%s <i>Oslo</i> <i>open</i> <button x-key=b>Pay</button><li x-key=2>Order 3 <i>Lima</i> <i>sent</i></ul>`
		alone = `<ul x-key=l><li x-key=1>%s <i>Oslo</i> <i>open</i> <button x-key=b>Pay</button></ul>`
	)
	for _, c := range []struct {
		page, before, after string
		keeps               bool
	}{
		{above, "Order 17", "Order 18", false},
		{above, "Order: 7", "Order: 8", false},
		{above, "Order <b>7</b>", "Order <b>8</b>", false},
		{above, "Order 17 is ready", "Order 18 is ready", false},
		{above, "Order 2 of 5", "Order 3 of 5", false},
		{above, "Seat 12A", "Seat 13A", false},
		{above, "17 Quay Street", "18 Quay Street", false},
		{above, "Slot 10:30", "Slot 11:30", false},
		{above, "2031-01-17", "2031-01-18", false},
		{above, "注文17", "注文18", false},
		{above, "Заказ 17", "Заказ 18", false},
		{below, "Order 17", "Order 18", false},
		{row, "Order 17", "Order 18", false},
		{alone, "Order 17", "Order 18", false},
		{alone, "#17", "#18", false},

		{above, "Total: <b>4</b>", "Total: <b>8</b>", true},
		{above, "Rope $4.50", "Rope $9.00", true},
		{above, "Rope 4 €", "Rope 9 €", true},
		{above, "1 item", "2 item", true},
		{above, "Inbox (3)", "Inbox (4)", true},
		{above, "2 of 5 done", "3 of 6 done", true},
		{above, "Updated 5 seconds ago", "Updated 6 seconds ago", true},
		{above, "12:00:07", "12:00:08", true},
		{below, "Clicked 2 times", "Clicked 3 times", true},
		{row, "Apples 2", "Apples 3", true},
		{alone, "Rope 2 m × 1", "Rope 2 m × 2", true},
		{alone, "Qty 2", "Qty 3", true},
	} {
		page, tree := domtest.Empty(t), New(NewRefs())
		var refs []string
		for _, text := range []string{c.before, c.after} {
			page.Show(fmt.Sprintf(c.page, text))
			walk(tree.Update(page.Root), 0, func(n *Node, _ int) {
				if n.Element.GetRole() == "button" {
					refs = append(refs, n.Element.GetRef())
				}
			})
		}
		if (refs[0] == refs[1]) != c.keeps {
			t.Errorf("from %q to %q in %s the button's refs are %v", c.before, c.after, c.page, refs)
		}
	}
}
