package actions

import (
	"cmp"
	"path"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
)

const (
	largestVideo = 48 << 20
	// Encoding competes with the page for the processor.
	usualFrameRate, mostFrameRate = 10, 60
)

func startVideo(c *Call, args *pb.StartVideo) error {
	name, size := path.Base(cmp.Or(args.GetFilename(), "video.mp4")), args.GetSize()
	switch {
	case !strings.EqualFold(path.Ext(name), ".mp4"):
		return fault.Invalid("a video is MP4, so its name must end in .mp4")
	case args.GetFps() < 0 || args.GetFps() > mostFrameRate:
		return fault.Invalid("a video has from 1 to %d frames a second", mostFrameRate)
	case min(size.GetWidth(), size.GetHeight()) < 0 || max(size.GetWidth(), size.GetHeight()) > largestViewport:
		return fault.Invalid("width and height must be from 1 to %d", largestViewport)
	}
	if err := c.tab.StartVideo(c.ctx, name, size.GetWidth(), size.GetHeight(), cmp.Or(args.GetFps(), usualFrameRate)); err != nil {
		return err
	}
	c.answer(pb.ResultKind_RESULT_KIND_LINES, "Recording this tab.")
	return nil
}

func stopVideo(c *Call) error {
	name, video, err := c.group.StopVideo(c.ctx, largestVideo)
	c.File = &pb.File{Name: name, MimeType: "video/mp4", Data: video}
	return err
}
