package render

import (
	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// IsAnotherPage reports whether a diff within a document is better told as a new page, such as an app draws without
// loading one. It brings another address or a main part of the page, and is large or redraws much that was there.
func IsAnotherPage(frame *pb.ChangeFrame) bool {
	const largeBytes, manyRedrawn = 3000, 10
	changes, header := frame.GetChanges(), frame.GetHeader()
	if len(changes) <= bulkLines {
		return false
	}
	type likeness struct{ role, words string }
	gone, fresh := map[likeness]bool{}, map[string]bool{}
	for _, change := range changes {
		if e := change.GetElement(); change.GetType() == removed {
			gone[likeness{e.GetRole(), wordsOf(e)}] = true
		}
	}
	size, redrawn, isMain := 0, 0, false
	for _, change := range changes {
		switch e := change.GetElement(); {
		case change.GetType() == added:
			size, isMain, fresh[e.GetRef()] = size+snapshot.Size(e), isMain || e.GetRole() == "main" || levelOf(e) == "1", true
			if gone[likeness{e.GetRole(), wordsOf(e)}] && wordsOf(e) != "" {
				redrawn++
			}
		case change.GetType() == moved && fresh[change.GetParent()]:
			redrawn++
		}
	}
	isElsewhere := header.GetBefore().GetUrl() != header.GetAfter().GetUrl()
	return (isElsewhere || isMain) && (redrawn >= manyRedrawn || size > largeBytes && (len(gone) > 0 || 2*size > int(header.GetPageBytes())))
}
