package client

import (
	"context"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// masked returns a caller's own text as a reply may repeat it, or the fallback if the secrets cannot be asked for.
func (s *Session) masked(ctx context.Context, text, fallback string) string {
	if s.pages == nil {
		return text
	}
	response, err := s.config.Browser.Mask(ctx, &pb.MaskRequest{Session: s.pages.id, Texts: []string{text}, Shown: true})
	if err != nil || len(response.GetTexts()) != 1 {
		return fallback
	}
	return response.GetTexts()[0]
}
