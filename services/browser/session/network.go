package session

import (
	"cmp"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
)

func (c *call) route(spec *pb.Route) error {
	if err := c.shared.Rules.Add(spec); err != nil {
		return err
	}
	c.answer(pb.ResultKind_RESULT_KIND_LINES, "Route added.")
	return c.group.ApplyRules(c.ctx)
}

func (c *call) unroute(pattern string) error {
	if c.shared.Rules.Remove(pattern) == 0 && pattern != "" {
		return fault.Invalid("no route has that pattern; browser_route_list lists them")
	}
	return cmp.Or(c.group.ApplyRules(c.ctx), c.listRoutes())
}

func (c *call) listRoutes() error {
	c.answer(pb.ResultKind_RESULT_KIND_LINES, cmp.Or(strings.Join(c.shared.Rules.List(), "\n"), "No routes."))
	return nil
}

func (c *call) setNetworkState(state string) error {
	state, err := oneOf("state", state, "online", "offline")
	if err != nil {
		return err
	}
	c.tab.Arm()
	c.note("The network is %s.", state)
	return c.group.SetOffline(c.ctx, state == "offline")
}
