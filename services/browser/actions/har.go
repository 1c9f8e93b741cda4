package actions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/page"
	"github.com/pagesift/pagesift/services/browser/secrets"
)

// mostHARBodyBytes leaves room for JSON's escapes within one message.
const mostHARBodyBytes = 16 << 20

type object = map[string]any

// saveHAR writes the session's requests as an HTTP Archive 1.2, masked. A body that is not text could not be masked.
func saveHAR(c *Call) error {
	if err := c.sync(); err != nil {
		return err
	}
	requests, dropped := c.group.Traffic.Requests()
	// Every body is read before any is masked, since one may give away what is secret in another. The newest come first.
	bodies, room, omitted := make([][2]harBody, len(requests)), mostHARBodyBytes, 0
	for i := range slices.Backward(requests) {
		for side, read := range []func() (page.Body, error){
			func() (page.Body, error) { return requests[i].Body(c.ctx) }, func() (page.Body, error) { return requests[i].ResponseBody(c.ctx) },
		} {
			bodies[i][side] = readForHAR(read, room)
			if room -= len(bodies[i][side].text); bodies[i][side].omitted {
				omitted++
			}
		}
	}
	entries := make([]object, len(requests))
	for i := range requests {
		entries[i] = harEntry(c.group.Masker, &requests[i], bodies[i][0], bodies[i][1])
	}
	c.note("%d requests, with their secrets masked.", len(entries))
	if omitted > 0 {
		c.note("%d bodies are left out; each entry's comment says why.", omitted)
	}
	noteDropped(c, dropped, "requests", "failed")
	data, err := json.Marshal(object{"log": object{"version": "1.2", "creator": object{"name": "pagesift", "version": ""}, "entries": entries}})
	c.File = &pb.File{Name: "network.har", MimeType: "application/json", Data: data}
	return cmp.Or(c.ctx.Err(), err)
}

type harBody struct {
	text, comment string
	omitted       bool
}

func readForHAR(read func() (page.Body, error), room int) harBody {
	body, err := read()
	text, isText := body.Text()
	switch {
	case err != nil:
		return harBody{comment: err.Error(), omitted: true}
	case !isText:
		return harBody{comment: notText(body), omitted: true}
	case len(text) > room:
		return harBody{comment: fmt.Sprintf("past the limit of %d MB of bodies", mostHARBodyBytes>>20), omitted: true}
	}
	return harBody{text: text, comment: body.Doubt}
}

func harEntry(masker *secrets.Masker, r *page.Request, sent, received harBody) object {
	pairs := func(headers map[string]string) []object {
		list := []object{}
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			for value := range strings.SplitSeq(headers[name], "\n") {
				list = append(list, object{"name": name, "value": masker.Data(secrets.Header(name, value))})
			}
		}
		return list
	}
	withBody := func(holder object, body harBody) object {
		if !body.omitted {
			holder["text"] = masker.Data(body.text)
		}
		if body.comment != "" {
			holder["comment"] = masker.Data(body.comment)
		}
		return holder
	}
	address, parameters := masker.Data(r.URL), []object{}
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		values, _ := url.ParseQuery(pair) // the URL still has one that is malformed
		for name := range values {
			parameters = append(parameters, object{"name": name, "value": values.Get(name)})
		}
	}
	version := strings.ToUpper(strings.NewReplacer("h2", "http/2.0", "h3", "http/3.0").Replace(r.Protocol))
	request := object{
		"method": r.Method, "url": address, "httpVersion": version, "cookies": []object{}, "headers": pairs(r.RequestHeaders),
		"queryString": parameters, "headersSize": -1, "bodySize": -1,
	}
	if r.HasBody {
		request["postData"] = withBody(object{"mimeType": masker.Data(r.RequestHeaders["content-type"]), "text": ""}, sent)
	}
	wait, receive := max(1000*(r.Answered-r.Began), 0), 0.0
	if r.Answered > 0 {
		receive = max(1000*(r.Ended-r.Answered), 0)
	}
	return object{
		"startedDateTime": time.UnixMilli(int64(1000 * r.Date)).UTC().Format("2006-01-02T15:04:05.000Z"), "time": wait + receive,
		"timings": object{"send": 0, "wait": wait, "receive": receive}, "cache": object{}, "_resourceType": r.Type, "request": request,
		"response": object{
			"status": r.Status, "statusText": masker.Data(r.StatusText), "httpVersion": version, "cookies": []object{}, "headers": pairs(r.ResponseHeaders),
			"content":     withBody(object{"size": max(r.Size, len(received.text)), "mimeType": masker.Data(r.ResponseHeaders["content-type"])}, received),
			"redirectURL": masker.Data(r.ResponseHeaders["location"]), "headersSize": -1, "bodySize": -1, "_error": r.Error,
		},
	}
}
