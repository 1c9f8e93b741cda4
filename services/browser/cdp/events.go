package cdp

import "github.com/segmentio/encoding/json"

// Event is a pointer to one of the types that events decode into. Each has only the fields that are used, since rod's
// generated ones are out of date and dear to decode.
type Event any

// events makes the value for each method that is handled. Others are dropped undecoded.
var events = map[string]func() Event{
	"Target.attachedToTarget":            event[Attached],
	"Inspector.targetCrashed":            event[Crashed],
	"Inspector.targetReloadedAfterCrash": event[Restarted],

	"Page.frameAttached":            event[FrameAttached],
	"Page.frameDetached":            event[FrameDetached],
	"Page.frameRequestedNavigation": event[NavigationRequested],
	"Page.frameStartedNavigating":   event[NavigationStarted],
	"Page.frameNavigated":           event[Navigated],
	"Page.navigatedWithinDocument":  event[NavigatedWithinDocument],
	"Page.domContentEventFired":     event[DocumentParsed],
	"Page.frameStoppedLoading":      event[StoppedLoading],
	"Page.windowOpen":               event[WindowOpening],
	"Page.javascriptDialogOpening":  event[DialogOpened],
	"Page.javascriptDialogClosed":   event[DialogClosed],
	"Page.fileChooserOpened":        event[FileChooserOpened],
	"Input.dragIntercepted":         event[DragIntercepted],

	"Runtime.executionContextCreated":   event[WorldCreated],
	"Runtime.executionContextDestroyed": event[WorldDestroyed],
	"Runtime.executionContextsCleared":  event[WorldDestroyed],
	"Runtime.bindingCalled":             event[BindingCalled],
	"Runtime.consoleAPICalled":          event[ConsoleCalled],
	"Runtime.exceptionThrown":           event[ExceptionThrown],
	"Debugger.scriptParsed":             event[ScriptParsed],
	"Debugger.scriptFailedToParse":      event[ScriptParsed],
	"CSS.styleSheetAdded":               event[SheetAdded],
	"Log.entryAdded":                    event[Logged],

	"Network.requestWillBeSent":          event[RequestSent],
	"Network.requestWillBeSentExtraInfo": event[RequestHeadersSent],
	"Network.responseReceived":           event[ResponseReceived],
	"Network.responseReceivedExtraInfo":  event[ResponseHeadersReceived],
	"Network.dataReceived":               event[DataReceived],
	"Network.loadingFinished":            event[LoadingFinished],
	"Network.loadingFailed":              event[LoadingFailed],
	"Network.webSocketFrameReceived":     event[Pushed],
	"Network.eventSourceMessageReceived": event[Pushed],
	"Fetch.requestPaused":                event[RequestPaused],
	"Fetch.authRequired":                 event[RequestPaused],
	"Browser.downloadWillBegin":          event[DownloadBegan],
	"Browser.downloadProgress":           event[DownloadProgressed],

	"WebMCP.toolsAdded":    event[ToolsAdded],
	"WebMCP.toolsRemoved":  event[ToolsRemoved],
	"WebMCP.toolResponded": event[ToolResponded],
}

func event[E any]() Event { return new(E) }

// The events of targets.
type (
	// Attached is a page, frame or worker that waits for Runtime.runIfWaitingForDebugger.
	Attached struct {
		SessionID  string     `json:"sessionId"`
		TargetInfo TargetInfo `json:"targetInfo"`
		// Waiting is false of one that was there before.
		Waiting bool `json:"waitingForDebugger"`
	}
	TargetInfo struct {
		ID      string `json:"targetId"`
		Type    string `json:"type"`
		URL     string `json:"url"`
		Title   string `json:"title"`
		Context string `json:"browserContextId"`
		Opener  string `json:"openerId"`
	}
	// Detached is the last event of a session whose target has gone.
	Detached struct{}
	Crashed  struct{}
	// Restarted is a worker that was stopped, and is paused again as it starts.
	Restarted struct{}
)

// The events of frames and their documents.
type (
	FrameAttached struct {
		FrameID string `json:"frameId"`
		Parent  string `json:"parentFrameId"`
	}
	FrameDetached struct {
		FrameID string `json:"frameId"`
		Reason  string `json:"reason"`
	}
	NavigationRequested struct {
		FrameID     string `json:"frameId"`
		Disposition string `json:"disposition"`
		URL         string `json:"url"`
	}
	NavigationStarted struct {
		FrameID string `json:"frameId"`
		Type    string `json:"navigationType"`
		Loader  string `json:"loaderId"`
		URL     string `json:"url"`
	}
	Navigated struct {
		Frame Frame  `json:"frame"`
		Type  string `json:"type"`
	}
	Frame struct {
		ID             string `json:"id"`
		Parent         string `json:"parentId"`
		Loader         string `json:"loaderId"`
		URL            string `json:"url"`
		Fragment       string `json:"urlFragment"`
		UnreachableURL string `json:"unreachableUrl"`
		MimeType       string `json:"mimeType"`
	}
	NavigatedWithinDocument struct {
		FrameID string `json:"frameId"`
		URL     string `json:"url"`
	}
	DocumentParsed struct{}
	StoppedLoading struct {
		FrameID string `json:"frameId"`
	}
	WindowOpening struct{}
	DialogOpened  struct {
		Type          string `json:"type"`
		Message       string `json:"message"`
		DefaultPrompt string `json:"defaultPrompt"`
	}
	DialogClosed struct {
		Accepted bool `json:"result"`
	}
	FileChooserOpened struct {
		Input DOMBackendNodeID `json:"backendNodeId"`
		Mode  string           `json:"mode"`
	}
	DragIntercepted struct {
		Data json.RawMessage `json:"data"`
	}
	WorldCreated struct {
		Context struct {
			ID      int64  `json:"id"`
			Name    string `json:"name"`
			AuxData struct {
				FrameID   string `json:"frameId"`
				IsDefault bool   `json:"isDefault"`
			} `json:"auxData"`
		} `json:"context"`
	}
	// WorldDestroyed has no ID when all of a session's worlds have gone.
	WorldDestroyed struct {
		ID int64 `json:"executionContextId"`
	}
)
