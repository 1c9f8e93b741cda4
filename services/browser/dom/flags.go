package dom

//go:generate go test -run TestSensorHasTheFlags -update

// Flags are the yes-or-no facts about an element. The sensor's flags.js is generated from this list.
type Flags uint32

// Of the facts of style and layout, an element under a Hidden one has none.
const (
	Hidden         Flags = 1 << iota // display: none
	Invisible                        // visibility is hidden or collapse; a descendant may be visible again
	Collapsed                        // content-visibility: hidden, so its children are not rendered
	Block                            // starts a line of its own
	InlineBox                        // inline-block and the like: in the line, but set apart from its neighbours
	Pointer                          // cursor: pointer, which is inherited
	Uppercase                        // text-transform
	Lowercase                        // text-transform
	Capitalize                       // text-transform
	Scrollable                       // has more content than it shows, and a person can scroll it
	Listens                          // has a click, mouse or pointer listener of its own
	Checked                          // a checkbox or radio button is checked, or an option selected
	Indeterminate                    // a checkbox is neither
	Password                         // is or ever was a field for a password, a card number or its security code
	Modal                            // a dialog opened with showModal
	Transparent                      // opacity: 0, which holds for all within it
	Untouchable                      // pointer-events: none, which is inherited
	Sizeless                         // font-size: 0, which is inherited
	Preformatted                     // its spaces show as written, which is inherited
	Floating                         // position is absolute or fixed
	OutOfSight                       // its box is clipped away, or lies where no scrolling leads; a descendant's may not
	Pinhole                          // it is OutOfSight by being cut to a point, as text for screen readers is
	Partial                          // a list that has only the rows in view, and blank space for the others
	Disclosed                        // a closed details element whose content a style sheet shows
	FormAssociated                   // a custom element that labels can name
	EditingHost                      // editable without the attribute: a body in design mode, or the host of an EditContext
)
