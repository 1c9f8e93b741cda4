package page

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/words"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/history"
)

// Page describes the tab as of the last Do or Sync, and puts what is under way in the journal.
func (t *Tab) Page() *pb.Page {
	views := t.Mirror.views()
	// A dialog can stop a new document before its sensor has reported.
	if t.main.view.doc == nil && t.Mirror.doc != nil && len(t.Mirror.doc.Root.Children) > 0 {
		t.Mirror.doc, t.Mirror.title = nil, ""
	}
	t.Mirror.build()
	page := &pb.Page{Document: t.Mirror.document, Title: t.Mirror.title}
	for doc := t.Mirror.doc; doc != nil; {
		var focused *dom.Node
		for _, v := range views {
			if v.doc == doc {
				focused = doc.Node(v.focus)
			}
		}
		if doc = nil; focused != nil {
			page.Focus = t.Mirror.tree.RefOf(focused)
			if len(focused.Children) == 1 && focused.Children[0].Doc != focused.Doc {
				doc = focused.Children[0].Doc
			}
		}
	}
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	page.Url, page.Status, page.Blocking = clean(t.url, longestURL), t.status, t.blockers()
	for _, blocker := range page.Blocking {
		page.Blockers = append(page.Blockers, words.MCP.Notice(blocker))
	}
	t.Network.reportAnswered()
	t.group.downloads.announce()
	return page
}

func (t *Tab) blockers() (blockers []*pb.Notice) {
	blockers = t.Dialogs.notices()
	if t.chooser != nil {
		blockers = append(blockers, &pb.Notice{Kind: &pb.Notice_FileChooser{FileChooser: true}})
	}
	if t.loadError != "" {
		blockers = append(blockers, &pb.Notice{Kind: &pb.Notice_LoadError{LoadError: t.loadError}})
	}
	return blockers
}

// URL returns the address of the tab's document.
func (t *Tab) URL() string {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	return t.url
}

// Closed reports whether the tab has closed or crashed.
func (t *Tab) Closed() bool {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	return t.closed
}

// Arriving reports whether a new document is on its way, so that what is done now would be lost with the old one.
func (t *Tab) Arriving() bool {
	t.group.mu.Lock()
	defer t.group.mu.Unlock()
	return t.navigating
}

func (t *Tab) interrupted() bool { return t.Dialogs.holder() != nil || t.closed || t.navigating }

// DiffersFrom reports whether anything but the focus has changed or happened since a snapshot, which may be nil.
func (t *Tab) DiffersFrom(ctx context.Context, last *history.Snapshot) bool {
	t.group.AnnounceTabs(ctx)
	page := t.Page()
	if last == nil {
		return true
	}
	page.Focus = last.Page.Focus
	return t.Mirror.Lines() != last.Root || !t.group.Journal.Empty() || !proto.Equal(page, last.Page)
}
