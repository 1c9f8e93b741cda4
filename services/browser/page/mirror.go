package page

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/history"
)

// Mirror is a tab's DOM and accessibility tree as of the last Do or Sync. Only the session's goroutine touches it.
type Mirror struct {
	tab      *Tab
	doc      *dom.Document
	tree     *axtree.Tree
	root     *axtree.Node
	document uint64
	title    string
}

// views returns a view for each frame that has a sensor, the main frame's first.
func (m *Mirror) views() []*view {
	t := m.tab
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	var views []*view
	for _, f := range t.frames.byID {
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

func (m *Mirror) viewOf(n *dom.Node) (*view, error) {
	for _, v := range m.views() {
		if v.doc == n.Doc {
			return v, nil
		}
	}
	return nil, ErrBehind
}

// absorb applies the patches that have come, and returns the facts that came with the last.
func (m *Mirror) absorb(ctx context.Context, v *view) (facts gjson.Result, err error) {
	for len(v.patches) > 0 && v.patches[0].Finished() {
		reply, err := valueOf(v.patches[0].Wait(ctx))
		v.patches = v.patches[1:]
		if isGone(err) {
			continue
		}
		if err != nil {
			return facts, err
		}
		if head, patch, ok := strings.Cut(reply.Str, "\n"); ok {
			facts = gjson.Parse(head)
			if err := m.apply(v, facts, patch); err != nil {
				return facts, err
			}
		}
	}
	v.late = v.late && len(v.patches) > 0
	return facts, nil
}

func (m *Mirror) apply(v *view, facts gjson.Result, patch string) error {
	t := m.tab
	first, early := facts.Get("first").Bool(), &headStart{}
	if first {
		if early = t.takeHeadStart(v, facts.Get("parts").Int()); early == nil {
			return nil
		}
		if v.owner != nil {
			v.owner.Embed(nil)
		}
		v.doc, v.owner = early.doc, nil
		if v.frame == t.main {
			m.begin(v.doc)
		}
	}
	passwords, err := v.doc.Apply(patch)
	m.notePasswords(v.doc, append(early.passwords, passwords...), first)
	t.group.Masker.AddHeader("Cookie", facts.Get("cookies").Str)
	noteRefused(t, facts.Get("refused"))
	v.focus = int(facts.Get("focus").Int())
	t.group.noteCopied(facts.Get("copied"))
	t.group.FormUnsent = t.group.FormUnsent || facts.Get("unsent").Bool()
	if v.frame == t.main {
		m.title = clean(facts.Get("title").Str, longestURL)
	}
	for _, seen := range facts.Get("transients").Array() {
		element := &pb.Element{Role: roleName(seen.Get("role").Str), Tag: clean(seen.Get("tag").Str, 50), Text: clean(seen.Get("text").Str, longestMessage)}
		entry := history.Entry{Event: &pb.Event{Kind: &pb.Event_Transient{Transient: element}}, SeenIn: seen.Get("stamp").Uint()}
		t.group.Journal.Add(entry, len(element.Text), true)
	}
	return cmp.Or(early.err, err)
}

// roleName keeps a role attribute, which the page wrote, from putting anything else at the start of a line.
func roleName(role string) string {
	if role == "alert" || role == "alertdialog" || role == "dialog" {
		return strings.Clone(role)
	}
	return "status"
}

// complete gives a sensor what it cannot get by itself, and reports whether it has to be asked again.
func (m *Mirror) complete(ctx context.Context, v *view, facts gjson.Result) (again bool) {
	for _, sheet := range facts.Get("sheets").Array() {
		var text *string
		call := v.session.Start(cdp.NetworkGetResponseBody{RequestID: m.tab.Network.sheetRequest(v, sheet.Str)})
		if body, err := cdp.As[cdp.Body](m.tab.wait(ctx, call, answerGrace)); err == nil {
			text = new(string(body.Bytes()))
		}
		v.call("supplySheet", sheet.Str, text)
		again = true
	}
	if facts.Get("declarative").Bool() || m.declaresShadowRoots(ctx, v) {
		m.revealShadowRoots(ctx, v)
		again = true
	}
	return again
}

// handOver calls one of the sensor's methods with a node that CDP found.
func (m *Mirror) handOver(ctx context.Context, v *view, node cdp.DOMBackendNodeID, method string) (gjson.Result, error) {
	resolve := cdp.DOMResolveNode{BackendNodeID: node, ExecutionContextID: cdp.RuntimeExecutionContextID(v.world), ObjectGroup: objectGroup}
	resolved, err := cdp.As[cdp.Resolved](m.tab.wait(ctx, v.session.Start(resolve), answerGrace))
	if err != nil {
		return gjson.Result{}, err
	}
	defer v.session.Send(cdp.RuntimeReleaseObjectGroup{ObjectGroup: objectGroup})
	return m.tab.ask(ctx, v.session.Start(cdp.RuntimeCallFunctionOn{
		ObjectID:            resolved.Object.ID,
		FunctionDeclaration: "function () { return sensor." + method + "(this); }", ReturnByValue: true,
	}))
}

// findParent is for a frame that has come back from the back/forward cache, of which no event tells.
func (m *Mirror) findParent(ctx context.Context, v *view) {
	tree, _ := cdp.As[cdp.FrameTree](m.tab.wait(ctx, v.session.Start(cdp.Raw{Method: "Page.getFrameTree"}), answerGrace))
	m.tab.group.mu.Lock()
	defer m.tab.group.mu.Unlock()
	if about := tree.Root.Find(v.frame.id); about != nil {
		v.frame.parent, v.frame.url, v.frame.loader = m.tab.frames.byID[about.Parent], about.URL, about.Loader
		v.parent = v.frame.parent
	}
}

// embed puts each frame's mirror inside its frame element.
func (m *Mirror) embed(ctx context.Context, views []*view) {
	for _, v := range views {
		if v.parent == nil && v.frame != m.tab.main && v.doc != nil {
			m.findParent(ctx, v)
		}
		if v.parent == nil || v.doc == nil || (v.owner != nil && v.owner.Live()) {
			continue
		}
		outer := v.parent.view
		if outer == nil || outer.doc == nil || outer.late {
			continue
		}
		if v.ownerID == 0 {
			call := outer.session.Start(cdp.DOMGetFrameOwner{FrameID: cdp.PageFrameID(v.frame.id)})
			reply, _ := cdp.As[cdp.DOMGetFrameOwnerResult](m.tab.wait(ctx, call, answerGrace))
			v.ownerID = reply.BackendNodeID
		}
		if id, err := m.handOver(ctx, outer, v.ownerID, "idOf"); err == nil {
			if v.owner = outer.doc.Node(int(id.Int())); v.owner != nil {
				v.owner.Embed(v.doc)
			}
		}
	}
}

// Tree returns the accessibility tree and the mirror.
func (m *Mirror) Tree() (*axtree.Tree, *dom.Node) {
	m.build()
	return m.tree, m.doc.Root
}

// Lines returns the snapshot.
func (m *Mirror) Lines() *axtree.Node {
	m.build()
	return m.root
}

// begin turns to the tab's next document.
func (m *Mirror) begin(doc *dom.Document) {
	if m.tree == nil {
		m.tree = axtree.New(m.tab.group.Refs)
	}
	m.doc, m.tree, m.document = doc, m.tree.Next(), m.tab.group.Journal.NextDocument()
}

func (m *Mirror) build() {
	if m.doc == nil {
		m.begin(dom.NewDocument())
	}
	if m.root == nil || m.doc.Root.Dirty {
		m.root = m.tree.Update(m.doc.Root)
	}
}

// AwaitMutation returns once any frame has mutated, or after the limit.
func (m *Mirror) AwaitMutation(ctx context.Context, limit time.Duration) error {
	deadline := time.Now().Add(limit)
	waiting, cancel := context.WithCancel(ctx)
	var waiters sync.WaitGroup
	defer waiters.Wait()
	defer cancel()
	for _, v := range m.views() {
		if !v.late && m.tab.Dialogs.Blocked() == nil {
			call := v.call("nextMutation", limit.Milliseconds())
			waiters.Go(func() {
				_, _ = call.Wait(waiting) // a document that has gone has changed too
				cancel()
			})
		}
	}
	if err := m.tab.group.await(ctx, deadline, waiting.Done(), func() bool { return m.tab.closed }); !errors.Is(err, errTimeUp) {
		return errors.Join(err, context.Cause(ctx))
	}
	return nil
}
