package page

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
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
		ended := &pb.Download{Name: d.name, End: &pb.Download_Cancelled{Cancelled: true}}
		if event.State == "completed" {
			ended = ds.keep(event.ID, d.name, event.Path)
		}
		ds.tell(ended)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.expected.fulfil(expectDownload + event.ID)
	})
}

// keep moves a finished download to the output directory, and says where it is.
func (ds *downloads) keep(id, name, browserPath string) *pb.Download {
	temporary := filepath.Join(ds.group.Browser.ScratchDir(), filepath.Base(id))
	file, err := os.Open(temporary)
	if err != nil {
		return &pb.Download{Name: name, End: &pb.Download_RemotePath{RemotePath: clean(browserPath, longestURL)}}
	}
	defer func() { _, _ = file.Close(), os.Remove(temporary) }()
	path, err := ds.group.settings.Files.Save(name, file)
	if err != nil {
		return &pb.Download{Name: name, End: &pb.Download_Error{Error: clean(err.Error(), longestURL)}}
	}
	return &pb.Download{Name: name, End: &pb.Download_Path{Path: clean(path, longestURL)}}
}

func (ds *downloads) announce() {
	for _, d := range ds.active {
		if !d.announced {
			d.announced = true
			ds.tell(&pb.Download{Name: d.name})
		}
	}
}

func (ds *downloads) tell(d *pb.Download) {
	ds.group.Journal.Tell(&pb.Notice{Kind: &pb.Notice_Download{Download: d}})
}
