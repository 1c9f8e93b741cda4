package actions

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/pagesift/pagesift/services/browser/axtree"
	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/page"
)

// Neighbours get different colours, so that a label is told from its box by them.
var labelColours = []color.RGBA{{200, 0, 60, 255}, {0, 90, 200, 255}, {0, 115, 50, 255}, {130, 40, 180, 255}, {165, 75, 0, 255}}

// label is a ref, and where its element is in CSS pixels of the document.
type label struct {
	ref string
	box page.Box
}

// labelsOf finds the operable elements that can be seen. The viewport's corner is at origin in the document.
func labelsOf(c *Call, origin page.Point) (labels []label, err error) {
	tree, _ := c.tab.Mirror.Tree()
	var nodes []*dom.Node
	var refs []string
	var visit func(*axtree.Node)
	visit = func(line *axtree.Node) {
		if n := tree.Resolve(line.Element.GetRef()); n != nil && line.Element.GetActionable() {
			nodes, refs = append(nodes, n), append(refs, line.Element.GetRef())
		}
		for _, child := range line.Children {
			visit(child)
		}
	}
	visit(c.tab.Mirror.Lines())
	boxes, err := c.tab.Layout.Exposed(c.ctx, nodes)
	for i, n := range nodes {
		if box := boxes[n]; box.Width > 0 {
			box.X, box.Y = box.X+origin.X, box.Y+origin.Y
			labels = append(labels, label{refs[i], box})
		}
	}
	return labels, err
}

// drawLabels draws on a PNG of an area, so that the page is not touched. Both images are in base64.
func drawLabels(encoded string, area cdp.PageViewport, labels []label, format string) (string, error) {
	shot, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return "", err
	}
	bounds := shot.Bounds()
	canvas := image.NewRGBA(bounds)
	draw.Draw(canvas, bounds, shot, bounds.Min, draw.Src)
	fill := func(r image.Rectangle, i int) {
		draw.Draw(canvas, r, image.NewUniform(labelColours[i%len(labelColours)]), image.Point{}, draw.Src)
	}

	scale := float64(bounds.Dx()) / area.Width
	at := func(x, y float64) image.Point { return image.Pt(int((x-area.X)*scale), int((y-area.Y)*scale)) }
	boxes := make([]image.Rectangle, len(labels))
	for i, l := range labels {
		r := image.Rectangle{at(l.box.X, l.box.Y), at(l.box.X+l.box.Width, l.box.Y+l.box.Height)}.Intersect(bounds)
		if boxes[i] = r; r.Empty() {
			continue
		}
		fill(image.Rect(r.Min.X, r.Min.Y, r.Max.X, r.Min.Y+1), i)
		fill(image.Rect(r.Min.X, r.Max.Y-1, r.Max.X, r.Max.Y), i)
		fill(image.Rect(r.Min.X, r.Min.Y, r.Min.X+1, r.Max.Y), i)
		fill(image.Rect(r.Max.X-1, r.Min.Y, r.Max.X, r.Max.Y), i)
	}
	face := basicfont.Face7x13
	var tags []image.Rectangle
	for i, box := range boxes {
		if box.Empty() {
			continue
		}
		tag := placeTag(image.Pt(face.Advance*len(labels[i].ref)+2, face.Height-1), box, bounds, tags)
		tags = append(tags, tag)
		fill(tag, i)
		(&font.Drawer{Dst: canvas, Src: image.White, Face: face, Dot: fixed.P(tag.Min.X+1, tag.Max.Y-1)}).DrawString(labels[i].ref)
	}

	var out bytes.Buffer
	if format == "jpeg" {
		err = jpeg.Encode(&out, canvas, &jpeg.Options{Quality: 85})
	} else {
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, canvas)
	}
	return base64.StdEncoding.EncodeToString(out.Bytes()), err
}

// placeTag returns the first place at a box's edge that is in the image and hides no other tag.
func placeTag(size image.Point, box, bounds image.Rectangle, taken []image.Rectangle) image.Rectangle {
	var inImage image.Rectangle
	for _, corner := range []image.Point{
		{box.Min.X, box.Min.Y - size.Y/2}, {box.Max.X - size.X, box.Min.Y - size.Y/2}, {box.Min.X, box.Max.Y - size.Y/2},
		box.Min, box.Max.Sub(size), {box.Min.X, box.Max.Y}, {box.Max.X, box.Min.Y},
	} {
		if tag := (image.Rectangle{corner, corner.Add(size)}); tag.In(bounds) {
			if !slices.ContainsFunc(taken, tag.Overlaps) {
				return tag
			}
			inImage = cmp.Or(inImage, tag)
		}
	}
	return cmp.Or(inImage, image.Rectangle{box.Min, box.Min.Add(size)})
}
