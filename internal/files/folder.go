package files

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// maxFolderEntries bounds the files and folders that ReadAll goes through.
const maxFolderEntries = 5000

// ReadAll returns a file, or the regular files in a folder, each named by its path from that folder on. It follows no
// link inside a folder.
func (g *Guard) ReadAll(name string) ([]*pb.File, error) {
	at, err := g.locate(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = at.root.Close() }()
	folder, err := at.root.OpenRoot(at.name)
	if err != nil {
		file, err := g.Read(name)
		return []*pb.File{file}, err
	}
	defer func() { _ = folder.Close() }()

	var found []*pb.File
	entries, size := 0, 0
	err = fs.WalkDir(folder.FS(), ".", func(inner string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxFolderEntries {
			return fmt.Errorf("it holds more than %d files", maxFolderEntries)
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := readRegular(place{root: folder, name: inner})
		if size += len(data); size > MaxReadBytes {
			return errTooLarge
		}
		inner = strings.ToValidUTF8(path.Join(filepath.Base(at.path), inner), "\uFFFD")
		found = append(found, &pb.File{Name: inner, MimeType: mimeType(inner), Data: data})
		return err
	})
	if err == nil && len(found) == 0 {
		err = errors.New("it holds no files")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder %s: %w", quote(name), cause(err))
	}
	return found, nil
}
