package catalog

// Testing is the capability of saved tests, which the command line always has.
const Testing = "testing"

func testingTools() []Tool {
	return []Tool{
		{Name: "save", About: "Write the actions since the pages opened, and what each changed, as a test", Example: "save checkout.flow",
			Params: []Param{Text("filename", "Such as checkout.flow").needed()}},
		{Name: "test", About: "Replay saved tests in fresh contexts. Fails on a missing or unexpected change", Example: "test checkout.flow --learn",
			Params: []Param{
				list("files", "", Text("", "")).needed(), boolean("learn", "Loosen what differs; use once after saving"),
				boolean("update", "Accept what differs"), Text("baseUrl", "Instead of the file's"),
			}},
	}
}
