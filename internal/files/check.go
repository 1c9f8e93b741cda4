package files

import (
	"fmt"
	"os"
)

// CheckWrite reports why Write would refuse a name, so that a caller can learn it before doing the work.
func (g *Guard) CheckWrite(filename string) error {
	at, err := g.locate(filename)
	if err != nil {
		return err
	}
	defer func() { _ = at.root.Close() }()
	if at.name == "." || os.IsPathSeparator(filename[len(filename)-1]) {
		return fmt.Errorf("cannot write %s: it names a directory", quote(filename))
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, err := at.root.Lstat(at.name); err == nil && !g.isOurs(at) {
		return fmt.Errorf("%w: %s already exists and this run of pagesift did not write it; choose another name", ErrDenied, quote(filename))
	}
	return nil
}
