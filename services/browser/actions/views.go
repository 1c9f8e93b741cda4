package actions

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/markdown"
)

// scope returns a target, or without one the whole page.
func scope(c *Call, target string) (*dom.Node, error) {
	if target != "" {
		return c.look(target)
	}
	err := c.sync()
	_, root := c.tab.Mirror.Tree()
	return root, err
}

func takeSnapshot(c *Call, args *pb.Snapshot) error {
	if args.GetDepth() < 0 {
		return fault.Invalid("depth must not be negative")
	}
	n, err := scope(c, args.GetTarget())
	if err != nil || (args.GetTarget() == "" && args.GetDepth() == 0 && !args.GetBoxes()) {
		return err
	}
	tree, _ := c.tab.Mirror.Tree()
	root := c.tab.Mirror.Lines()
	if args.GetTarget() != "" {
		root = tree.Scoped(n)
	}
	if args.GetDepth() > 0 {
		root = cutAt(root, int(args.GetDepth()))
	}
	if args.GetBoxes() {
		if root, err = withBoxes(c, root, tree); err != nil {
			return err
		}
	}
	c.Snapshot.Root, c.Snapshot.Partial = root, true
	return nil
}

func withState(e *pb.Element, name, value string) *pb.Element {
	e = proto.CloneOf(e)
	e.States = append(e.States, &pb.Attribute{Name: name, Value: value})
	return e
}

// cutAt keeps levels of lines under n, and counts the children that it leaves out.
func cutAt(n *axtree.Node, levels int) *axtree.Node {
	cut := &axtree.Node{Element: n.Element, Bytes: n.Bytes}
	if levels == 0 && len(n.Children) > 0 {
		cut.Element = withState(n.Element, "children", fmt.Sprint(len(n.Children)))
		return cut
	}
	for _, child := range n.Children {
		cut.Children = append(cut.Children, cutAt(child, levels-1))
	}
	return cut
}

func withBoxes(c *Call, root *axtree.Node, tree *axtree.Tree) (*axtree.Node, error) {
	var nodes []*dom.Node
	var gather func(*axtree.Node)
	gather = func(line *axtree.Node) {
		if n := tree.Resolve(line.Element.GetRef()); n != nil {
			nodes = append(nodes, n)
		}
		for _, child := range line.Children {
			gather(child)
		}
	}
	gather(root)
	boxes, err := c.tab.Layout.Boxes(c.ctx, nodes)

	var mark func(*axtree.Node) *axtree.Node
	mark = func(line *axtree.Node) *axtree.Node {
		marked := &axtree.Node{Element: line.Element, Bytes: line.Bytes}
		if box, ok := boxes[tree.Resolve(line.Element.GetRef())]; ok {
			marked.Element = withState(line.Element, "box", fmt.Sprintf("%.0f,%.0f,%.0f,%.0f", box.X, box.Y, box.Width, box.Height))
		}
		for _, child := range line.Children {
			marked.Children = append(marked.Children, mark(child))
		}
		return marked
	}
	return mark(root), err
}

func read(c *Call, args *pb.ReadPage) error {
	n, err := scope(c, args.GetTarget())
	if err != nil {
		return err
	}
	switch pages, err := c.tab.Mirror.PDF(c.ctx, n); {
	case err != nil:
		return err
	case pages != nil:
		c.answer(pb.ResultKind_RESULT_KIND_MARKDOWN, markdown.Pages(pages, c.group.Masker.Text))
	default:
		c.answer(pb.ResultKind_RESULT_KIND_MARKDOWN, markdown.Render(n, c.tab.URL(), c.group.Masker.Text))
	}
	return nil
}
