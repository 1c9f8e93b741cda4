package pagesiftv1

// OpensPage reports whether the action starts by opening a page, and so can go ahead when the earlier ones are lost.
func (x *Action) OpensPage() bool {
	if steps := x.GetBatch().GetSteps(); len(steps) > 0 {
		x = steps[0]
	}
	return x.GetNavigate() != nil || x.GetTabs().GetAction() == "new"
}
