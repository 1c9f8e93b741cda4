package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pagesift/pagesift/internal/frames"
	"github.com/pagesift/pagesift/internal/transport"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const metricsFlag = "--metrics-listen=:0"

// BenchmarkLoad has 25 HTTP clients do 5,000 actions through four processes. It fails on any error, on a reply
// that is not the client's own, and on goroutines or memory that grow after the warm-up.
func BenchmarkLoad(b *testing.B) {
	// The warm-up fills each session's ring of snapshots, which grows until then by design.
	const sessions, warmUp, rounds, perRound = 25, 270, 5, 40
	browser := serve(b, "browser", metricsFlag)
	differ := serve(b, "differ", metricsFlag, "--browser-addr", browser.address())
	filter := serve(b, "filter", metricsFlag, "--differ-addr", differ.address())
	gateway := start(b, "--port", "0", metricsFlag, "--browser-addr", browser.address(), "--filter-addr", filter.address())
	processes := map[string]*process{"browser": browser, "differ": differ, "filter": filter, "gateway": gateway}
	agents := make([]agent, sessions)
	for i := range agents {
		agents[i] = gateway.overHTTP(&http.Client{Transport: &http.Transport{}})
		agents[i].expect("navigate", args{"url": fmt.Sprintf("%s?who=agent%d", pageURL, i)}, "Standing heading")
		if i%2 == 1 {
			agents[i].expect("configure_snapshots", args{"jqExpression": ".changes[]", "filterPattern": "counted"}, "counted")
		}
	}

	type sample struct{ goroutines, heapMiB, residentMiB float64 }
	samples := map[string][]sample{}
	play := func(from, times int) {
		var clients errgroup.Group
		for i, a := range agents {
			clients.Go(func() error { return count(a, fmt.Sprint("agent", i), from, times) })
		}
		must(b, clients.Wait())
		for name, p := range processes {
			read := func(metric string) float64 { return p.metric(http.DefaultClient, metric) }
			// The collector's goal follows the live heap, without the garbage.
			samples[name] = append(samples[name], sample{
				read("go_goroutines"), read("go_memstats_next_gc_bytes") / (1 << 20), read("process_resident_memory_bytes") / (1 << 20),
			})
		}
	}
	play(0, warmUp)
	began := time.Now()
	for round := range rounds {
		play(warmUp+round*perRound, perRound)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(sessions*rounds*perRound/time.Since(began).Seconds(), "actions/s")
	for name, history := range samples {
		b.Logf("%-7s goroutines, heap goal and resident MiB after the warm-up and each 1,000 actions: %.0f", name, history)
		warm, last := history[0], history[rounds]
		if last.goroutines > warm.goroutines*1.1+10 || last.heapMiB > warm.heapMiB*1.1+3 {
			b.Errorf("%s grows from %.0f to %.0f", name, warm, last)
		}
	}
}

func count(a agent, who string, from, times int) error {
	for number := from + 1; number <= from+times; number++ {
		text, err := a.call("click", args{"target": "#count"})
		if err != nil {
			return fmt.Errorf("%s, click %d: %w", who, number, err)
		}
		if !strings.Contains(text, fmt.Sprintf("%s counted %d.", who, number)) || strings.Count(text, "agent") != strings.Count(text, who+" ") {
			return fmt.Errorf("%s, click %d: got %q", who, number, text)
		}
	}
	return nil
}

// BenchmarkFilterReplicas sends inline changes through jq and a pattern. Each replica, with its jq workers,
// is held to a core of its own by taskset. The client needs a further core not to compete with them.
func BenchmarkFilterReplicas(b *testing.B) {
	for _, changes := range []int{20, 1000} {
		for _, replicas := range []int{1, 2} {
			b.Run(fmt.Sprintf("changes=%d/replicas=%d", changes, replicas), func(b *testing.B) { benchmarkFilter(b, changes, replicas) })
		}
	}
}

func benchmarkFilter(b *testing.B, changes, replicas int) {
	const duration, callersEach = 3 * time.Second, 4
	var filters []*process
	for i := range replicas {
		core := strconv.Itoa(runtime.NumCPU() - 1 - i)
		filters = append(filters, launch(b, exec.Command("taskset", "-c", core, binary, "serve", "filter", "--listen", ":0")))
	}
	conn, err := transport.Dial(addresses(filters...), transport.Options{})
	must(b, err)
	defer func() { _ = conn.Close() }()

	frame := &pb.ChangeFrame{}
	for i := range changes {
		frame.Changes = append(frame.Changes, &pb.Change{Type: pb.ChangeType_CHANGE_TYPE_ADDED, Element: &pb.Element{
			Ref: fmt.Sprint("e", i), Role: []string{"button", "link"}[i%2], Name: fmt.Sprint("Item ", i), Tag: "a",
			Attributes: []*pb.Attribute{{Name: "class", Value: "row"}},
		}})
	}
	request := &pb.FilterRequest{
		Source:  &pb.FilterRequest_Changes{Changes: frame},
		Options: &pb.Options{JqExpression: `.changes[] | select(.element.role == "button")`, FilterPattern: `Item 1[0-9]$`},
	}
	load := func(duration time.Duration) float64 {
		var calls atomic.Int64
		var callers errgroup.Group
		began := time.Now()
		for range callersEach * replicas {
			callers.Go(func() error {
				for ; time.Since(began) < duration; calls.Add(1) {
					stream, err := pb.NewFilterServiceClient(conn).Filter(b.Context(), request)
					if err != nil {
						return err
					}
					reply, err := frames.ReceiveOnly(func() (*pb.Reply, error) {
						response, err := stream.Recv()
						return response.GetReply(), err
					})
					if err != nil || reply.GetMatched() != 5 || reply.GetJqError() != "" {
						return fmt.Errorf("got %v: %w", reply, err)
					}
				}
				return nil
			})
		}
		must(b, callers.Wait())
		return float64(calls.Load()) / time.Since(began).Seconds()
	}
	load(duration / 6)
	rate := load(duration)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(rate, "calls/s")
	b.ReportMetric(1000*float64(replicas)/rate, "core-ms/call")
}
