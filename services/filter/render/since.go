package render

// noChangeSince is for a comparison with a checkpoint, whose address or layout may differ though its content does not.
// written is how many rows stood before the content's.
func (w *writer) noChangeSince(written int) {
	sameTitle := w.header.GetBefore().GetTitle() == w.header.GetAfter().GetTitle()
	if sameTitle && len(w.layout.Rows) == written && (!w.Plan.Narrows() || w.Selection.Total == 0) {
		w.Say("No change in content.")
	}
}
