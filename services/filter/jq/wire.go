package jq

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// A worker reads requests on its standard input, and answers each on its standard output.
// Both ends are the same program, so the format is private: a fixed header, then the bytes that it counts.

const pipeBuffer = 64 << 10

type requestHeader struct {
	ExpressionBytes, PayloadBytes uint32
	StartTime                     float64
	NullInput                     bool
	Kind                          byte
}

type answerHeader struct {
	Bytes  uint32
	Failed bool
}

// answer holds an expression's outputs, one on each line, or the reason why it failed.
type answer struct {
	text   []byte
	failed bool
}

func writeRequest(w *bufio.Writer, r Request) error {
	header := requestHeader{uint32(len(r.Expression)), uint32(len(r.Payload)), r.StartTime, r.NullInput, r.Kind}
	return writeFrame(w, header, []byte(r.Expression), r.Payload)
}

func readRequest(r io.Reader) (Request, error) {
	var header requestHeader
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil {
		return Request{}, err
	}
	expression, err := readBody(r, header.ExpressionBytes, MaxExpressionBytes)
	if err != nil {
		return Request{}, err
	}
	payload, err := readBody(r, header.PayloadBytes, maxInputBytes)
	return Request{Expression: string(expression), StartTime: header.StartTime, NullInput: header.NullInput, Kind: header.Kind, Payload: payload}, err
}

func writeAnswer(w *bufio.Writer, a answer) error {
	return writeFrame(w, answerHeader{uint32(len(a.text)), a.failed}, a.text)
}

func readAnswer(r io.Reader) (answer, error) {
	var header answerHeader
	if err := binary.Read(r, binary.LittleEndian, &header); err != nil {
		return answer{}, err
	}
	text, err := readBody(r, header.Bytes, maxOutputBytes)
	return answer{text, header.Failed}, err
}

func writeFrame(w *bufio.Writer, header any, bodies ...[]byte) error {
	if err := binary.Write(w, binary.LittleEndian, header); err != nil {
		return err
	}
	for _, body := range bodies {
		if _, err := w.Write(body); err != nil {
			return err
		}
	}
	return w.Flush()
}

func readBody(r io.Reader, size, limit uint32) ([]byte, error) {
	if size > limit {
		return nil, errors.New("the frame is too large")
	}
	body := make([]byte, size)
	_, err := io.ReadFull(r, body)
	return body, err
}
