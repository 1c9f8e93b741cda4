package actions

import (
	"cmp"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

func route(c *Call, spec *pb.Route) error {
	if err := c.group.Rules.Add(spec); err != nil {
		return err
	}
	c.answer(pb.ResultKind_RESULT_KIND_LINES, "Route added.")
	return c.group.Traffic.ApplyRules(c.ctx)
}

func unroute(c *Call, args *pb.Unroute) error {
	pattern := args.GetPattern()
	if c.group.Rules.Remove(pattern) == 0 && pattern != "" {
		return fault.Advise(fault.Invalid("no route has that pattern"), pb.Advice_ADVICE_LIST_ROUTES)
	}
	return cmp.Or(c.group.Traffic.ApplyRules(c.ctx), listRoutes(c))
}

func listRoutes(c *Call) error {
	c.answer(pb.ResultKind_RESULT_KIND_LINES, cmp.Or(strings.Join(c.group.Rules.List(), "\n"), "No routes."))
	return nil
}

func setNetworkState(c *Call, args *pb.NetworkStateSet) error {
	state, err := oneOf("state", args.GetState(), "online", "offline")
	if err != nil {
		return err
	}
	c.note("The network is %s.", state)
	return c.do(func(a *page.Act) error {
		a.Begin()
		return c.group.Traffic.SetOffline(c.ctx, state == "offline")
	})
}
