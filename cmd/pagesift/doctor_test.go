package main

import (
	"strings"
	"testing"
)

func TestOldBrowsers(t *testing.T) {
	for version, want := range map[string]string{
		"Chrome/120.0.6099.224": "too old", "HeadlessChrome/140.0.1.2": "oldest that has been tested", "Edg/200.0.1.2": "", "Unknown": "",
	} {
		remark, err := judgeVersion(version)
		if err != nil {
			remark = err.Error()
		}
		if !strings.Contains(remark, want) || (remark == "") != (want == "") || (err != nil) != (want == "too old") {
			t.Errorf("%s: %q, %v", version, remark, err)
		}
	}
}
