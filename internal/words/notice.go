package words

import (
	"cmp"
	"fmt"

	"github.com/pagesift/pagesift/internal/snapshot"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// Notice words a notice.
func (v Voice) Notice(notice *pb.Notice) string {
	if notice.Tab != nil {
		return fmt.Sprintf("Tab %d: %s", notice.GetTab(), v.sentence(notice))
	}
	return v.sentence(notice)
}

func (v Voice) sentence(notice *pb.Notice) string {
	switch kind := notice.GetKind().(type) {
	case *pb.Notice_Dialog:
		return fmt.Sprintf("Open %s; %s.", Dialog(kind.Dialog), v.advice(pb.Advice_ADVICE_ANSWER_DIALOG))
	case *pb.Notice_FileChooser:
		return fmt.Sprintf("Open file chooser; answer it with %s.", v.Tool("file_upload"))
	case *pb.Notice_LoadError:
		return fmt.Sprintf("The page could not be loaded: %s.", kind.LoadError)
	case *pb.Notice_TabOpened:
		return fmt.Sprintf("New tab %d: %s (%s selects it)", kind.TabOpened.GetIndex(), Tab(kind.TabOpened), v.Tool("tabs"))
	case *pb.Notice_TabClosed:
		return tabClosed(kind.TabClosed)
	case *pb.Notice_Download:
		return download(kind.Download)
	case *pb.Notice_PageTools:
		return "The page offers WebMCP tools; " + v.Tool("webmcp_list") + " lists them."
	case *pb.Notice_Pdf:
		return fmt.Sprintf("The document is a PDF, whose text is not in the snapshot; %s gives it.", v.Tool("read"))
	case *pb.Notice_NoNewPage:
		return "The navigation ended without a new page."
	case *pb.Notice_BrowserRestarted:
		return "The browser had stopped and was started again; the earlier tabs are lost."
	case *pb.Notice_StaticLeftOut:
		return fmt.Sprintf("%d static resources are left out; %s lists them.", kind.StaticLeftOut, v.Argument("static", true))
	case *pb.Notice_ExternalLink:
		return fmt.Sprintf("The page asked to open %s in another application, which was not done.", snapshot.Message(kind.ExternalLink))
	}
	return notice.GetOther()
}

// Dialog names a dialog: confirm dialog "Delete it?".
func Dialog(dialog *pb.Dialog) string {
	if dialog.GetType() == "beforeunload" {
		return "dialog that asks whether to leave the page"
	}
	text := fmt.Sprintf("%s dialog %s", dialog.GetType(), snapshot.Quote(dialog.GetMessage()))
	if dialog.GetDefaultPrompt() != "" {
		text += " with the default " + snapshot.Quote(dialog.GetDefaultPrompt())
	}
	return text
}

// Tab gives a tab's title, address and context.
func Tab(tab *pb.Tab) string {
	text := snapshot.Message(tab.GetUrl())
	if title := tab.GetTitle(); title != "" && title != text {
		text = snapshot.Quote(title) + " " + text
	}
	if tab.GetContext() != "" {
		text += " in context " + snapshot.Quote(tab.GetContext())
	}
	return text
}

func tabClosed(tab *pb.TabClosed) string {
	how := "closed"
	if tab.GetCrashed() {
		how = "crashed"
	} else if tab.GetReleased() {
		how = "is the user's, and was left open"
	}
	switch {
	case tab.GetUrl() != "":
		return fmt.Sprintf("A tab opened at %s and %s.", snapshot.Message(tab.GetUrl()), how)
	case tab != nil && tab.Current != nil:
		return fmt.Sprintf("Tab %d %s. Now on tab %d.", tab.GetIndex(), how, tab.GetCurrent())
	}
	return fmt.Sprintf("Tab %d %s.", tab.GetIndex(), how)
}

func download(d *pb.Download) string {
	name := snapshot.Quote(d.GetName())
	switch end := d.GetEnd().(type) {
	case *pb.Download_Path:
		return "Downloaded " + snapshot.Message(end.Path)
	case *pb.Download_RemotePath:
		return fmt.Sprintf("Downloaded %s to %s on the browser's machine", name, snapshot.Message(end.RemotePath))
	case *pb.Download_Error:
		return fmt.Sprintf("The download of %s could not be saved: %s.", name, end.Error)
	case *pb.Download_Cancelled:
		return fmt.Sprintf("The download of %s was cancelled.", name)
	}
	return fmt.Sprintf("Downloading %s; a later reply says where it was saved.", name)
}

// Other returns a notice that is only a sentence.
func Other(sentence string) *pb.Notice { return &pb.Notice{Kind: &pb.Notice_Other{Other: sentence}} }

// Event returns a notice as an event.
func Event(notice *pb.Notice) *pb.Event {
	return &pb.Event{Kind: &pb.Event_Notice{Notice: MCP.Notice(notice)}, Typed: notice}
}

// Reword puts the sentences of a frame, which come in the words of MCP, into the voice's own.
func (v Voice) Reword(frame *pb.ChangeFrame) {
	if v == MCP {
		return
	}
	reword := func(sentences []string, notices []*pb.Notice) {
		for i := range min(len(sentences), len(notices)) {
			sentences[i] = cmp.Or(v.Notice(notices[i]), sentences[i])
		}
	}
	header := frame.GetHeader()
	reword(header.GetBefore().GetBlockers(), header.GetBefore().GetBlocking())
	reword(header.GetAfter().GetBlockers(), header.GetAfter().GetBlocking())
	reword(header.GetOutcome().GetNotes(), header.GetOutcome().GetNoted())
	for _, event := range frame.GetEvents() {
		// A kind that is newer than this program keeps the sentence that it came with.
		if event.GetTyped().GetKind() != nil {
			event.Kind = &pb.Event_Notice{Notice: v.Notice(event.Typed)}
		}
	}
}
