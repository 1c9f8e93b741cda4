package actions

import (
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
)

const largestViewport = 10_000

func resize(c *Call, args *pb.Resize) error {
	width, height := int(args.GetWidth()), int(args.GetHeight())
	if min(width, height) < 1 || max(width, height) > largestViewport {
		return fault.Invalid("width and height must be from 1 to %d", largestViewport)
	}
	return c.do(func(a *page.Act) error { return a.Resize(width, height) })
}

func emulateMedia(c *Call, args *pb.EmulateMedia) error {
	features := map[string]string{}
	for _, feature := range []struct {
		parameter, name string
		value           *string
		choices         []string
	}{
		{"colorScheme", "prefers-color-scheme", args.ColorScheme, []string{"light", "dark"}},
		{"reducedMotion", "prefers-reduced-motion", args.ReducedMotion, []string{"reduce", "no-preference"}},
		{"forcedColors", "forced-colors", args.ForcedColors, []string{"active", "none"}},
		{"contrast", "prefers-contrast", args.Contrast, []string{"more", "no-preference"}},
		{"media", page.MediaType, args.Media, []string{"screen", "print"}},
	} {
		if feature.value == nil {
			continue
		}
		if features[feature.name] = ""; *feature.value != "" {
			var err error
			if features[feature.name], err = oneOf(feature.parameter, *feature.value, feature.choices...); err != nil {
				return err
			}
		}
	}
	return c.do(func(a *page.Act) error { return a.EmulateMedia(features) })
}

func emulate(c *Call, args *pb.Emulate) error {
	return c.done(c.do(func(a *page.Act) error { return a.Emulate(args) }))
}
