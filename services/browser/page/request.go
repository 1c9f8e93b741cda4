package page

import (
	"context"
	"fmt"
	"slices"

	"github.com/pagesift/pagesift/internal/snapshot"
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

	tab        *Tab
	session    *cdp.Session
	id, loader string
	navigation int
	excerpt    string
	finished   bool
	reported   bool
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

// Body returns what was sent.
func (r *Request) Body(ctx context.Context) ([]byte, error) {
	return r.fetch(ctx, cdp.NetworkGetRequestPostData{RequestID: cdp.NetworkRequestID(r.id)})
}

// ResponseBody returns what was received.
func (r *Request) ResponseBody(ctx context.Context) ([]byte, error) {
	return r.fetch(ctx, cdp.NetworkGetResponseBody{RequestID: cdp.NetworkRequestID(r.id)})
}

func (r *Request) fetch(ctx context.Context, request cdp.Request) ([]byte, error) {
	body, err := cdp.As[cdp.Body](r.tab.wait(ctx, r.session.Start(request), settleLimit))
	if err != nil {
		return nil, fmt.Errorf("the browser does not hold that body of %s (%w)", snapshot.Message(r.URL), err)
	}
	return body.Bytes(), nil
}
