// Package pdftext reads the text of a PDF with PDFium, which runs as WebAssembly and reaches no file.
package pdftext

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// LargestFile is in bytes.
	LargestFile = 32 << 20
	mostText    = 16 << 20
	// memoryPages is 512 MiB.
	memoryPages = 8192
)

// compiled keeps PDFium's machine code for the next file.
var compiled = wazero.NewCompilationCache()

// Pages returns the text of each page. It ends when ctx does.
func Pages(ctx context.Context, file []byte) (pages []string, err error) {
	pool, err := webassembly.Init(webassembly.Config{
		Context: ctx, MaxTotal: 1, FSConfig: wazero.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCompilationCache(compiled).WithMemoryLimitPages(memoryPages).WithCloseOnContextDone(true),
	})
	if err != nil {
		return nil, err
	}
	defer pool.Close() //nolint:errcheck // it only frees memory
	pdfium, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return nil, err
	}
	opened, err := pdfium.OpenDocument(&requests.OpenDocument{File: &file})
	if errors.Is(err, pdferrors.ErrPassword) {
		return nil, errors.New("the PDF needs a password")
	}
	if err != nil {
		return nil, fmt.Errorf("the file is not a PDF that can be read: %w", err)
	}
	count, err := pdfium.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return nil, err
	}
	size := 0
	for i := range count.PageCount {
		page, err := pdfium.GetPageText(&requests.GetPageText{Page: requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: i}}})
		if err != nil {
			return nil, fmt.Errorf("page %d of the PDF cannot be read: %w", i+1, errors.Join(err, context.Cause(ctx)))
		}
		if size += len(page.Text); size > mostText {
			return nil, fmt.Errorf("the PDF has over %d MB of text", mostText>>20)
		}
		pages = append(pages, strings.ToValidUTF8(page.Text, "\uFFFD"))
	}
	return pages, nil
}
