package history

import pb "github.com/pagesift/pagesift/proto/pagesift/v1"

// asOnePage makes a frame hold two snapshots whole, whatever their documents, and nothing that happened between them.
func asOnePage(frame *pb.SnapshotFrame, before, after *Snapshot) *pb.SnapshotFrame {
	frame.Header.Range.OnePage, frame.Header.Whole, frame.Events = true, false, nil
	frame.Before, frame.After = flatten(nil, before.Root.Children, 0), flatten(nil, after.Root.Children, 0)
	return frame
}
