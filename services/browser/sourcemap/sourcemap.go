// Package sourcemap leads from a place in a built script or style sheet to the place in its source.
package sourcemap

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-sourcemap/sourcemap"
	fastjson "github.com/segmentio/encoding/json"
)

// Position is a place in a file. Lines and columns count from 0.
type Position struct {
	URL          string
	Line, Column int
	// Name is what the source calls the identifier there, if the map says.
	Name string
	// Ignored is true where the map marks the file as somebody else's code.
	Ignored bool
}

// InLibrary reports whether the place is outside the application's own code.
func (p Position) InLibrary() bool { return p.Ignored || strings.Contains("/"+p.URL, "/node_modules/") }

// Map is a parsed source map, without the sources' text. A nil Map knows no place.
type Map struct{ sections []section }

type section struct {
	line, column int
	consumer     *sourcemap.Consumer
	sources      []Position
	mapped       []bool // by line
}

type document struct {
	SourceRoot string   `json:"sourceRoot"`
	Sources    []string `json:"sources"`
	Names      []any    `json:"names"`
	Mappings   string   `json:"mappings"`
	Ignore     []int    `json:"ignoreList"`
	OldIgnore  []int    `json:"x_google_ignoreList"`
	Sections   []struct {
		Offset struct{ Line, Column int } `json:"offset"`
		Map    document                   `json:"map"`
	} `json:"sections"`
}

// Parse reads a map. Its sources are resolved against base: its own address, or for an inline map its file's.
func Parse(base string, data []byte) (*Map, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if bytes.HasPrefix(data, []byte(")]}")) { // the format allows this first line
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	var whole document
	if err := fastjson.Unmarshal(data, &whole); err != nil {
		return nil, err
	}
	m := &Map{}
	err := m.add(base, &whole, 0, 0)
	for i := range whole.Sections {
		part := &whole.Sections[i]
		err = errors.Join(err, m.add(base, &part.Map, part.Offset.Line, part.Offset.Column))
	}
	return m, err
}

// add gives the library one section, with numbers for its sources: it shifts the columns of every line of a section,
// and says nothing of ignored sources.
func (m *Map) add(base string, d *document, line, column int) error {
	s := section{line: line, column: column}
	defer func() { m.sections = append(m.sections, s) }()
	if d.Mappings == "" {
		return nil
	}
	numbers := make([]string, len(d.Sources))
	for i, source := range d.Sources {
		numbers[i] = strconv.Itoa(i)
		s.sources = append(s.sources, Position{URL: resolve(base, d.SourceRoot, source)})
	}
	for _, i := range slices.Concat(d.Ignore, d.OldIgnore) {
		if i >= 0 && i < len(s.sources) {
			s.sources[i].Ignored = true
		}
	}
	for segments := range strings.SplitSeq(d.Mappings, ";") {
		s.mapped = append(s.mapped, segments != "")
	}
	bare, err := json.Marshal(map[string]any{"sources": numbers, "names": d.Names, "mappings": d.Mappings})
	if err == nil {
		s.consumer, err = sourcemap.Parse("", bare)
	}
	return err
}

func resolve(base, root, source string) string {
	if root != "" && !strings.Contains(source, "://") {
		source = strings.TrimSuffix(root, "/") + "/" + source
	}
	// A bundler's own scheme is followed by a namespace, and then by the path in the project.
	if scheme, rest, found := strings.Cut(source, "://"); found && !slices.Contains([]string{"http", "https", "file"}, scheme) {
		_, file, _ := strings.Cut(rest, "/")
		file, _, _ = strings.Cut(file, "?")
		return path.Clean(file)
	}
	from, err := url.Parse(base)
	if err != nil || from.Host == "" {
		return source
	}
	resolved, err := from.Parse(source)
	if err != nil {
		return source
	}
	if readable, err := url.PathUnescape(resolved.String()); err == nil {
		return readable
	}
	return resolved.String()
}

// Find returns the source of a place in the built file.
func (m *Map) Find(line, column int) (Position, bool) {
	if m == nil {
		return Position{}, false
	}
	for _, s := range slices.Backward(m.sections) {
		if s.line == line && s.column <= column {
			return s.find(0, column-s.column)
		} else if s.line < line {
			return s.find(line-s.line, column)
		}
	}
	return Position{}, false
}

func (s section) find(line, column int) (Position, bool) {
	if s.consumer == nil || line >= len(s.mapped) || !s.mapped[line] {
		return Position{}, false
	}
	// Before a line's first mapping, the library answers with the last one of an earlier line.
	found := s.at(line, column)
	if found == s.at(line, -1) && found != s.at(line, math.MaxInt32) {
		return Position{}, false
	}
	return found, found.URL != ""
}

func (s section) at(line, column int) (found Position) {
	defer func() { _ = recover() }() // the library does not check a mapping's index into the sources
	source, name, line, column, ok := s.consumer.Source(line+1, column)
	if i, err := strconv.Atoi(source); ok && err == nil && line > 0 && column >= 0 {
		found = s.sources[i]
		found.Line, found.Column, found.Name = line-1, column, name
	}
	return found
}

// Inline returns the map that a data: URL holds.
func Inline(address string) ([]byte, error) {
	kind, data, _ := strings.Cut(address, ",")
	if strings.HasSuffix(kind, ";base64") {
		return base64.RawStdEncoding.DecodeString(strings.TrimRight(data, "="))
	}
	text, err := url.PathUnescape(data)
	return []byte(text), err
}
