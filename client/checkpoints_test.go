package client_test

import (
	"fmt"
	"testing"

	"github.com/pagesift/pagesift/client/clienttest"
)

func TestCheckpointsAreBoundedAndOutlastTheHistory(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	for i := range 20 {
		a.OK("checkpoint", fmt.Sprintf(`{"name": "c%d"}`, i))
	}
	a.Fails("checkpoint", `{"name": "another"}`, "20 checkpoints", `"c19"`)
	a.OK("evaluate", `{"function": "() => { document.body.append('Newly added') }"}`)
	a.OK("checkpoint", `{"name": "c1"}`)
	for range 260 { // more snapshots than the browser holds
		a.OK("route_list", "")
	}
	a.OK("changes", `{"since": "c0", "layout": true}`, "Layout:", "Newly added", "!Standing heading")
	a.OK("changes", `{"since": "c1"}`, "No change")
	a.OK("close", "")
	a.Fails("changes", `{"since": "c0"}`, "no checkpoint")
}
