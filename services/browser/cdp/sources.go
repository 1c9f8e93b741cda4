package cdp

// Where a page's scripts and style sheets come from. Lines and columns count from 0.
type (
	ScriptParsed struct {
		ID      string `json:"scriptId"`
		URL     string `json:"url"`
		Map     string `json:"sourceMapURL"`
		Line    int    `json:"startLine"`
		Column  int    `json:"startColumn"`
		EndLine int    `json:"endLine"`
		// Named is true if the script gave itself its URL, as evaluated code does.
		Named   bool `json:"hasSourceURL"`
		Context struct {
			FrameID string `json:"frameId"`
		} `json:"executionContextAuxData"`
	}
	SheetAdded struct {
		Header Sheet `json:"header"`
	}
	Sheet struct {
		ID      string           `json:"styleSheetId"`
		FrameID string           `json:"frameId"`
		URL     string           `json:"sourceURL"`
		Map     string           `json:"sourceMapURL"`
		Named   bool             `json:"hasSourceURL"`
		Owner   DOMBackendNodeID `json:"ownerNode"`
		Line    float64          `json:"startLine"`
		Column  float64          `json:"startColumn"`
	}
	// Location is a place in a script.
	Location struct {
		ScriptID string `json:"scriptId"`
		Line     int    `json:"lineNumber"`
		Column   int    `json:"columnNumber"`
	}
	// Listeners is the reply to DOMDebugger.getEventListeners.
	Listeners struct {
		All []struct {
			Location
			Type string `json:"type"`
		} `json:"listeners"`
	}
	// Properties is the reply to Runtime.getProperties.
	Properties struct {
		Own      []Property `json:"result"`
		Internal []Property `json:"internalProperties"`
	}
	Property struct {
		Name  string `json:"name"`
		Value Object `json:"value"`
	}
)

// Pushed is a message from a server, on a WebSocket or an event stream.
type Pushed struct {
	Connection string `json:"requestId"`
	Event      string `json:"data"`
	Frame      struct {
		Data string `json:"payloadData"`
	} `json:"response"`
}
