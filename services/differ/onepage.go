package differ

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/origin"
	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/internal/treematch"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// addresses are the attributes that change what an element does or shows, though its line stays the same.
var addresses = []string{"href", "src", "action"}

// asOnePage returns the old snapshot with the refs of the new one, so that two documents compare as one does.
// Its origin becomes the new one's, for two deployments.
func asOnePage(pair *pb.SnapshotFrame) []*pb.Node {
	header, before, after := pair.GetHeader(), slices.Clone(pair.GetBefore()), pair.GetAfter()
	from, to := origin.Of(header.GetBefore().GetUrl()), origin.Of(header.GetAfter().GetUrl())
	moved := func(text string) string { return text }
	if from != to && from != "" && to != "" {
		moved = strings.NewReplacer(from, to).Replace
	}
	for j, node := range before {
		before[j] = proto.CloneOf(node)
		if e := before[j].GetElement(); e != nil {
			e.Name, e.Text, e.Value = moved(e.Name), moved(e.Text), moved(e.Value)
			for _, attribute := range slices.Concat(e.States, e.Attributes) {
				attribute.Value = moved(attribute.Value)
			}
		}
	}
	for i, j := range treematch.Match(outline(before), outline(after)) {
		if j == treematch.None || before[j].GetElement() == nil {
			continue
		}
		old, now := before[j].GetElement(), after[i].GetElement()
		// A page that is built again has new generated IDs and classes, which nobody sees.
		if old.Ref != now.GetRef() || header.GetBefore().GetDocument() != header.GetAfter().GetDocument() {
			old.Ref, old.Attributes = now.GetRef(), withAddressesOf(old, now.GetAttributes())
		}
	}
	return before
}

func withAddressesOf(old *pb.Element, attributes []*pb.Attribute) []*pb.Attribute {
	attributes = slices.Clone(attributes)
	for i, attribute := range attributes {
		j := slices.IndexFunc(old.Attributes, func(former *pb.Attribute) bool { return former.GetName() == attribute.GetName() })
		if j >= 0 && slices.Contains(addresses, attribute.GetName()) {
			attributes[i] = old.Attributes[j]
		}
	}
	return attributes
}

func outline(nodes []*pb.Node) []treematch.Node {
	lines := make([]treematch.Node, len(nodes))
	for i, node := range nodes {
		e := node.GetElement()
		lines[i] = treematch.Node{Depth: int(node.GetDepth()), ID: e.GetRef(), Kind: e.GetRole(), Label: e.GetName()}
		if e.GetName() == "" {
			lines[i].Label = snapshot.Content(e)
		}
	}
	return lines
}
