package cdp

import "github.com/go-rod/rod/lib/proto"

// The requests, results and parts of them that are in use, as rod generates them.
type (
	AccessibilityGetFullAXTree = proto.AccessibilityGetFullAXTree

	BrowserBrowserContextID    = proto.BrowserBrowserContextID
	BrowserGetVersion          = proto.BrowserGetVersion
	BrowserGetVersionResult    = proto.BrowserGetVersionResult
	BrowserSetDownloadBehavior = proto.BrowserSetDownloadBehavior

	DOMBackendNodeID       = proto.DOMBackendNodeID
	DOMDescribeNode        = proto.DOMDescribeNode
	DOMDescribeNodeResult  = proto.DOMDescribeNodeResult
	DOMGetBoxModel         = proto.DOMGetBoxModel
	DOMGetBoxModelResult   = proto.DOMGetBoxModelResult
	DOMGetDocument         = proto.DOMGetDocument
	DOMGetFrameOwner       = proto.DOMGetFrameOwner
	DOMGetFrameOwnerResult = proto.DOMGetFrameOwnerResult
	DOMNode                = proto.DOMNode
	DOMRGBA                = proto.DOMRGBA
	DOMResolveNode         = proto.DOMResolveNode
	DOMSetFileInputFiles   = proto.DOMSetFileInputFiles

	EmulationMediaFeature                      = proto.EmulationMediaFeature
	EmulationSetDefaultBackgroundColorOverride = proto.EmulationSetDefaultBackgroundColorOverride
	EmulationSetDeviceMetricsOverride          = proto.EmulationSetDeviceMetricsOverride
	EmulationSetEmulatedMedia                  = proto.EmulationSetEmulatedMedia
	EmulationSetFocusEmulationEnabled          = proto.EmulationSetFocusEmulationEnabled
	EmulationSetTouchEmulationEnabled          = proto.EmulationSetTouchEmulationEnabled

	FetchAuthChallenge         = proto.FetchAuthChallenge
	FetchAuthChallengeResponse = proto.FetchAuthChallengeResponse
	FetchContinueRequest       = proto.FetchContinueRequest
	FetchContinueResponse      = proto.FetchContinueResponse
	FetchContinueWithAuth      = proto.FetchContinueWithAuth
	FetchEnable                = proto.FetchEnable
	FetchFailRequest           = proto.FetchFailRequest
	FetchFulfillRequest        = proto.FetchFulfillRequest
	FetchHeaderEntry           = proto.FetchHeaderEntry
	FetchRequestID             = proto.FetchRequestID
	FetchRequestPattern        = proto.FetchRequestPattern

	InputDispatchKeyEvent       = proto.InputDispatchKeyEvent
	InputDispatchKeyEventType   = proto.InputDispatchKeyEventType
	InputDispatchMouseEvent     = proto.InputDispatchMouseEvent
	InputDispatchMouseEventType = proto.InputDispatchMouseEventType
	InputDragData               = proto.InputDragData
	InputDragDataItem           = proto.InputDragDataItem
	InputInsertText             = proto.InputInsertText
	InputMouseButton            = proto.InputMouseButton
	InputSetInterceptDrags      = proto.InputSetInterceptDrags

	LogEnable = proto.LogEnable

	NetworkEmulateNetworkConditions   = proto.NetworkEmulateNetworkConditions
	NetworkEnable                     = proto.NetworkEnable
	NetworkErrorReason                = proto.NetworkErrorReason
	NetworkGetRequestPostData         = proto.NetworkGetRequestPostData
	NetworkGetResponseBody            = proto.NetworkGetResponseBody
	NetworkRequestID                  = proto.NetworkRequestID
	NetworkSearchInResponseBody       = proto.NetworkSearchInResponseBody
	NetworkSearchInResponseBodyResult = proto.NetworkSearchInResponseBodyResult
	NetworkSetBypassServiceWorker     = proto.NetworkSetBypassServiceWorker
	NetworkSetCacheDisabled           = proto.NetworkSetCacheDisabled

	PageAddScriptToEvaluateOnNewDocument = proto.PageAddScriptToEvaluateOnNewDocument
	PageBringToFront                     = proto.PageBringToFront
	PageCaptureScreenshot                = proto.PageCaptureScreenshot
	PageCaptureScreenshotFormat          = proto.PageCaptureScreenshotFormat
	PageCreateIsolatedWorld              = proto.PageCreateIsolatedWorld
	PageEnable                           = proto.PageEnable
	PageFrameID                          = proto.PageFrameID
	PageGetLayoutMetrics                 = proto.PageGetLayoutMetrics
	PageGetLayoutMetricsResult           = proto.PageGetLayoutMetricsResult
	PageGetNavigationHistory             = proto.PageGetNavigationHistory
	PageGetNavigationHistoryResult       = proto.PageGetNavigationHistoryResult
	PageHandleJavaScriptDialog           = proto.PageHandleJavaScriptDialog
	PageNavigate                         = proto.PageNavigate
	PageNavigateToHistoryEntry           = proto.PageNavigateToHistoryEntry
	PagePrintToPDF                       = proto.PagePrintToPDF
	PageReload                           = proto.PageReload
	PageSetInterceptFileChooserDialog    = proto.PageSetInterceptFileChooserDialog
	PageStopLoading                      = proto.PageStopLoading
	PageViewport                         = proto.PageViewport

	PerformanceEnable     = proto.PerformanceEnable
	PerformanceGetMetrics = proto.PerformanceGetMetrics

	Request = proto.Request

	RuntimeCallArgument            = proto.RuntimeCallArgument
	RuntimeCallFunctionOn          = proto.RuntimeCallFunctionOn
	RuntimeEnable                  = proto.RuntimeEnable
	RuntimeEvaluate                = proto.RuntimeEvaluate
	RuntimeExecutionContextID      = proto.RuntimeExecutionContextID
	RuntimeReleaseObjectGroup      = proto.RuntimeReleaseObjectGroup
	RuntimeRemoteObjectID          = proto.RuntimeRemoteObjectID
	RuntimeRunIfWaitingForDebugger = proto.RuntimeRunIfWaitingForDebugger
	RuntimeTerminateExecution      = proto.RuntimeTerminateExecution

	SecuritySetIgnoreCertificateErrors = proto.SecuritySetIgnoreCertificateErrors

	StorageClearCookies = proto.StorageClearCookies
	StorageGetCookies   = proto.StorageGetCookies

	TargetAttachToTarget             = proto.TargetAttachToTarget
	TargetCloseTarget                = proto.TargetCloseTarget
	TargetCreateBrowserContext       = proto.TargetCreateBrowserContext
	TargetCreateBrowserContextResult = proto.TargetCreateBrowserContextResult
	TargetCreateTarget               = proto.TargetCreateTarget
	TargetCreateTargetResult         = proto.TargetCreateTargetResult
	TargetDetachFromTarget           = proto.TargetDetachFromTarget
	TargetDisposeBrowserContext      = proto.TargetDisposeBrowserContext
	TargetGetTargetInfo              = proto.TargetGetTargetInfo
	TargetGetTargets                 = proto.TargetGetTargets
	TargetSessionID                  = proto.TargetSessionID
	TargetSetAutoAttach              = proto.TargetSetAutoAttach
	TargetTargetID                   = proto.TargetTargetID
)

// The values of their enumerations.
const (
	BrowserSetDownloadBehaviorBehaviorAllowAndName = proto.BrowserSetDownloadBehaviorBehaviorAllowAndName
	BrowserSetDownloadBehaviorBehaviorDefault      = proto.BrowserSetDownloadBehaviorBehaviorDefault

	DOMShadowRootTypeClosed = proto.DOMShadowRootTypeClosed

	FetchAuthChallengeResponseResponseCancelAuth         = proto.FetchAuthChallengeResponseResponseCancelAuth
	FetchAuthChallengeResponseResponseProvideCredentials = proto.FetchAuthChallengeResponseResponseProvideCredentials

	InputDispatchKeyEventTypeKeyDown         = proto.InputDispatchKeyEventTypeKeyDown
	InputDispatchKeyEventTypeKeyUp           = proto.InputDispatchKeyEventTypeKeyUp
	InputDispatchKeyEventTypeRawKeyDown      = proto.InputDispatchKeyEventTypeRawKeyDown
	InputDispatchMouseEventTypeMouseMoved    = proto.InputDispatchMouseEventTypeMouseMoved
	InputDispatchMouseEventTypeMousePressed  = proto.InputDispatchMouseEventTypeMousePressed
	InputDispatchMouseEventTypeMouseReleased = proto.InputDispatchMouseEventTypeMouseReleased
	InputDispatchMouseEventTypeMouseWheel    = proto.InputDispatchMouseEventTypeMouseWheel
	InputMouseButtonLeft                     = proto.InputMouseButtonLeft

	NetworkErrorReasonBlockedByClient = proto.NetworkErrorReasonBlockedByClient
	NetworkResourceTypeFetch          = proto.NetworkResourceTypeFetch
	NetworkResourceTypeXHR            = proto.NetworkResourceTypeXHR

	PerformanceEnableTimeDomainThreadTicks = proto.PerformanceEnableTimeDomainThreadTicks
)
