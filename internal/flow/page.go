package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/origin"
	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/internal/target"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// A page is a snapshot without its markup: only the lines that show something.
type page struct {
	// items are in page order, after the root.
	items    []*item
	root     *item
	nodes    tree
	refs     map[string]bool
	document uint64
	// site and path are the address without its query and fragment.
	site, path string
	snapshot   uint64
}

// An item is a line of a page.
type item struct {
	// Line has wildcards for what another run will not repeat, and actual has none.
	Line
	actual Line
	// shown and steady are the forms of actual and Line.
	shown, steady form
	parent        *item
	children      []*item
	// index is its place among the page's items, and node among the snapshot's nodes. Each may be -1.
	index, node int
	ref         string
	// live lines are announcements, which go when the page likes.
	control, live, inMain bool
}

var liveRoles = []string{"alert", "status", "log"}

// A reader makes pages of snapshots.
type reader struct {
	base string
	steadier
}

func (r *reader) page(frame *pb.SnapshotFrame) *page {
	header := frame.GetHeader().GetAfter()
	p := &page{root: &item{}, nodes: newTree(frame.GetAfter()), refs: make(map[string]bool, len(frame.GetAfter())), document: header.GetDocument(), snapshot: frame.GetHeader().GetRange().GetTo()}
	p.site, p.path = origin.Of(header.GetUrl()), r.path(header.GetUrl())
	_, r.host, _ = strings.Cut(p.site, "://")
	p.add(r.item(Line{Role: RoleURL, Text: r.relative(header.GetUrl())}), p.root)
	p.add(r.item(Line{Role: RoleTitle, Text: header.GetTitle()}), p.root)
	p.add(r.item(promptOf(header)), p.root)

	type setting struct {
		parent               *item
		live, inMain, unseen bool
	}
	settings := make([]setting, len(p.nodes))
	for i, n := range p.nodes {
		s := setting{parent: p.root}
		p.refs[n.GetRef()] = true
		if n.parent >= 0 {
			s = settings[n.parent]
		}
		s.live, s.inMain = s.live || slices.Contains(liveRoles, n.GetRole()), s.inMain || n.GetRole() == "main"
		if s.unseen = s.unseen || isUnseen(n.Element); !s.unseen {
			if it := r.element(n.Element); it != nil {
				it.node, it.live, it.inMain = i, s.live, s.inMain
				p.add(it, s.parent)
				s.parent = it
			}
		}
		settings[i] = s
	}
	return p
}

func (p *page) add(it, parent *item) {
	if it != nil {
		it.parent, it.index = parent, len(p.items)
		p.items, parent.children = append(p.items, it), append(parent.children, it)
	}
}

// promptOf returns the line of the browser's own dialog, if one is open.
func promptOf(header *pb.Page) Line {
	for _, notice := range header.GetBlocking() {
		if dialog := notice.GetDialog(); dialog != nil {
			return Line{Role: RolePrompt, Name: dialog.GetType(), Text: dialog.GetMessage()}
		}
	}
	return Line{}
}

// lineOf returns the line of a download that has been saved, or of a new tab.
func (r *reader) lineOf(notice *pb.Notice) Line {
	switch download := notice.GetDownload(); {
	case download.GetPath()+download.GetRemotePath() != "":
		return Line{Role: RoleDownload, Text: download.GetName()}
	case notice.GetTabOpened() != nil:
		return Line{Role: RolePopup, Text: r.relative(notice.GetTabOpened().GetUrl())}
	}
	return Line{}
}

func isUnseen(e *pb.Element) bool { return stateIn(e, snapshot.Unseen) != nil }

func stateIn(e *pb.Element, name string) *pb.Attribute {
	if at := slices.IndexFunc(e.GetStates(), func(state *pb.Attribute) bool { return state.GetName() == name }); at >= 0 {
		return e.GetStates()[at]
	}
	return nil
}

// element returns nil for a line that only holds others.
func (r *reader) element(e *pb.Element) *item {
	line := Line{Role: e.GetRole(), Name: e.GetName(), Text: snapshot.Content(e)}
	for _, state := range e.GetStates() {
		if kept, ok := stateOf(state.GetName(), state.GetValue()); ok {
			line.States = append(line.States, kept)
		}
	}
	sortStates(line.States)
	if line.Role == "paragraph" || line.Role == "generic" && line.Name == "" {
		line.Role = target.TextRole
	}
	isBare := e.GetActionable() && line.Role != target.TextRole || line.Role == "dialog" || line.Role == "alertdialog"
	it := r.anyItem(line)
	if !isBare && it.isEmpty() {
		return nil
	}
	it.ref, it.control = e.GetRef(), e.GetActionable()
	return it
}

// item returns nil for a line that says nothing.
func (r *reader) item(line Line) *item {
	if it := r.anyItem(line); !it.isEmpty() {
		return it
	}
	return nil
}

func (r *reader) anyItem(line Line) *item {
	line.Name, line.Text = unmasked(strings.ReplaceAll(line.Name, Wild, "\uFFFD")), unmasked(strings.ReplaceAll(line.Text, Wild, "\uFFFD"))
	it := &item{Line: line, actual: line, shown: line.form(), index: -1, node: -1}
	it.Name, it.Text = r.steady(line.Name), r.steady(line.Text)
	if it.steady = it.shown; it.Name != line.Name || it.Text != line.Text {
		it.steady = it.form()
	}
	return it
}

// isEmpty is true of a clock too.
func (it *item) isEmpty() bool {
	said := it.steady.name + it.steady.text
	return it.States == nil && (said == "" || strings.Contains(said, Wild) && !hasWords(said))
}

// outline is the item without its numbers, states and value: what stays the same when it changes.
func (it *item) outline() form {
	switch {
	case it.Role == RoleURL || it.Role == RoleTitle || it.Name == "" && it.control && it.steady.kind != target.TextRole:
		return form{kind: it.Role}
	case it.Name != "":
		return form{kind: it.Role, name: squeeze(withoutNumbers(it.Name))}
	}
	return form{kind: it.steady.kind, text: squeeze(withoutNumbers(it.Text))}
}

// isProgress reports whether a line says that work is under way, so that it is seen only if that is slow.
func (it *item) isProgress() bool {
	const longest = 40
	words := it.words()
	return it.Role == "progressbar" || !it.control && len(words) <= longest && (strings.HasSuffix(words, "…") || strings.HasSuffix(words, "..."))
}

// relative writes an address without the base.
func (r *reader) relative(address string) string {
	for _, prefix := range []string{r.base, origin.Of(r.base)} {
		if rest, ok := strings.CutPrefix(address, prefix); ok && prefix != "" && (rest == "" || strings.ContainsAny(rest[:1], "/?#")) {
			return "/" + strings.TrimPrefix(rest, "/")
		}
	}
	return address
}

func (r *reader) path(address string) string {
	address = r.relative(address)
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	return cmp.Or(strings.TrimPrefix(address, origin.Of(address)), "/")
}

// A happening is a request or an error.
type happening struct {
	Mark
	*item
	// incidental is one that no step waits for, so that it may fall into any.
	incidental bool
	// routine is a script's request that went well.
	routine bool
}

// events sorts what happened into requests and errors, and lines that came and went.
func (r *reader) events(events []*pb.Event) (happened []happening, passed []*item) {
	for _, event := range events {
		var it *item
		switch {
		case event.GetConsole().GetLevel() == "error":
			message, _, _ := strings.Cut(strings.TrimSpace(event.GetConsole().GetMessage()), "\n")
			happened = append(happened, happening{Mark: Error, item: r.anyItem(Line{Text: cmp.Or(message, "(empty)")})})
		case event.GetNetwork() != nil:
			happened = append(happened, r.request(event.GetNetwork())...)
		case event.GetTransient() != nil:
			it = r.element(event.GetTransient())
		default:
			it = r.item(r.lineOf(event.GetTyped()))
		}
		if it != nil {
			it.live, passed = true, append(passed, it)
		}
	}
	return happened, passed
}

// request leaves out what depends on timing and caches: a request that is under way or was given up, and the icon.
func (r *reader) request(request *pb.NetworkRequest) []happening {
	path, status := r.path(request.GetUrl()), fmt.Sprint(request.GetStatus())
	switch {
	case origin.Of(request.GetUrl()) == "" || path == "/favicon.ico":
		return nil
	case request.GetStatus() == 0 && (!request.GetFailed() || strings.Contains(request.GetDetail(), "ABORTED")):
		return nil
	case request.GetStatus() == 0:
		status = "failed"
	case request.GetStatus() == 304:
		status = "200"
	}
	kind := request.GetResourceType()
	return []happening{{
		Mark: Request, item: r.anyItem(Line{Text: request.GetMethod() + " " + strings.ReplaceAll(path, " ", "%20") + " " + status}),
		incidental: !slices.Contains([]string{"document", "fetch", "xhr", "script", "stylesheet"}, kind),
		routine:    kind != "document" && !request.GetFailed(),
	}}
}
