package page

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/fault"
)

// A recording is a video that the browser is making of one tab.
type recording struct {
	tab  *Tab
	name string
}

// StartVideo records the tab. Zero leaves the size or the rate to the browser.
func (t *Tab) StartVideo(ctx context.Context, name string, width, height, rate int32) error {
	if current := t.group.recording; current != nil && !current.tab.Closed() {
		return fault.Invalid("a video is being recorded already")
	}
	params := map[string]any{}
	for key, value := range map[string]int32{"maxWidth": width, "maxHeight": height, "frameRate": rate} {
		if value != 0 {
			params[key] = value
		}
	}
	if _, err := t.session.Do(ctx, cdp.Raw{Method: "Page.startScreenRecording", Params: params}); err != nil {
		return fmt.Errorf("%s cannot record a video, which needs a recent version such as 156: %w", t.group.Browser.Version, err)
	}
	t.group.recording = &recording{t, name}
	return nil
}

// StopVideo returns the recording, as MP4, with the name that it was started under.
func (g *Group) StopVideo(ctx context.Context, mostBytes int) (name string, video []byte, err error) {
	r := g.recording
	if g.recording = nil; r == nil {
		return "", nil, fault.Invalid("no video is being recorded")
	} else if r.tab.Closed() {
		return "", nil, errors.New("the video was lost when its tab closed")
	}
	session := r.tab.session
	stopped, err := cdp.As[struct {
		Stream string `json:"stream"`
	}](session.Do(ctx, cdp.Raw{Method: "Page.stopScreenRecording"}))
	if err != nil {
		return "", nil, err
	}
	defer session.Send(cdp.Raw{Method: "IO.close", Params: map[string]any{"handle": stopped.Stream}})
	for len(video) <= mostBytes {
		piece, err := cdp.As[struct {
			Data string `json:"data"`
			End  bool   `json:"eof"`
		}](session.Do(ctx, cdp.Raw{Method: "IO.read", Params: map[string]any{"handle": stopped.Stream, "size": 1 << 20}}))
		if err == nil {
			video, err = base64.StdEncoding.AppendDecode(video, []byte(piece.Data))
		}
		if err != nil || piece.End {
			return r.name, video, err
		}
	}
	return "", nil, fmt.Errorf("the video is over %d MB; record a shorter or smaller one", mostBytes>>20)
}
