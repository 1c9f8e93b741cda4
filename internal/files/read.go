package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"mime"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// MaxReadBytes is the size of the largest file that Read accepts.
const MaxReadBytes = 50 << 20

const maxPathBytes = 4096

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MB", MaxReadBytes>>20)

// Read returns a regular file. A relative path starts at the working directory.
func (g *Guard) Read(path string) (*pb.File, error) {
	at, err := g.locate(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = at.root.Close() }()
	data, err := readRegular(at)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", quote(path), cause(err))
	}
	name := strings.ToValidUTF8(filepath.Base(path), "\uFFFD")
	return &pb.File{Name: name, MimeType: mimeType(name), Data: data}, nil
}

func readRegular(at place) ([]byte, error) {
	// Without O_NONBLOCK, opening a FIFO waits for a writer.
	file, err := at.root.OpenFile(at.name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a directory")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > MaxReadBytes:
		return nil, errTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(file, MaxReadBytes+1)); err != nil {
		return nil, err
	}
	if data.Len() > MaxReadBytes {
		return nil, errTooLarge
	}
	return data.Bytes(), nil
}

// mimeType goes by the extension and has no parameters, like the type that a browser gives a chosen file.
func mimeType(name string) string {
	if mediaType, _, err := mime.ParseMediaType(mime.TypeByExtension(filepath.Ext(name))); err == nil {
		return mediaType
	}
	return "application/octet-stream"
}
