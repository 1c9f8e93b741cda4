package page

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// ownSchemes are those that the browser opens itself. For any other it would ask which application to use, in a prompt
// that takes the tab's input and that the protocol cannot answer. sensor/js/prompts.js has the same list.
var ownSchemes = []string{"http", "https", "about", "blob", "data", "file", "filesystem", "javascript", "view-source", "devtools"}

// printNothing tells the sensor in place of opening the print dialog, which would stop the page.
const printNothing = `window.print = () => {
	performance.dispatchEvent(new Event('pagesift-print'));
	for (const type of ['beforeprint', 'afterprint']) dispatchEvent(new Event(type));
}`

func isExternal(url string) bool {
	scheme, _, _ := strings.Cut(url, ":")
	return !slices.Contains(ownSchemes, scheme) && !strings.HasPrefix(scheme, "chrome")
}

func externalLink(url string) *pb.Notice {
	return &pb.Notice{Kind: &pb.Notice_ExternalLink{ExternalLink: clean(url, longestURL)}}
}

// noteRefused tells of the browser's prompts that a sensor has headed off.
func noteRefused(t *Tab, refused gjson.Result) {
	for _, link := range refused.Get("links").Array() {
		t.group.Journal.Tell(externalLink(link.Str))
	}
	if refused.Get("print").Bool() {
		t.group.Journal.Notice("The page asked to print, which was not done.")
	}
	if refused.Get("passkey").Bool() {
		t.group.Journal.Notice("The page asked for a passkey or security key, and was told that the user declined.")
	}
}
