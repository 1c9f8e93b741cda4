package cdp

import "github.com/segmentio/encoding/json"

// Values and errors of a page's scripts.
type (
	// Evaluation is the reply to Runtime.evaluate and Runtime.callFunctionOn.
	Evaluation struct {
		Result    Object     `json:"result"`
		Exception *Exception `json:"exceptionDetails"`
	}
	// Object is a value, or a handle on one.
	Object struct {
		ID          RuntimeRemoteObjectID `json:"objectId"`
		Type        string                `json:"type"`
		Subtype     string                `json:"subtype"`
		Description string                `json:"description"`
		Value       json.RawMessage       `json:"value"`
		Preview     *Preview              `json:"preview"`
		Custom      struct {
			Header string `json:"header"`
		} `json:"customPreview"`
	}
	Preview struct {
		Overflow   bool `json:"overflow"`
		Properties []struct {
			Name  string `json:"name"`
			Type  string `json:"type"`
			Value string `json:"value"`
		} `json:"properties"`
	}
	Exception struct {
		Text   string  `json:"text"`
		Thrown *Object `json:"exception"`
		Stack  Stack   `json:"stackTrace"`
	}
	Stack struct {
		Frames []CallFrame `json:"callFrames"`
	}
	// CallFrame counts lines and columns from 0.
	CallFrame struct {
		Function string `json:"functionName"`
		ScriptID string `json:"scriptId"`
		URL      string `json:"url"`
		Line     int    `json:"lineNumber"`
		Column   int    `json:"columnNumber"`
	}
)

// BindingCalled is a script's call of a function that Runtime.addBinding gave it.
type BindingCalled struct {
	Payload string `json:"payload"`
	World   int64  `json:"executionContextId"`
}

// The events of the console.
type (
	ConsoleCalled struct {
		Type      string   `json:"type"`
		Args      []Object `json:"args"`
		Stack     Stack    `json:"stackTrace"`
		Timestamp float64  `json:"timestamp"`
	}
	ExceptionThrown struct {
		Details   Exception `json:"exceptionDetails"`
		Timestamp float64   `json:"timestamp"`
	}
	// Logged is a message of the browser's own.
	Logged struct {
		Entry struct {
			Source    string  `json:"source"`
			Level     string  `json:"level"`
			Text      string  `json:"text"`
			RequestID string  `json:"networkRequestId"`
			Timestamp float64 `json:"timestamp"`
		} `json:"entry"`
	}
)
