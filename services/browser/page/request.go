package page

import (
	"maps"
	"slices"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
)

// Request is one request and what is known of its response.
type Request struct {
	Index                           int32
	Method, URL, Type               string
	Status                          int32
	Error                           string
	RequestHeaders, ResponseHeaders map[string]string
	HasBody                         bool
	StatusText, Protocol            string
	// Size counts the bytes of the response's body that have arrived, once decompressed.
	Size int
	// Date is in epoch seconds. The others are seconds on a clock of the browser's, or 0.
	Date, Began, Answered, Ended float64

	tab          *Tab
	session      *cdp.Session
	id, loader   string
	navigation   int
	excerpt      string
	sent         string // a short body, which the browser forgets with the document
	finished     bool
	redirected   bool
	cookiesKnown bool
	reported     bool
}

// Failed reports a network error or an HTTP error status.
func (r *Request) Failed() bool { return r.Error != "" || r.Status >= 400 }

// Static reports whether it is for a resource of the page, and not for a document or data.
func (r *Request) Static() bool {
	return !slices.Contains([]string{"document", "fetch", "xhr", "eventsource", "ping"}, r.Type)
}

// Event returns the request as it stands.
func (r *Request) Event() *pb.Event {
	return &pb.Event{Kind: &pb.Event_Network{Network: &pb.NetworkRequest{
		Index: r.Index, Method: r.Method, Url: r.URL, Status: r.Status, Failed: r.Failed(), Detail: r.Error + r.excerpt, ResourceType: r.Type,
	}}}
}

// copied returns the request as it stands, for use without the group's mu.
func (r *Request) copied() Request {
	held := *r
	held.RequestHeaders, held.ResponseHeaders = maps.Clone(r.RequestHeaders), maps.Clone(r.ResponseHeaders)
	return held
}
