package filter

import (
	"fmt"
	"time"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/filter/render"
	"github.com/pagesift/pagesift/services/filter/sift"
)

// measure reports how much each step removed, and how long the diff and the filters took together.
func (j *job) measure(reply *pb.Reply, source render.Source) {
	s := source.Selection
	page := int(source.Frame.GetHeader().GetPageBytes())
	if page == 0 {
		page = s.Bytes
	}
	reply.JqExpressionUsed, reply.JqPerformance = j.plan.Expression, s.Jq
	reply.CombinedPerformance = &pb.CombinedPerformance{
		DifferentialReduction: sift.Reduction(page, s.Bytes),
		JqReduction:           s.Jq.GetReductionPercent(),
		RipgrepReduction:      s.RipgrepReduction,
		TotalReduction:        sift.Reduction(page, s.KeptBytes),
		TotalTimeMs:           time.Since(j.started).Seconds() * 1000,
	}
}

func statsLine(reply *pb.Reply) string {
	all := reply.GetCombinedPerformance()
	line := fmt.Sprintf("combined_performance: differential_reduction=%.1f%% jq_reduction=%.1f%% ripgrep_reduction=%.1f%% total_reduction=%.1f%% total_time_ms=%.1f",
		all.GetDifferentialReduction(), all.GetJqReduction(), all.GetRipgrepReduction(), all.GetTotalReduction(), all.GetTotalTimeMs())
	if jq := reply.GetJqPerformance(); jq != nil {
		line += fmt.Sprintf("; jq_performance: execution_time_ms=%.1f input_size_bytes=%d output_size_bytes=%d reduction_percent=%.1f",
			jq.GetExecutionTimeMs(), jq.GetInputSizeBytes(), jq.GetOutputSizeBytes(), jq.GetReductionPercent())
	}
	return line
}
