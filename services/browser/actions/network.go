package actions

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/fault"
	"github.com/pagesift/pagesift/services/browser/page"
	"github.com/pagesift/pagesift/services/browser/secrets"
)

func networkRequests(c *Call, args *pb.NetworkRequests) error {
	c.Snapshot.Outcome.ResultKind = pb.ResultKind_RESULT_KIND_NETWORK
	err, static := c.sync(), 0
	for _, request := range c.tab.Network.Requests(args.GetAll()) {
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

func networkRequest(c *Call, args *pb.NetworkRequestDetails) error {
	parts := []string{"request-headers", "request-body", "response-headers", "response-body"}
	only, err := oneOf("part", args.GetPart(), append([]string{""}, parts...)...)
	if err != nil {
		return err
	}
	requests := c.tab.Network.Requests(true)
	i := slices.IndexFunc(requests, func(request page.Request) bool { return request.Index == args.GetIndex() })
	if i < 0 {
		return fault.Advise(fault.Invalid("this tab has no request %d", args.GetIndex()), pb.Advice_ADVICE_LIST_REQUESTS)
	}
	if err := c.sync(); err != nil {
		return err
	}
	request := &requests[i]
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
	var body []byte
	var err error
	switch {
	case part == "request-headers":
		return headerLines(request.RequestHeaders), nil
	case part == "response-headers":
		return headerLines(request.ResponseHeaders), nil
	case part == "request-body" && request.HasBody:
		body, err = request.Body(c.ctx)
	case part == "response-body" && request.Status != 0:
		body, err = request.ResponseBody(c.ctx)
	}
	if !utf8.Valid(body) {
		return fmt.Sprintf("(%d bytes that are not text)", len(body)), err
	}
	return string(body), err
}

func headerLines(headers map[string]string) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		lines = append(lines, name+": "+secrets.Header(name, headers[name]))
	}
	return strings.Join(lines, "\n")
}
