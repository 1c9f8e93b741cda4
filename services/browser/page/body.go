package page

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Body is what was sent or received, without any compression.
type Body struct {
	Bytes       []byte
	ContentType string
	// Doubt says why the bytes may not be all, or not exactly, what travelled.
	Doubt string
}

// Text decodes the body as a page would, and reports whether it is text at all.
func (b Body) Text() (string, bool) {
	decoding, _, certain := charset.DetermineEncoding(b.Bytes, b.ContentType)
	text := string(b.Bytes)
	if certain || (!utf8.ValidString(text) && strings.HasPrefix(b.ContentType, "text/")) {
		text, _ = decoding.NewDecoder().String(text) // what it cannot decode is replaced
	}
	return strings.TrimPrefix(text, "\uFEFF"), utf8.ValidString(text) && !strings.Contains(text, "\x00")
}

// Body returns what was sent.
func (r *Request) Body(ctx context.Context) (Body, error) {
	if !r.HasBody {
		return Body{}, nil
	}
	given, err := r.fetch(ctx, cdp.NetworkGetRequestPostData{RequestID: cdp.NetworkRequestID(r.id)})
	body := Body{Bytes: given.Bytes(), ContentType: r.RequestHeaders["content-type"]}
	if err != nil && r.sent != "" {
		body.Bytes, err = []byte(r.sent), nil
	}
	if length := r.RequestHeaders["content-length"]; length != "" && length != fmt.Sprint(len(body.Bytes)) {
		body.Doubt = fmt.Sprintf("The browser holds %d of the request's %s bytes; it leaves out the content of files.", len(body.Bytes), snapshot.Message(length))
	}
	r.learnFrom(body)
	return body, err
}

// ResponseBody returns what was received.
func (r *Request) ResponseBody(ctx context.Context) (Body, error) {
	switch {
	case r.Status == 0 && r.Error != "":
		return Body{}, fmt.Errorf("there was no response: %s", r.Error)
	case r.Status == 0:
		return Body{}, errors.New("no response has come")
	case r.redirected: // the browser would give the body at the end of the redirects
		return Body{}, errors.New("the response was a redirect, whose body the browser does not keep")
	}
	given, err := r.fetch(ctx, cdp.NetworkGetResponseBody{RequestID: cdp.NetworkRequestID(r.id)})
	body := r.received(given)
	if length := r.ResponseHeaders["content-length"]; err == nil && len(body.Bytes) == 0 && (r.Size > 0 || (length != "" && length != "0" && r.Method != http.MethodHead)) {
		err = errors.New("the browser has not kept the response's body")
	}
	r.learnFrom(body)
	return body, err
}

func (r *Request) learnFrom(body Body) {
	if text, isText := body.Text(); isText {
		r.tab.group.Masker.AddBody(text)
	}
}

func (r *Request) fetch(ctx context.Context, request cdp.Request) (cdp.Body, error) {
	body, err := cdp.As[cdp.Body](r.tab.wait(ctx, r.session.Start(request), settleLimit))
	if err != nil {
		err = fmt.Errorf("the browser does not hold that body of %s; it keeps the newest, up to %d MB each (%w)", snapshot.Message(r.URL), longestBody>>20, err)
	}
	return body, err
}

// received returns a response's true bytes. What came over the network the browser gives as it is. What came from a
// service worker or a cache it gives decoded, and then the number of bytes that arrived tells how to encode it again.
func (r *Request) received(given cdp.Body) Body {
	body := Body{Bytes: given.Bytes(), ContentType: r.ResponseHeaders["content-type"]}
	if !r.finished {
		body.Doubt = "The response has not ended, so there may be more of it."
	}
	if given.Base64 || r.Size == 0 || len(body.Bytes) == r.Size {
		return body
	}
	var declared encoding.Encoding = charmap.Windows1252 // the browser's guess for plain text
	_, parameters, _ := mime.ParseMediaType(body.ContentType)
	if named, _ := charset.Lookup(parameters["charset"]); named != nil {
		declared = named
	}
	for _, candidate := range []encoding.Encoding{declared, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		if encoded, ok := encode(given.Received, candidate); ok && len(encoded) == r.Size {
			body.Bytes = encoded
			return body
		}
	}
	if r.finished {
		body.Doubt = fmt.Sprintf("%d bytes arrived, but the browser holds them only as decoded text, of %d bytes in UTF-8.", r.Size, len(body.Bytes))
		body.ContentType = "text/plain; charset=utf-8"
	}
	return body
}

func encode(text string, as encoding.Encoding) ([]byte, bool) {
	if as != charmap.Windows1252 {
		encoded, err := as.NewEncoder().Bytes([]byte(text))
		return encoded, err == nil
	}
	var encoded []byte
	for _, r := range text {
		c, ok := charmap.Windows1252.EncodeRune(r)
		if !ok && r > 0x9f {
			return nil, false
		} else if !ok { // the browser reads the five bytes that have no character as controls
			c = byte(r)
		}
		encoded = append(encoded, c)
	}
	return encoded, true
}
