package page

import (
	"context"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Screen is what a tab is drawn on. Its device and media are under the group's mu.
type Screen struct {
	tab    *Tab
	device Device
	media  map[string]string
}

// PixelRatio returns how many device pixels there are to a CSS pixel.
func (s *Screen) PixelRatio(ctx context.Context) (float64, error) {
	s.tab.Mirror.views()
	viewport, err := s.tab.ask(ctx, s.tab.main.view.call("viewport"))
	return viewport.Get("ratio").Num, err
}

func (s *Screen) mediaRequest() cdp.Request {
	request := cdp.EmulationSetEmulatedMedia{Media: s.media[MediaType]}
	for name, value := range s.media {
		if name != MediaType {
			request.Features = append(request.Features, &cdp.EmulationMediaFeature{Name: name, Value: value})
		}
	}
	return request
}
