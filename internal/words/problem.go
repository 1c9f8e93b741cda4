package words

import (
	"fmt"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/pagesift/pagesift/internal/catalog"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Problem words why an action failed, as a clause.
func (v Voice) Problem(problem *pb.Problem) string {
	text := problem.GetCause()
	if step := problem.GetStep(); catalog.Find(step.GetTool()) != nil {
		text = fmt.Sprintf("step %d of %d (%s) failed: %s", step.Number, step.Count, v.Tool(step.Tool), text)
	}
	if advice := v.advice(problem.GetAdvice()); advice != "" {
		text += "; " + advice
	}
	return text
}

func (v Voice) advice(advice pb.Advice) string {
	switch advice {
	case pb.Advice_ADVICE_ANSWER_DIALOG:
		return "answer it with " + v.Tool("handle_dialog")
	case pb.Advice_ADVICE_CLOSE_TABS:
		return "close some with " + v.Tool("tabs")
	case pb.Advice_ADVICE_LIST_REQUESTS:
		return v.Tool("network_requests") + " lists them"
	case pb.Advice_ADVICE_LIST_ROUTES:
		return v.Tool("route_list") + " lists them"
	case pb.Advice_ADVICE_OPEN_PAGE:
		return fmt.Sprintf("its tabs are lost, and %s starts it again", v.Tool("navigate"))
	}
	return ""
}

// Status returns the error of a call that ran into a problem.
func (v Voice) Status(code codes.Code, problem *pb.Problem) error {
	plain := status.New(code, v.Problem(problem))
	if detailed, err := plain.WithDetails(problem); err == nil {
		return detailed.Err()
	}
	return plain.Err()
}

// Error puts the error of a call into the voice's words. One that holds no problem is returned as it is.
func (v Voice) Error(err error) error {
	reported := status.Convert(err)
	for _, detail := range reported.Details() {
		if problem, ok := detail.(*pb.Problem); ok {
			return v.Status(reported.Code(), problem)
		}
	}
	return err
}
