package page

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
)

// downloadWait is how long a reply waits for a download that has begun, so that a small one is told of once.
const downloadWait = time.Second

// Downloads are refused past these, so that a page cannot fill the disk. The first two start anew with each action.
const (
	mostDownloads     = 200
	mostDownloadBytes = 8 << 30
	largestDownload   = 4 << 30
)

// A Saver stores a finished download under a name that the page suggested, and returns its path.
type Saver func(suggestedName string, content io.Reader) (path string, err error)

type download struct {
	browserContext string
	size           float64
	refusal        string
	name           string
	announced      bool
	ended          bool // it is being saved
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
	begun  int     // since the action began
	bytes  float64 // of those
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
	d := &download{name: clean(event.Name, 255), browserContext: g.contexts[t.contextName]}
	ds.active[event.ID] = d
	if ds.begun++; ds.begun == 1 {
		ds.bytes = 0
	} else if ds.begun > mostDownloads {
		ds.refuse(event.ID, d, fmt.Sprintf("one action may start %d downloads", mostDownloads))
	}
	g.expected.add(expectDownload+event.ID, "a download", downloadWait)
	g.expected.fulfil(expectDownload)
	if !t.announced && t.navigations == 0 { // a tab that was opened only to start it
		g.Browser.Root.Send(cdp.TargetCloseTarget{TargetID: cdp.TargetTargetID(t.id)})
	}
}

func (ds *downloads) progressed(event *cdp.DownloadProgressed) {
	g := ds.group
	d := ds.active[event.ID]
	if d == nil || g.closed {
		return
	}
	size := max(event.Received, event.Total)
	ds.bytes, d.size = ds.bytes+size-d.size, size
	if size > largestDownload {
		ds.refuse(event.ID, d, fmt.Sprintf("it is larger than the limit of %d GB", largestDownload>>30))
	} else if ds.bytes > mostDownloadBytes {
		ds.refuse(event.ID, d, fmt.Sprintf("the downloads of one action may hold %d GB", mostDownloadBytes>>30))
	}
	if event.State == "inProgress" || d.ended {
		return
	}
	d.ended = true
	ds.saving.Go(func() {
		ended := &pb.Download{Name: d.name, End: &pb.Download_Cancelled{Cancelled: true}}
		if d.refusal != "" {
			ended.End = &pb.Download_Error{Error: d.refusal}
			_ = os.Remove(ds.temporary(event.ID)) // a small one ends before it can be cancelled
		} else if event.State == "completed" {
			ended = ds.keep(event.ID, d.name, event.Path)
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		ds.tell(ended)
		delete(ds.active, event.ID)
		g.expected.fulfil(expectDownload + event.ID)
	})
}

func (ds *downloads) refuse(id string, d *download, reason string) {
	if d.refusal != "" {
		return
	}
	d.refusal, d.announced = reason, true
	params := map[string]any{"guid": id}
	if d.browserContext != "" {
		params["browserContextId"] = d.browserContext
	}
	ds.group.Browser.Root.Send(cdp.Raw{Method: "Browser.cancelDownload", Params: params})
}

func (ds *downloads) temporary(id string) string {
	return filepath.Join(ds.group.Browser.ScratchDir(), filepath.Base(id))
}

// keep moves a finished download to the output directory, and says where it is.
func (ds *downloads) keep(id, name, browserPath string) *pb.Download {
	temporary := ds.temporary(id)
	file, err := os.Open(temporary)
	if err != nil {
		return &pb.Download{Name: name, End: &pb.Download_RemotePath{RemotePath: clean(browserPath, longestURL)}}
	}
	defer func() { _, _ = file.Close(), os.Remove(temporary) }()
	path, err := ds.group.SaveDownload(name, file)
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
