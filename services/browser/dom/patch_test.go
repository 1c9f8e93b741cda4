package dom

import "testing"

// FuzzApply checks that no patch panics or hangs, and that one which is taken leaves the root where it was.
func FuzzApply(f *testing.F) {
	const page = `[0,3,"hi",1,2,"p",0,0,1,"id","a",0,2,2,1,3,2,1,1,2]`
	f.Add(`[0,3,"bye",2,1,0]`)
	f.Add(`[1,4,"input",0,0,0,4,"","","v","",2,2,2,4,3]`)
	f.Add(`[2,2,1,2,2,1,0]`)
	f.Add(`[2,2,1,1,2,2,0]`)
	f.Add(`[1,4,"p",0,0,99999999999]`)
	f.Fuzz(func(t *testing.T, patch string) {
		d := NewDocument()
		if _, err := d.Apply(page); err != nil || d.Node(3).Parent.Attr("id") != "a" {
			t.Fatalf("the page was not built: %v", err)
		}
		if _, err := d.Apply(patch); err == nil && (d.Node(RootID) != d.Root || d.Root.Parent != nil) {
			t.Error("the root was moved or removed")
		}
	})
}
