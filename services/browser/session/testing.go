package session

import (
	"maps"
	"slices"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Isolate keeps the session's tabs out of a profile that sessions share. It must come before the first action.
func (s *Session) Isolate() {
	own := *s.settings
	own.ShareProfile, s.settings = false, &own
}

// MaskTexts hides the session's secrets in texts that a client is going to store.
func (s *Session) MaskTexts(request *pb.MaskRequest) *pb.MaskResponse {
	mask := s.shared.Masker.Data
	if request.GetShown() {
		mask = s.shared.Masker.Text
	}
	response := &pb.MaskResponse{SecretNames: slices.Sorted(maps.Keys(s.settings.Secrets))}
	for _, text := range request.GetTexts() {
		response.Texts = append(response.Texts, strings.ToValidUTF8(mask(text), "\uFFFD"))
	}
	return response
}
