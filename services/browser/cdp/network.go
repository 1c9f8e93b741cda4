package cdp

import "encoding/base64"

// The events of requests and downloads.
type (
	RequestSent struct {
		ID       string        `json:"requestId"`
		Loader   string        `json:"loaderId"`
		Type     string        `json:"type"`
		Request  HTTPRequest   `json:"request"`
		Date     float64       `json:"wallTime"`
		Time     float64       `json:"timestamp"`
		Redirect *HTTPResponse `json:"redirectResponse"`
	}
	HTTPRequest struct {
		URL      string            `json:"url"`
		Method   string            `json:"method"`
		Headers  map[string]string `json:"headers"`
		Fragment string            `json:"urlFragment"`
		Body     string            `json:"postData"`
		HasBody  bool              `json:"hasPostData"`
	}
	HTTPResponse struct {
		StatusText string            `json:"statusText"`
		Protocol   string            `json:"protocol"`
		Status     int32             `json:"status"`
		Headers    map[string]string `json:"headers"`
	}
	// RequestHeadersSent and ResponseHeadersReceived alone have the cookies. They can come before RequestSent does.
	RequestHeadersSent struct {
		ID      string            `json:"requestId"`
		Headers map[string]string `json:"headers"`
	}
	ResponseHeadersReceived RequestHeadersSent
	ResponseReceived        struct {
		ID       string       `json:"requestId"`
		Response HTTPResponse `json:"response"`
		Time     float64      `json:"timestamp"`
	}
	DataReceived struct {
		ID     string  `json:"requestId"`
		Length int     `json:"dataLength"`
		Time   float64 `json:"timestamp"`
	}
	LoadingFinished struct {
		ID string `json:"requestId"`
	}
	LoadingFailed struct {
		ID            string `json:"requestId"`
		Error         string `json:"errorText"`
		Canceled      bool   `json:"canceled"`
		BlockedReason string `json:"blockedReason"`
		CORS          struct {
			Error string `json:"corsError"`
		} `json:"corsErrorStatus"`
	}
	// RequestPaused is a request, a response or a login that waits for an answer from the Fetch domain.
	RequestPaused struct {
		ID              FetchRequestID      `json:"requestId"`
		Request         HTTPRequest         `json:"request"`
		Type            string              `json:"resourceType"`
		Status          *int                `json:"responseStatusCode"`
		Error           string              `json:"responseErrorReason"`
		ResponseHeaders []*FetchHeaderEntry `json:"responseHeaders"`
		Challenge       *FetchAuthChallenge `json:"authChallenge"`
	}
	DownloadBegan struct {
		ID      string `json:"guid"`
		FrameID string `json:"frameId"`
		Name    string `json:"suggestedFilename"`
	}
	DownloadProgressed struct {
		ID       string  `json:"guid"`
		State    string  `json:"state"`
		Received float64 `json:"receivedBytes"`
		Total    float64 `json:"totalBytes"`
		Path     string  `json:"filePath"`
	}
)

// Body is the reply to Network.getResponseBody and Network.getRequestPostData.
type Body struct {
	Received string `json:"body"`
	Sent     string `json:"postData"`
	Base64   bool   `json:"base64Encoded"`
}

// Bytes returns the body, decoded.
func (b Body) Bytes() []byte {
	if b.Base64 {
		data, _ := base64.StdEncoding.DecodeString(b.Received + b.Sent) // the browser encoded it
		return data
	}
	return []byte(b.Received + b.Sent)
}
