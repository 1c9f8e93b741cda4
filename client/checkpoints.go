package client

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	// mostCheckpoints leaves room, among the snapshots that the browser keeps on request, for the baseline and the last diff.
	mostCheckpoints = 20
	longestName     = 100
)

// checkpoint names the page as it is. A name that is in use moves.
func (c *call) checkpoint(ctx context.Context) (Result, error) {
	name := c.text("name")
	if strings.TrimSpace(name) == "" || len(name) > longestName {
		return Result{}, badUsage{fmt.Errorf("a checkpoint's name must have from 1 to %d characters", longestName)}
	}
	if c.pages != nil && c.pages.checkpoints[name] == 0 && len(c.pages.checkpoints) >= mostCheckpoints {
		return Result{}, fmt.Errorf("the session has %d checkpoints, which is the limit; use one of their names again: %s", mostCheckpoints, c.checkpointNames())
	}
	acted, err := c.act(ctx, c.action)
	if err != nil {
		return Result{}, err
	}
	if c.pages.checkpoints == nil {
		c.pages.checkpoints = map[string]uint64{}
	}
	c.pages.checkpoints[name] = acted.GetSnapshot()
	return c.show(c.view(ctx, acted, options{}, resultView()))
}

func (c *call) checkpointNames() string {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(c.pages.checkpoints)) {
		names = append(names, catalog.Preview(name))
	}
	return strings.Join(names, ", ")
}

// compares reports whether the call asks for the changes since a checkpoint, and not for the last action's.
func (c *call) compares() bool {
	return c.tool.Name == "changes" && (c.text("since") != "" || catalog.Get[bool](c.args, "layout"))
}

// since compares the current tab with a checkpoint. Like any view, it leaves the baseline alone.
func (c *call) since(ctx context.Context) (Result, error) {
	name := c.text("since")
	switch {
	case name == "":
		return Result{}, badUsage{errors.New("layout needs since, the name of a checkpoint")}
	case c.pages == nil || len(c.pages.checkpoints) == 0:
		return Result{}, fmt.Errorf("there is no checkpoint yet; %s sets one", c.config.Voice.Tool("checkpoint"))
	case c.pages.checkpoints[name] == 0:
		return Result{}, fmt.Errorf("there is no checkpoint %s, only %s", catalog.Preview(name), c.checkpointNames())
	}
	from := c.pages.checkpoints[name]
	var action *pb.Action
	if catalog.Get[bool](c.args, "layout") {
		action = &pb.Action{Kind: &pb.Action_CompareLayout{CompareLayout: &pb.CompareLayout{Snapshot: from}}}
	}
	acted, err := c.act(ctx, action)
	if err != nil {
		return Result{}, err
	}
	o := c.options.with(args{"differentialSnapshots": true}, c.started).with(c.ownFilter(), c.started)
	c.pages.glimpse(acted.GetSnapshot(), false)
	return c.show(c.filter(ctx, &diff{from: from, to: acted.GetSnapshot(), options: o, onePage: true}, &pb.FilterRequest{}))
}
