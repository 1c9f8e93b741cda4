package sift

import (
	"fmt"
	"runtime"
	"testing"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/document"
)

func TestMatchesKeepTheirOrderOnManyThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	records := make([]document.Record, 2003)
	for i := range records {
		records[i].Change = &pb.Change{Element: &pb.Element{Name: fmt.Sprint(i)}}
	}
	plan, err := Compile(t.Context(), &pb.Options{FilterPattern: "[02468]$"}, false)
	if err != nil {
		t.Fatal(err)
	}
	s, err := plan.Select(t.Context(), nil, Input{Records: records})
	if err != nil || len(s.Hits) != 1002 {
		t.Fatalf("%d hits, and %v", len(s.Hits), err)
	}
	for n, hit := range s.Hits {
		if hit.Record != &records[2*n] {
			t.Fatalf("hit %d is %v", n, hit.Change)
		}
	}
}
