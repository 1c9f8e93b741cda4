package page

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/pagesift/pagesift/services/browser/dom"
	"github.com/pagesift/pagesift/services/browser/pdftext"
)

// PDF returns the text of each page of the PDF that n shows, as a document, a frame or an embedded object.
// It returns nil if n shows none.
func (m *Mirror) PDF(ctx context.Context, n *dom.Node) ([]string, error) {
	if len(n.Children) == 1 && n.Children[0].Doc != n.Doc {
		n = n.Children[0]
	}
	if !strings.EqualFold(n.Attr(dom.TypeAttribute), "application/pdf") || n != n.Doc.Root && n.Tag != "embed" && n.Tag != "object" {
		return nil, nil
	}
	v, err := m.viewOf(n)
	if err != nil {
		return nil, err
	}
	if n == n.Doc.Root && m.cameByPost(v) {
		return nil, errors.New("the PDF is the answer to a form, and reading it would take sending the form again")
	}
	ctx, cancel := context.WithTimeout(ctx, m.tab.group.settings.NavigationTimeout)
	defer cancel()
	reply, err := valueOf(m.tab.wait(ctx, v.call("fetchShown", n.ID, pdftext.LargestFile), m.tab.group.settings.NavigationTimeout))
	if problem := reply.Get("problem").Str; err != nil || problem != "" {
		return nil, cmp.Or(err, fmt.Errorf("the PDF could not be fetched for reading: %s", problem))
	}
	file, err := base64.StdEncoding.DecodeString(reply.Get("data").Str)
	if err != nil {
		return nil, err
	}
	return pdftext.Pages(ctx, file)
}

func (m *Mirror) cameByPost(v *view) bool {
	m.tab.group.mu.Lock()
	defer m.tab.group.mu.Unlock()
	request := m.tab.Network.held(v.loader)
	return request != nil && request.Method != http.MethodGet
}
