package files

import (
	"os"
	"path/filepath"
	"slices"
)

// UseRoots also grants the folders of the user's workspace. The first of them stands in for a working directory that
// grants nothing. They are asked for whenever the Guard's own folders are not enough, since they may change.
func (g *Guard) UseRoots(ask func() []string) { g.askRoots.Store(&ask) }

func (g *Guard) roots() []string {
	ask := g.askRoots.Load()
	if ask == nil {
		return nil
	}
	return slices.DeleteFunc((*ask)(), func(dir string) bool { return !isDir(dir) || !isProject(dir) })
}

// inWorkspace makes a path absolute.
func (g *Guard) inWorkspace(path string) string {
	if !g.workDirGranted && !filepath.IsAbs(path) {
		if roots := g.roots(); len(roots) > 0 {
			return filepath.Join(roots[0], path)
		}
	}
	return g.absolute(path)
}

// rootAbove finds the root that is or holds an existing path.
func (g *Guard) rootAbove(path string) (string, bool) {
	for roots := g.roots(); path != filepath.Dir(path); path = filepath.Dir(path) {
		if slices.ContainsFunc(roots, func(root string) bool { return sameFile(path, root) }) {
			return path, true
		}
	}
	return "", false
}

// isProject is false for the root and the home directory, where MCP clients start servers by default.
func isProject(dir string) bool {
	home, _ := os.UserHomeDir()
	return dir != filepath.Dir(dir) && !sameFile(dir, home)
}
