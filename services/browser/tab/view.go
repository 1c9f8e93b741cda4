package tab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/devtools"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/history"
)

// objectGroup holds the page objects that one call needs.
const objectGroup = "pagesift"

// A view is the sensor of one document and the mirror that it feeds.
type view struct {
	frame            *frame
	parent           *frame
	session          *devtools.Session
	world, pageWorld int64
	url, loader      string
	documents        int

	doc     *dom.Document // nil until the first patch
	focus   int
	patches []*devtools.Call // asked for and not yet applied, oldest first
	late    bool             // it did not answer in time, and is not waited for until it has
	owner   *dom.Node        // its frame element
	ownerID proto.DOMBackendNodeID
	search  *devtools.Call // for closed shadow roots in its source
}

// views returns a view for each frame that has a sensor, the main frame's first.
func (t *Tab) views() []*view {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	var views []*view
	for _, f := range t.frames {
		if v := f.view; v == nil || v.session != f.session || v.world != f.world || v.documents != f.documents {
			if v != nil && v.owner != nil {
				v.owner.Embed(nil)
			}
			f.view = &view{frame: f, session: f.session, world: f.world, documents: f.documents}
		}
		f.view.parent, f.view.pageWorld, f.view.url, f.view.loader = f.parent, f.pageWorld, f.url, f.loader
		if f.world != 0 {
			views = append(views, f.view)
			if f == t.main {
				views[0], views[len(views)-1] = f.view, views[0]
			}
		}
	}
	return views
}

func (t *Tab) viewOf(n *dom.Node) (*view, error) {
	for _, v := range t.views() {
		if v.doc == n.Doc {
			return v, nil
		}
	}
	return nil, ErrBehind
}

// call runs one of the sensor's methods. Its arguments are written as JSON, so page and user text stays text.
func (v *view) call(method string, args ...any) *devtools.Call {
	return v.evaluate(method, args, true)
}

func (v *view) evaluate(method string, args []any, byValue bool) *devtools.Call {
	list, _ := json.Marshal(append([]any{}, args...)) // only plain, finite values are passed
	request := proto.RuntimeEvaluate{
		Expression: fmt.Sprintf("sensor.%s(...%s)", method, list), ContextID: proto.RuntimeExecutionContextID(v.world),
		ReturnByValue: byValue, AwaitPromise: true, Silent: true,
	}
	if !byValue {
		request.ObjectGroup = objectGroup
	}
	return v.session.Start(request)
}

// ask returns the value of a call to the sensor. A document that has gone is only a view that is behind.
func (t *Tab) ask(ctx context.Context, call *devtools.Call) (gjson.Result, error) {
	reply, err := t.wait(ctx, call, settleLimit)
	if isGone(err) {
		return reply, ErrBehind
	}
	if err != nil {
		return reply, err
	}
	return valueOf(reply)
}

func isGone(err error) bool {
	var refusal *devtools.Refusal
	return errors.As(err, &refusal) || errors.Is(err, devtools.ErrDetached)
}

func valueOf(reply gjson.Result) (gjson.Result, error) {
	var result, details gjson.Result
	reply.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "result":
			result = value
		case "exceptionDetails":
			details = value
		}
		return true
	})
	if details.Exists() {
		return details, fmt.Errorf("the page's sensor failed: %s", details.Get("exception.description").Str)
	}
	if id := result.Get("objectId"); id.Exists() {
		return id, nil
	}
	return result.Get("value"), nil
}

// absorb applies the patches that have come, and returns the facts that came with the last.
func (t *Tab) absorb(ctx context.Context, v *view) (facts gjson.Result, err error) {
	for len(v.patches) > 0 && v.patches[0].Finished() {
		reply, err := v.patches[0].Wait(ctx)
		v.patches = v.patches[1:]
		if isGone(err) {
			continue
		}
		if err == nil {
			reply, err = valueOf(reply)
		}
		if err != nil {
			return facts, err
		}
		if head, patch, ok := strings.Cut(reply.Str, "\n"); ok {
			facts = gjson.Parse(head)
			if err := t.apply(v, facts, patch); err != nil {
				return facts, err
			}
		}
	}
	v.late = v.late && len(v.patches) > 0
	return facts, nil
}

func (t *Tab) apply(v *view, facts gjson.Result, patch string) error {
	if facts.Get("first").Bool() {
		if v.owner != nil {
			v.owner.Embed(nil)
		}
		v.doc, v.owner = dom.NewDocument(), nil
		if v.frame == t.main {
			t.doc, t.tree, t.document = v.doc, axtree.New(t.group.Refs), t.group.Journal.nextDocument()
		}
	}
	passwords, err := v.doc.Apply(patch)
	for _, field := range passwords {
		t.group.Masker.AddPassword(field.Value)
		t.group.Masker.AddPassword(field.Attr("value"))
	}
	v.focus = int(facts.Get("focus").Int())
	if v.frame == t.main {
		t.title = clean(facts.Get("title").Str, longestURL)
	}
	for _, seen := range facts.Get("transients").Array() {
		element := &pb.Element{Role: roleName(seen.Get("role").Str), Tag: clean(seen.Get("tag").Str, 50), Text: clean(seen.Get("text").Str, longestMessage)}
		entry := history.Entry{Event: &pb.Event{Kind: &pb.Event_Transient{Transient: element}}, SeenIn: seen.Get("stamp").Uint()}
		t.group.Journal.add(entry, len(element.Text), true)
	}
	return err
}

// roleName keeps a role attribute, which the page wrote, from putting anything else at the start of a line.
func roleName(role string) string {
	if role == "alert" || role == "alertdialog" || role == "dialog" {
		return strings.Clone(role)
	}
	return "status"
}

// complete gives a sensor what it cannot get by itself, and reports whether it has to be asked again.
func (t *Tab) complete(ctx context.Context, v *view, facts gjson.Result) (again bool) {
	for _, sheet := range facts.Get("sheets").Array() {
		var text *string
		if reply, err := t.wait(ctx, v.session.Start(proto.NetworkGetResponseBody{RequestID: t.sheetRequest(v, sheet.Str)}), answerGrace); err == nil {
			text = new(string(bodyOf(reply, "body")))
		}
		v.call("supplySheet", sheet.Str, text)
		again = true
	}
	if facts.Get("declarative").Bool() || t.declaresShadowRoots(ctx, v) {
		t.revealShadowRoots(ctx, v)
		again = true
	}
	return again
}

// searchSource asks whether the document's markup has closed shadow roots, which the parser attaches unseen by the
// hooks. The Page domain's own search would fetch every resource again.
func (v *view) searchSource() {
	if v.doc == nil && v.search == nil {
		v.search = v.session.Start(proto.NetworkSearchInResponseBody{
			RequestID: proto.NetworkRequestID(v.loader), Query: `shadowrootmode\s*=\s*.?closed`, IsRegex: true,
		})
	}
}

// declaresShadowRoots reports the search's answer, once. Markup that the network did not bring may have any.
func (t *Tab) declaresShadowRoots(ctx context.Context, v *view) bool {
	if v.search == nil || v.doc == nil {
		return false
	}
	reply, err := t.wait(ctx, v.search, answerGrace)
	v.search = nil
	return reply.Get("result.0").Exists() || (isGone(err) && v.url != "" && v.url != blankURL)
}

func (t *Tab) revealShadowRoots(ctx context.Context, v *view) {
	document, err := t.ask(ctx, v.evaluate("document", nil, false))
	if err != nil {
		return
	}
	tree, _ := t.wait(ctx, v.session.Start(proto.DOMDescribeNode{ObjectID: proto.RuntimeRemoteObjectID(document.Str), Depth: new(-1), Pierce: true}), settleLimit)
	var root proto.DOMDescribeNodeResult
	if json.Unmarshal([]byte(tree.Raw), &root) != nil || root.Node == nil {
		return
	}
	var visit func(*proto.DOMNode)
	visit = func(node *proto.DOMNode) {
		if node.ShadowRootType == proto.DOMShadowRootTypeClosed {
			_, _ = t.handOver(ctx, v, node.BackendNodeID, "addShadowRoot") // a root that has gone needs no sensor
		}
		for _, child := range append(node.Children, node.ShadowRoots...) {
			visit(child)
		}
	}
	visit(root.Node)
}

// handOver calls one of the sensor's methods with a node that CDP found.
func (t *Tab) handOver(ctx context.Context, v *view, node proto.DOMBackendNodeID, method string) (gjson.Result, error) {
	resolve := proto.DOMResolveNode{BackendNodeID: node, ExecutionContextID: proto.RuntimeExecutionContextID(v.world), ObjectGroup: objectGroup}
	reply, err := t.wait(ctx, v.session.Start(resolve), answerGrace)
	if err != nil {
		return reply, err
	}
	defer v.session.Send(proto.RuntimeReleaseObjectGroup{ObjectGroup: objectGroup})
	return t.ask(ctx, v.session.Start(proto.RuntimeCallFunctionOn{
		ObjectID:            proto.RuntimeRemoteObjectID(reply.Get("object.objectId").Str),
		FunctionDeclaration: "function () { return sensor." + method + "(this); }", ReturnByValue: true,
	}))
}

// embed puts each frame's mirror inside its frame element.
func (t *Tab) embed(ctx context.Context, views []*view) {
	for _, v := range views {
		if v.parent == nil || v.doc == nil || (v.owner != nil && v.owner.Live()) {
			continue
		}
		outer := v.parent.view
		if outer == nil || outer.doc == nil || outer.late {
			continue
		}
		if v.ownerID == 0 {
			reply, _ := t.wait(ctx, outer.session.Start(proto.DOMGetFrameOwner{FrameID: proto.PageFrameID(v.frame.id)}), answerGrace)
			v.ownerID = proto.DOMBackendNodeID(reply.Get("backendNodeId").Int())
		}
		if id, err := t.handOver(ctx, outer, v.ownerID, "idOf"); err == nil {
			if v.owner = outer.doc.Node(int(id.Int())); v.owner != nil {
				v.owner.Embed(v.doc)
			}
		}
	}
}

// Tree returns the accessibility tree and the mirror as of the last Settle or Sync.
func (t *Tab) Tree() (*axtree.Tree, *dom.Node) {
	t.build()
	return t.tree, t.doc.Root
}

// Lines returns the snapshot as of the last Settle or Sync.
func (t *Tab) Lines() *axtree.Node {
	t.build()
	return t.root
}

func (t *Tab) build() {
	if t.doc == nil {
		t.doc, t.tree, t.document = dom.NewDocument(), axtree.New(t.group.Refs), t.group.Journal.nextDocument()
	}
	if t.root == nil || t.doc.Root.Dirty {
		t.root = t.tree.Update(t.doc.Root)
	}
}

// Page describes the tab as of the last Settle or Sync, and puts what is under way in the journal.
func (t *Tab) Page() *pb.Page {
	views := t.views()
	// A dialog can stop a new document before its sensor has reported.
	if t.main.view.doc == nil && t.doc != nil && len(t.doc.Root.Children) > 0 {
		t.doc, t.title = nil, ""
	}
	t.build()
	page := &pb.Page{Document: t.document, Title: t.title}
	for doc := t.doc; doc != nil; {
		var focused *dom.Node
		for _, v := range views {
			if v.doc == doc {
				focused = doc.Node(v.focus)
			}
		}
		if doc = nil; focused != nil {
			page.Focus = t.tree.RefOf(focused)
			if len(focused.Children) == 1 && focused.Children[0].Doc != focused.Doc {
				doc = focused.Children[0].Doc
			}
		}
	}
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	page.Url, page.Status, page.Blockers = clean(t.url, longestURL), t.status, t.blockers()
	t.reportAnswered()
	t.group.announceDownloads()
	return page
}

// AwaitMutation returns once any frame has mutated, or after the limit.
func (t *Tab) AwaitMutation(ctx context.Context, limit time.Duration) error {
	deadline := time.Now().Add(limit)
	waiting, cancel := context.WithCancel(ctx)
	defer cancel()
	for _, v := range t.views() {
		if !v.late && t.Blocked() == nil {
			call := v.call("nextMutation", limit.Milliseconds())
			go func() {
				_, _ = call.Wait(waiting) // a document that has gone has changed too
				cancel()
			}()
		}
	}
	if err := t.group.await(ctx, deadline, waiting.Done(), func() bool { return t.closed }); !errors.Is(err, errTimeUp) {
		return errors.Join(err, context.Cause(ctx))
	}
	return nil
}
