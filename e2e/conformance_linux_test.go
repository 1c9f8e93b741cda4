//go:build conformance

package e2e

import (
	"os/exec"
	"testing"
)

// The official suite needs Node 22. Its other server scenarios call tools, prompts and resources that only
// its own fixture server has.
func TestConformance(t *testing.T) {
	url := start(t, "--port", "0").url()
	for _, scenario := range []string{
		"server-initialize", "ping", "logging-set-level", "tools-list", "resources-list", "prompts-list",
		"server-sse-multiple-streams", "dns-rebinding-protection",
	} {
		suite := exec.Command("npx", "--yes", "@modelcontextprotocol/conformance@0.1.16", "server", "--url", url, "--scenario", scenario)
		suite.Dir = t.TempDir()
		if output, err := suite.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", scenario, err, output)
		}
	}
}
