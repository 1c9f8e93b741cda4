package actions

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
	"github.com/pagesift/pagesift/services/browser/secrets"
)

func networkRequests(c *Call, args *pb.NetworkRequests) error {
	c.Snapshot.Outcome.ResultKind = pb.ResultKind_RESULT_KIND_NETWORK
	err, static := c.sync(), 0
	requests, dropped := c.tab.Network.Requests(args.GetAll())
	noteDropped(c, dropped, "requests", "failed")
	for _, request := range requests {
		if request.Static() && !request.Failed() && !args.GetStatic() {
			static++
		} else {
			c.Snapshot.Listed = append(c.Snapshot.Listed, request.Event())
		}
	}
	if static > 0 {
		c.tell(&pb.Notice{Kind: &pb.Notice_StaticLeftOut{StaticLeftOut: int32(static)}})
	}
	return err
}

func noteDropped(c *Call, dropped page.Dropped, things, failures string) {
	if dropped.All > 0 {
		c.note("%d older %s are no longer held, %d of them %s.", dropped.All, things, dropped.Failures, failures)
	}
}

func networkRequest(c *Call, args *pb.NetworkRequestDetails) error {
	parts := []string{"request-headers", "request-body", "response-headers", "response-body"}
	only, err := oneOf("part", args.GetPart(), append([]string{""}, parts...)...)
	if err != nil {
		return err
	}
	if err := c.sync(); err != nil {
		return err
	}
	requests, _ := c.tab.Network.Requests(true)
	i := slices.IndexFunc(requests, func(request page.Request) bool { return request.Index == args.GetIndex() })
	if i < 0 {
		return fault.Advise(fault.Invalid("this tab has no request %d", args.GetIndex()), pb.Advice_ADVICE_LIST_REQUESTS)
	}
	request := &requests[i]
	if args.GetAsFile() && strings.HasSuffix(only, "-body") {
		return saveBody(c, request, only)
	}
	if only != "" {
		text, err := partOf(c, request, only)
		c.answer(pb.ResultKind_RESULT_KIND_VALUE, text)
		return err
	}
	sections := []string{fmt.Sprintf("%s %s %d %s", request.Method, snapshot.Message(c.group.Masker.Data(request.URL)), request.Status, request.Error)}
	for _, part := range parts {
		text, err := partOf(c, request, part)
		if err != nil {
			text = "(" + err.Error() + ")"
		}
		if text != "" {
			sections = append(sections, part+":\n"+text)
		}
	}
	c.answer(pb.ResultKind_RESULT_KIND_VALUE, strings.Join(sections, "\n\n"))
	return nil
}

func partOf(c *Call, request *page.Request, part string) (string, error) {
	switch part {
	case "request-headers":
		return headerLines(request.RequestHeaders), nil
	case "response-headers":
		return headerLines(request.ResponseHeaders), nil
	}
	body, err := bodyOf(c, request, part)
	if text, isText := body.Text(); isText {
		return text, err
	}
	return "(" + notText(body) + ")", err
}

func notText(body page.Body) string {
	return fmt.Sprintf("%d bytes that are not text", len(body.Bytes))
}

func bodyOf(c *Call, request *page.Request, part string) (page.Body, error) {
	read := request.ResponseBody
	if part == "request-body" {
		read = request.Body
	}
	body, err := read(c.ctx)
	if err == nil && body.Doubt != "" {
		c.note("%s", body.Doubt)
	}
	return body, err
}

func saveBody(c *Call, request *page.Request, part string) error {
	if part == "request-body" && !request.HasBody {
		return fmt.Errorf("request %d has no body", request.Index)
	}
	body, err := bodyOf(c, request, part)
	c.File = &pb.File{Name: part, MimeType: body.ContentType, Data: body.Bytes}
	return err
}

func headerLines(headers map[string]string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		lines = append(lines, name+": "+secrets.Header(name, headers[name]))
	}
	return strings.Join(lines, "\n")
}
