package tab

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/internal/snapshot"
)

// downloadWait is how long a reply waits for a download that has begun, so that a small one is told of once.
const downloadWait = time.Second

type download struct {
	name      string
	announced bool
}

// keepsOwnDownloads is true where a person's own downloads share the setting, and must stay where they would go.
func (g *Group) keepsOwnDownloads(browserContext string) bool {
	return g.Browser.Borrowed && browserContext == ""
}

func (g *Group) allowDownloads(browserContext string) {
	request := proto.BrowserSetDownloadBehavior{
		Behavior: proto.BrowserSetDownloadBehaviorBehaviorDefault, EventsEnabled: true,
		BrowserContextID: proto.BrowserBrowserContextID(browserContext),
	}
	if !g.keepsOwnDownloads(browserContext) {
		request.Behavior, request.DownloadPath = proto.BrowserSetDownloadBehaviorBehaviorAllowAndName, g.Browser.ScratchDir()
	}
	g.Browser.Root.Send(request)
}

// Download implements engine.Owner.
func (g *Group) Download(method string, params gjson.Result) {
	g.mu.Lock()
	defer g.mu.Unlock()
	id := params.Get("guid").Str
	if method == "Browser.downloadWillBegin" {
		if t := g.tabOf(params.Get("frameId").Str); t != nil {
			g.downloads[id] = &download{name: clean(params.Get("suggestedFilename").Str, 255)}
			g.downloadsBegun++
			g.expect(expectDownload+id, "a download", downloadWait)
			g.fulfil(expectDownload)
			if !t.announced && t.navigations == 0 { // a tab that was opened only to start it
				g.Browser.Root.Send(proto.TargetCloseTarget{TargetID: proto.TargetTargetID(t.id)})
			}
		}
		return
	}
	state, d := params.Get("state").Str, g.downloads[id]
	if d == nil || state == "inProgress" || g.closed {
		return
	}
	delete(g.downloads, id)
	g.saving.Go(func() {
		notice := fmt.Sprintf("The download of %s was cancelled.", snapshot.Quote(d.name))
		if state == "completed" {
			notice = g.keep(id, d.name, params.Get("filePath").Str)
		}
		g.Journal.Notice(notice)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.fulfil(expectDownload + id)
	})
}

// keep moves a finished download to the output directory, and says where it is.
func (g *Group) keep(id, name, browserPath string) string {
	temporary := filepath.Join(g.Browser.ScratchDir(), filepath.Base(id))
	file, err := os.Open(temporary)
	if err != nil {
		return fmt.Sprintf("Downloaded %s to %s on the browser's machine", snapshot.Quote(name), snapshot.Message(browserPath))
	}
	defer func() { _, _ = file.Close(), os.Remove(temporary) }()
	path, err := g.settings.Files.Save(name, file)
	if err != nil {
		return fmt.Sprintf("The download of %s could not be saved: %v.", snapshot.Quote(name), err)
	}
	return "Downloaded " + snapshot.Message(path)
}

func (g *Group) announceDownloads() {
	for _, d := range g.downloads {
		if !d.announced {
			d.announced = true
			g.Journal.Notice(fmt.Sprintf("Downloading %s; a later reply says where it was saved.", snapshot.Quote(d.name)))
		}
	}
}
