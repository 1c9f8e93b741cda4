package actions

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"math"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

// What model APIs accept. They take longer sides only while a conversation has few images. The size is in base64.
const (
	defaultSide  = 2000
	smallestSide = 100
	largestImage = 5_000_000

	// smallestScale keeps the text of a long page legible; what does not fit then is cut off.
	smallestScale = 0.5
	largestPDF    = 48 << 20
)

func screenshot(c *Call, args *pb.TakeScreenshot) error {
	format, formatErr := oneOf("type", args.GetType(), "png", "jpeg", "webp")
	unit, unitErr := oneOf("scale", args.GetScale(), "css", "device")
	if err := errors.Join(formatErr, unitErr); err != nil {
		return err
	}
	if args.GetFullPage() && args.GetTarget() != "" {
		return fault.Invalid("give fullPage or a target, not both")
	}
	longestSide := float64(cmp.Or(args.GetMaxSide(), defaultSide))
	if longestSide < smallestSide || longestSide > catalog.MaxImageSide {
		return fault.Invalid("an image's longest side is %d to %d px", smallestSide, catalog.MaxImageSide)
	}
	area, origin, beyondViewport, err := areaOf(c, args)
	if err != nil {
		return err
	}
	var labels []label
	captured := format
	if args.GetLabels() {
		if format == "webp" {
			return fault.Invalid("labels are drawn on a png or jpeg image, not on webp")
		}
		if labels, err = labelsOf(c, origin); err != nil {
			return err
		}
		captured = "png"
	}
	ratio, err := c.tab.Screen.PixelRatio(c.ctx)
	if err != nil {
		return err
	}
	if args.GetOmitBackground() && format != "jpeg" {
		if _, err := c.tab.Call(c.ctx, cdp.EmulationSetDefaultBackgroundColorOverride{Color: &cdp.DOMRGBA{A: new(0.0)}}); err != nil {
			return err
		}
		defer func() { _, _ = c.tab.Call(c.ctx, cdp.EmulationSetDefaultBackgroundColorOverride{}) }() // it goes with a tab that has gone
	}

	wanted := map[string]float64{"css": 1, "device": ratio}[unit] // image pixels for each CSS pixel
	scale := min(wanted, max(longestSide/max(area.Width, area.Height), smallestScale))
	if !beyondViewport { // what is on the screen is never cut
		scale = min(scale, longestSide/max(area.Width, area.Height))
	}
	if most := longestSide / scale; area.Width > most+1 || area.Height > most+1 {
		c.note("Only the first %.0f×%.0f of %.0f×%.0f px are shown.", min(area.Width, most), min(area.Height, most), area.Width, area.Height)
	}
	area.Width, area.Height = math.Floor(min(area.Width, longestSide/scale)), math.Floor(min(area.Height, longestSide/scale))
	for {
		area.Scale = scale / ratio
		reply, err := cdp.As[cdp.Encoded](c.tab.Call(c.ctx, cdp.PageCaptureScreenshot{
			Format: cdp.PageCaptureScreenshotFormat(captured), Clip: &area, CaptureBeyondViewport: beyondViewport,
		}))
		if err != nil {
			return err
		}
		encoded := reply.Data
		if args.GetLabels() {
			if encoded, err = drawLabels(encoded, area, labels, format); err != nil {
				return err
			}
		}
		if len(encoded) > largestImage {
			scale *= 0.9 * math.Sqrt(largestImage/float64(len(encoded)))
			continue
		}
		if scale < wanted {
			c.note("The image is scaled to %.0f%% to stay within what models accept.", 100*scale/wanted)
		}
		return setFile(c, "page."+format, "image/"+format, encoded)
	}
}

// areaOf returns what to capture and where the viewport begins, in CSS pixels of the document.
func areaOf(c *Call, args *pb.TakeScreenshot) (area cdp.PageViewport, origin page.Point, beyondViewport bool, err error) {
	var box page.Box
	if args.GetTarget() != "" {
		err = c.withTarget(args.GetTarget(), func(a *page.Act, n *dom.Node) (err error) {
			if !a.Attempt.Fresh {
				return page.ErrBehind
			}
			box, err = c.tab.Layout.Reveal(c.ctx, n)
			return err
		})
	} else {
		err = c.sync()
	}
	if err != nil {
		return area, origin, false, err
	}
	metrics, err := cdp.As[cdp.PageGetLayoutMetricsResult](c.tab.Call(c.ctx, cdp.PageGetLayoutMetrics{}))
	if err != nil {
		return area, origin, false, err
	}
	view, content := metrics.CSSVisualViewport, metrics.CSSContentSize
	origin = page.Point{X: view.PageX - view.OffsetX, Y: view.PageY - view.OffsetY}
	area = cdp.PageViewport{X: view.PageX, Y: view.PageY, Width: view.ClientWidth, Height: view.ClientHeight}
	switch {
	case args.GetFullPage():
		whole := cdp.PageViewport{Width: content.Width, Height: content.Height}
		return whole, origin, whole.Width > area.Width || whole.Height > area.Height, err
	case args.GetTarget() != "":
		beyondViewport = box.X < 0 || box.Y < 0 || box.X+box.Width > area.Width || box.Y+box.Height > area.Height
		area = cdp.PageViewport{X: area.X + box.X, Y: area.Y + box.Y, Width: math.Ceil(box.Width), Height: math.Ceil(box.Height)}
	}
	return area, origin, beyondViewport, err
}

func pdf(c *Call) error {
	reply, err := cdp.As[cdp.Encoded](c.tab.Call(c.ctx, cdp.PagePrintToPDF{PrintBackground: true}))
	if err != nil {
		return err
	}
	if len(reply.Data) > base64.StdEncoding.EncodedLen(largestPDF) {
		return fmt.Errorf("the PDF is over %d MB", largestPDF>>20)
	}
	return setFile(c, "page.pdf", "application/pdf", reply.Data)
}

func setFile(c *Call, name, mimeType, encoded string) error {
	data, err := base64.StdEncoding.DecodeString(encoded)
	c.File = &pb.File{Name: name, MimeType: mimeType, Data: data}
	return err
}
