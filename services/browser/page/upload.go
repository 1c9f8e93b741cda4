package page

import (
	"cmp"
	"errors"
	"slices"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
	"github.com/pagesift/pagesift/services/browser/cdp"
)

type chooser struct {
	session  *cdp.Session
	input    cdp.DOMBackendNodeID
	multiple bool
}

// Upload answers the open file chooser. No files cancel it.
func (a *Act) Upload(uploads []*pb.File) error {
	t, g := a.tab, a.tab.group
	g.mu.Lock()
	open := t.chooser
	g.mu.Unlock()
	if open == nil {
		return errors.New("no file chooser is open; click the file input or its button first")
	}
	answer := a.fillInput
	if open.input == 0 {
		answer = a.answerPicker
	}
	if err := answer(open, uploads); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.chooser == open {
		t.chooser = nil
	}
	return nil
}

// These run on a file input. The browser lists a folder in the background.
const (
	awaitChangeScript = `function () { return new Promise((resolve) => this.addEventListener('change', () => resolve(), { once: true })); }`
	attachScript      = `function (files) {
		const data = new DataTransfer();
		for (const { name, type, bytes } of files) {
			const text = atob(bytes ?? ''), content = new Uint8Array(text.length);
			for (let i = 0; i < text.length; i++) content[i] = text.charCodeAt(i);
			data.items.add(new File([content], name, { type }));
		}
		this.files = data.files;
		for (const type of ['input', 'change']) this.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
	}`
)

func (a *Act) fillInput(open *chooser, uploads []*pb.File) error {
	if len(uploads) == 0 {
		a.Begin()
		return nil
	}
	describe := open.session.Start(cdp.DOMDescribeNode{BackendNodeID: open.input})
	resolve := open.session.Start(cdp.DOMResolveNode{BackendNodeID: open.input, ObjectGroup: objectGroup})
	defer open.session.Send(cdp.RuntimeReleaseObjectGroup{ObjectGroup: objectGroup})
	described, describeErr := cdp.As[cdp.DOMDescribeNodeResult](a.tab.wait(a.ctx, describe, settleLimit))
	input, err := cdp.As[cdp.Resolved](a.tab.wait(a.ctx, resolve, settleLimit))
	if err := cmp.Or(describeErr, err); err != nil {
		return err
	}
	onInput := func(script string, args ...any) *cdp.Call {
		return open.session.Start(cdp.Raw{Method: "Runtime.callFunctionOn", Params: map[string]any{
			"objectId": input.Object.ID, "functionDeclaration": script, "awaitPromise": true, "arguments": []any{map[string]any{"value": args}},
		}})
	}

	folder := slices.Contains(described.Node.Attributes, "webkitdirectory")
	paths, err := a.stageFor(uploads, folder, open.multiple)
	if errors.Is(err, errElsewhere) && !folder {
		var files []any
		for _, upload := range uploads {
			files = append(files, map[string]any{"name": upload.Name, "type": upload.MimeType, "bytes": upload.Data})
		}
		a.Begin()
		return a.deliver(onInput(attachScript, files...))
	}
	if err != nil {
		return err
	}
	a.Begin()
	var listed *cdp.Call
	if folder {
		listed = onInput(awaitChangeScript)
	}
	err = a.deliver(open.session.Start(cdp.DOMSetFileInputFiles{Files: paths, BackendNodeID: open.input}))
	if err != nil || listed == nil {
		return err
	}
	return a.deliver(listed)
}

// answerPicker answers showOpenFilePicker or showDirectoryPicker, in the way that the sensor's pickers.js describes.
func (a *Act) answerPicker(_ *chooser, uploads []*pb.File) error {
	for _, v := range a.tab.Mirror.views() {
		picker, _ := a.tab.ask(a.ctx, v.call("describePicker")) // a frame that cannot say has none
		wants := picker.Get("wants").Str
		if wants == "" {
			continue
		}
		paths, err := a.stageFor(uploads, wants == "folder", wants == "files")
		if err != nil {
			return err
		}
		project, err := a.tab.Layout.projection(a.ctx, v)
		if err != nil {
			return err
		}
		a.Begin()
		if err := a.deliver(v.call("answerPicker", len(paths) > 0)); err != nil || len(paths) == 0 {
			return err
		}
		return cmp.Or(a.Mouse().dropPaths(project(pointOf(picker)), paths, nil), a.deliver(v.call("awaitPicked")))
	}
	if len(uploads) > 0 {
		return errors.New("the page's picker asks where to save a file, and can only be cancelled")
	}
	return nil
}
