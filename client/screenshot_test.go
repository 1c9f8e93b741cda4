package client_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"testing"

	"github.com/pagesift/pagesift/client/clienttest"
)

func TestScreenshotSizeAndLabels(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("evaluate", `{"function": "() => { document.body.style = 'margin: 0; height: 6000px'; document.body.innerHTML = `+
		`[100, 300].map((top) => '<button aria-label=Plain style=\"all: unset; position: absolute; left: 100px; width: 100px; height: 100px; top: ' + top + 'px\"></button>')`+
		`.join('') + '<div style=\"position: absolute; top: 250px; width: 300px; height: 200px; background: white\"></div>' }"}`)
	decode := func(data []byte) image.Image {
		shot, err := png.Decode(bytes.NewReader(data))
		must(t, err)
		return shot
	}
	marked := func(shot image.Image, x, y int) bool {
		r, g, b, _ := shot.At(x, y).RGBA()
		return r&g&b != 0xffff
	}
	plain, labelled := decode(a.OK("take_screenshot", ``).Images[0].GetData()), decode(a.OK("take_screenshot", `{"labels": true}`).Images[0].GetData())
	if marked(plain, 100, 150) || !marked(labelled, 100, 150) || !marked(labelled, 100, 96) || marked(labelled, 100, 350) {
		t.Error("only the button that is not covered should have a frame and a tag, and only with labels")
	}

	if size := decode(a.OK("take_screenshot", `{"fullPage": true}`, "Only the first").Images[0].GetData()).Bounds(); size.Dy() != 2000 {
		t.Errorf("the image for a model is %v", size)
	}
	a.OK("take_screenshot", `{"fullPage": true, "filename": "whole.png"}`)
	saved, err := os.ReadFile("whole.png")
	must(t, err)
	if size := decode(saved).Bounds(); size.Dy() != 6000 {
		t.Errorf("the saved image is %v", size)
	}
	a.Fails("take_screenshot", `{"maxSide": 9000}`)
}

// The browser is told to paint little beyond the screen.
func TestScreenshotHasNoBlankAfterAScroll(t *testing.T) {
	a, _ := clienttest.OnPage(t)
	a.OK("evaluate", `{"function": "() => { const rows = '<div style=\"height: 20px; background: black\"></div>'.repeat(300); document.body.style.margin = 0; `+
		`document.body.innerHTML = '<div id=box style=\"position: fixed; right: 0; width: 50%; height: 100%; overflow: auto; background: white\">' + rows + '</div>' + rows }"}`)
	check := func(when string, data []byte, across ...int) {
		shot, err := png.Decode(bytes.NewReader(data))
		must(t, err)
		for _, x := range across {
			if r, _, _, _ := shot.At(x, shot.Bounds().Dy()-1).RGBA(); r != 0 {
				t.Errorf("%s, the foot of the picture is blank at x = %d", when, x)
			}
		}
	}
	for _, distance := range []string{"500", "1100", "4000"} {
		a.OK("evaluate", `{"function": "() => { for (const each of [window, box]) each.scrollTo(0, `+distance+`) }"}`)
		check("scrolled to "+distance, a.OK("take_screenshot", ``).Images[0].GetData(), 100, 1000)
	}
	a.OK("evaluate", `{"function": "() => scrollTo(0, 0)"}`)
	check("for the whole page", a.OK("take_screenshot", `{"fullPage": true}`).Images[0].GetData(), 100)
}
