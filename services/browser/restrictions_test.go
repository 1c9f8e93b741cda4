package browser

import (
	"slices"
	"testing"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

func TestDescribeNamesRestrictions(t *testing.T) {
	service, err := New(Config{BlockedOrigins: []string{"b.test", "a.test"}, Isolated: true, ProxyServer: "http://bob:se@cret@proxy.test:1"})
	must(t, err)
	defer service.Close()
	described, err := service.Describe(t.Context(), &pb.DescribeRequest{})
	must(t, err)
	if got := described.GetRestrictions(); !slices.Equal(got, []string{"--blocked-origins a.test;b.test", "--isolated", "--proxy-server proxy.test:1"}) {
		t.Errorf("got %q", got)
	}
}
