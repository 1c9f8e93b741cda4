package session

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/markdown"
	"github.com/pagesift/pagesift/services/browser/secrets"
	"github.com/pagesift/pagesift/services/browser/tab"
)

// scope returns a target, or without one the whole page.
func (c *call) scope(target string) (*dom.Node, error) {
	if target != "" {
		return c.look(target)
	}
	err := c.sync()
	_, root := c.tab.Tree()
	return root, err
}

func (c *call) takeSnapshot(args *pb.Snapshot) error {
	if args.GetDepth() < 0 {
		return fault.Invalid("depth must not be negative")
	}
	n, err := c.scope(args.GetTarget())
	if err != nil || (args.GetTarget() == "" && args.GetDepth() == 0 && !args.GetBoxes()) {
		return err
	}
	tree, _ := c.tab.Tree()
	root := c.tab.Lines()
	if args.GetTarget() != "" {
		root = tree.Scoped(n)
	}
	if args.GetDepth() > 0 {
		root = cutAt(root, int(args.GetDepth()))
	}
	if args.GetBoxes() {
		if root, err = c.withBoxes(root, tree); err != nil {
			return err
		}
	}
	c.snapshot.Root, c.snapshot.Partial = root, true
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

func (c *call) withBoxes(root *axtree.Node, tree *axtree.Tree) (*axtree.Node, error) {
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
	boxes, err := c.tab.Boxes(c.ctx, nodes)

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

func (c *call) read(args *pb.ReadPage) error {
	n, err := c.scope(args.GetTarget())
	if err == nil {
		c.answer(pb.ResultKind_RESULT_KIND_MARKDOWN, markdown.Render(n, c.tab.URL(), c.shared.Masker.Text))
	}
	return err
}

func (c *call) consoleMessages(args *pb.ConsoleMessages) error {
	least, err := oneOf("level", args.GetLevel(), "info", "error", "warning", "debug")
	if err != nil {
		return err
	}
	severity := map[string]int{"debug": 0, "log": 1, "info": 1, "warning": 2, "error": 3}
	c.snapshot.Outcome.ResultKind = pb.ResultKind_RESULT_KIND_CONSOLE
	err = c.sync()
	c.snapshot.Listed = slices.DeleteFunc(c.tab.Console(args.GetAll()), func(event *pb.Event) bool {
		return severity[event.GetConsole().Level] < severity[least]
	})
	return err
}

func (c *call) networkRequests(args *pb.NetworkRequests) error {
	c.snapshot.Outcome.ResultKind = pb.ResultKind_RESULT_KIND_NETWORK
	err, static := c.sync(), 0
	for _, request := range c.tab.Requests(args.GetAll()) {
		if request.Static() && !request.Failed() && !args.GetStatic() {
			static++
		} else {
			c.snapshot.Listed = append(c.snapshot.Listed, request.Event())
		}
	}
	if static > 0 {
		c.note("%d static resources are left out; static: true lists them.", static)
	}
	return err
}

func (c *call) networkRequest(args *pb.NetworkRequestDetails) error {
	parts := []string{"request-headers", "request-body", "response-headers", "response-body"}
	only, err := oneOf("part", args.GetPart(), append([]string{""}, parts...)...)
	if err != nil {
		return err
	}
	requests := c.tab.Requests(true)
	i := slices.IndexFunc(requests, func(request tab.Request) bool { return request.Index == args.GetIndex() })
	if i < 0 {
		return fault.Invalid("this tab has no request %d; browser_network_requests lists them", args.GetIndex())
	}
	if err := c.sync(); err != nil {
		return err
	}
	request := &requests[i]
	if only != "" {
		text, err := c.partOf(request, only)
		c.answer(pb.ResultKind_RESULT_KIND_VALUE, text)
		return err
	}
	sections := []string{fmt.Sprintf("%s %s %d %s", request.Method, snapshot.Message(c.Mask(request.URL)), request.Status, request.Error)}
	for _, part := range parts {
		text, err := c.partOf(request, part)
		if err != nil {
			text = "(" + err.Error() + ")"
		}
		if text != "" {
			sections = append(sections, part+":\n"+text)
		}
	}
	c.answer(pb.ResultKind_RESULT_KIND_VALUE, strings.Join(sections, "\n\n"))
	return nil
}

func (c *call) partOf(request *tab.Request, part string) (string, error) {
	var body []byte
	var err error
	switch {
	case part == "request-headers":
		return headerLines(request.RequestHeaders), nil
	case part == "response-headers":
		return headerLines(request.ResponseHeaders), nil
	case part == "request-body" && request.HasBody:
		body, err = request.Body(c.ctx)
	case part == "response-body" && request.Status != 0:
		body, err = request.ResponseBody(c.ctx)
	}
	if !utf8.Valid(body) {
		return fmt.Sprintf("(%d bytes that are not text)", len(body)), err
	}
	return string(body), err
}

func headerLines(headers map[string]string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		lines = append(lines, name+": "+secrets.Header(name, headers[name]))
	}
	return strings.Join(lines, "\n")
}
