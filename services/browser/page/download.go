package page

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cdp"
)

// downloadWait is how long a reply waits for a download that has begun, so that a small one is told of once.
const downloadWait = time.Second

type download struct {
	name      string
	announced bool
}

// keepsOwn is true where a person's own downloads share the setting, and must stay where they would go.
func (ds *downloads) keepsOwn(browserContext string) bool {
	return ds.group.Browser.Borrowed && browserContext == ""
}

func (ds *downloads) allow(browserContext string) {
	request := cdp.BrowserSetDownloadBehavior{
		Behavior: cdp.BrowserSetDownloadBehaviorBehaviorDefault, EventsEnabled: true,
		BrowserContextID: cdp.BrowserBrowserContextID(browserContext),
	}
	if !ds.keepsOwn(browserContext) {
		request.Behavior, request.DownloadPath = cdp.BrowserSetDownloadBehaviorBehaviorAllowAndName, ds.group.Browser.ScratchDir()
	}
	ds.group.Browser.Root.Send(request)
}

// downloads follows the files that a group's tabs save, under the group's mu.
type downloads struct {
	group  *Group
	active map[string]*download
	begun  int // since the action began
	saving sync.WaitGroup
}

// Download implements engine.Owner.
func (g *Group) Download(event cdp.Event) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch event := event.(type) {
	case *cdp.DownloadBegan:
		g.downloads.began(event)
	case *cdp.DownloadProgressed:
		g.downloads.progressed(event)
	}
}

func (ds *downloads) began(event *cdp.DownloadBegan) {
	g := ds.group
	t := g.tabOf(event.FrameID)
	if t == nil {
		return
	}
	ds.active[event.ID] = &download{name: clean(event.Name, 255)}
	ds.begun++
	g.expected.add(expectDownload+event.ID, "a download", downloadWait)
	g.expected.fulfil(expectDownload)
	if !t.announced && t.navigations == 0 { // a tab that was opened only to start it
		g.Browser.Root.Send(cdp.TargetCloseTarget{TargetID: cdp.TargetTargetID(t.id)})
	}
}

func (ds *downloads) progressed(event *cdp.DownloadProgressed) {
	g := ds.group
	d := ds.active[event.ID]
	if d == nil || event.State == "inProgress" || g.closed {
		return
	}
	delete(ds.active, event.ID)
	ds.saving.Go(func() {
		notice := fmt.Sprintf("The download of %s was cancelled.", snapshot.Quote(d.name))
		if event.State == "completed" {
			notice = ds.keep(event.ID, d.name, event.Path)
		}
		g.Journal.Notice(notice)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.expected.fulfil(expectDownload + event.ID)
	})
}

// keep moves a finished download to the output directory, and says where it is.
func (ds *downloads) keep(id, name, browserPath string) string {
	temporary := filepath.Join(ds.group.Browser.ScratchDir(), filepath.Base(id))
	file, err := os.Open(temporary)
	if err != nil {
		return fmt.Sprintf("Downloaded %s to %s on the browser's machine", snapshot.Quote(name), snapshot.Message(browserPath))
	}
	defer func() { _, _ = file.Close(), os.Remove(temporary) }()
	path, err := ds.group.settings.Files.Save(name, file)
	if err != nil {
		return fmt.Sprintf("The download of %s could not be saved: %v.", snapshot.Quote(name), err)
	}
	return "Downloaded " + snapshot.Message(path)
}

func (ds *downloads) announce() {
	for _, d := range ds.active {
		if !d.announced {
			d.announced = true
			ds.group.Journal.Notice(fmt.Sprintf("Downloading %s; a later reply says where it was saved.", snapshot.Quote(d.name)))
		}
	}
}
