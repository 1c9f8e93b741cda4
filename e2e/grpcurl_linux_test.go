//go:build ci

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The walkthrough's shell blocks run in one shell. The first starts the server, and each of the others must
// print the lines of the text block after it, in order. An ellipsis there stands for anything.
func TestGrpcurlWalkthrough(t *testing.T) {
	page, err := os.ReadFile("../docs/grpc.md")
	must(t, err)
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?").FindAllStringSubmatch(string(page), -1)
	server := start(t, strings.Fields(strings.ReplaceAll(blocks[0][1], "50051", "0"))[1:]...)
	site := httptest.NewServer(http.FileServer(http.Dir("../examples")))
	defer site.Close()

	const separator = "@@@\n"
	script := "set -e\n"
	for _, block := range blocks[1:] {
		script += block[1] + "echo " + separator
	}
	script = strings.NewReplacer("localhost:50051", server.address(), "http://localhost:8000", site.URL).Replace(script)
	output, err := exec.Command("bash", "-c", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	for i, printed := range strings.Split(strings.ReplaceAll(string(output), site.URL, "http://localhost:8000"), separator)[:len(blocks)-1] {
		want := strings.NewReplacer("…", ".*", "\n", ".*").Replace(regexp.QuoteMeta(blocks[i+1][2]))
		if want == "" || !regexp.MustCompile("(?s)"+want).MatchString(printed) {
			t.Errorf("%s\nprinted:\n%s\nnot:\n%s", blocks[i+1][1], printed, blocks[i+1][2])
		}
	}
}
