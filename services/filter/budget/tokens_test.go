package budget_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/pagesift/pagesift/services/filter/budget"
)

// The counts were recorded with js-tiktoken's o200k_base. The samples are model-written, and were not used in fitting.
func TestTheEstimateHoldsAgainstRecordedCounts(t *testing.T) {
	data, err := os.ReadFile("testdata/counts.json")
	if err != nil {
		t.Fatal(err)
	}
	var samples []struct {
		Name, Text string
		O200k      int
	}
	if err := json.Unmarshal(data, &samples); err != nil || len(samples) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, sample := range samples {
		least := 0.6
		if strings.HasPrefix(sample.Name, "English") {
			least = 0.85
		}
		ratio := float64(sample.O200k) / float64(budget.Tokens(sample.Text))
		if t.Logf("%s: %.2f", sample.Name, ratio); ratio > 1 || ratio < least {
			t.Errorf("%s: the real count is %.2f times the estimate", sample.Name, ratio)
		}
	}
}
