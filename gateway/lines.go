package gateway

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// messageReader passes on only the lines that are JSON-RPC. On any other the SDK would end the connection,
// and the client's pages with it.
type messageReader struct {
	io.Closer
	lines  *bufio.Reader
	refuse func(id string, cause error)
	rest   []byte
}

func (r *messageReader) Read(into []byte) (int, error) {
	for len(r.rest) == 0 {
		line, end, err := r.readLine()
		if err != nil && len(line) == 0 {
			return 0, err
		}
		if message := bytes.TrimSpace(line); len(line) >= mcp.DefaultMaxLineLength {
			r.refuse(idOfLong(line, end), fmt.Errorf("a message may be at most %d MiB", mcp.DefaultMaxLineLength>>20))
		} else if len(message) > 0 && !isMessage(message) {
			r.refuse("null", errors.New("each line must be one JSON-RPC 2.0 message"))
		} else if len(message) > 0 {
			r.rest = append(message, '\n')
		}
	}
	n := copy(into, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// readLine keeps no more of a line than it takes to see that it is too long, and its end.
func (r *messageReader) readLine() (line, end []byte, err error) {
	for {
		part, err := r.lines.ReadSlice('\n')
		if len(line) < mcp.DefaultMaxLineLength {
			line = append(line, part...)
		}
		end = append(end[max(0, len(end)-endBytes):], part[max(0, len(part)-endBytes):]...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, end, err
		}
	}
}

const endBytes = 512

// idOfLong finds the ID of a message that was too long to keep, before its params or after them.
func idOfLong(start, end []byte) string {
	if id := idOf(start); id != "null" {
		return id
	}
	// What follows the last nested value are the outer object's own fields.
	end = bytes.TrimSuffix(bytes.TrimSpace(end), []byte("}"))
	fields := bytes.TrimLeft(end[bytes.LastIndexAny(end, "}]")+1:], ", ")
	return idOf(slices.Concat([]byte("{"), fields, []byte("}")))
}

// idOf returns a message's ID as JSON, which is null if it has none.
func idOf(message []byte) string {
	if id := gjson.GetBytes(message, "id"); (id.Type == gjson.String || id.Type == gjson.Number) && len(id.Raw) < endBytes && gjson.Valid(id.Raw) {
		return id.Raw
	}
	return "null"
}

// isMessage also accepts the batches of older MCP revisions.
func isMessage(line []byte) bool {
	if !json.Valid(line) {
		return false
	}
	var batch []json.RawMessage
	if line[0] != '[' || json.Unmarshal(line, &batch) != nil {
		batch = []json.RawMessage{line}
	}
	for _, message := range batch {
		if _, err := jsonrpc.DecodeMessage(message); err != nil {
			return false
		}
	}
	return len(batch) > 0
}
