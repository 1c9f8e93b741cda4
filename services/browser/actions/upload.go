package actions

import (
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/page"
)

func fileUpload(c *Call, args *pb.FileUpload) error {
	return c.do(func(a *page.Act) error { return a.Upload(args.GetFiles()) })
}
