package client

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pagesift/pagesift/internal/files"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// downloadGrace is how long a session's end waits for a download that is on its way from the browser.
const downloadGrace = time.Minute

// An inbox stores the downloads that the browser sends on the stream that holds a session, also between calls.
type inbox struct {
	// files is that of the latest caller.
	files   atomic.Pointer[files.Guard]
	storing atomic.Pointer[chan struct{}] // closed once the latest download is stored
}

// serve returns when the stream has ended.
func (in *inbox) serve(ctx context.Context, browser pb.BrowserServiceClient, session string, stream pb.BrowserService_OpenSessionClient) {
	for {
		first, err := stream.Recv()
		if err != nil {
			return
		}
		stored := make(chan struct{})
		in.storing.Store(&stored)
		content := &pieces{stream: stream, piece: first.GetDownload()}
		receipt := &pb.ConfirmDownloadRequest{Session: session, Number: first.GetDownload().GetNumber()}
		path, err := in.files.Load().SaveDownload(first.GetDownload().GetName(), content)
		if receipt.Path = strings.ToValidUTF8(path, "\uFFFD"); err != nil {
			receipt.Error = strings.ToValidUTF8(err.Error(), "\uFFFD")
			_, _ = io.Copy(io.Discard, content) // the next download follows it
		}
		close(stored)
		_, _ = browser.ConfirmDownload(ctx, receipt) // without it the browser tells of a failure
	}
}

func (in *inbox) finish() {
	if stored := in.storing.Load(); stored != nil {
		select {
		case <-*stored:
		case <-time.After(downloadGrace):
		}
	}
}

// pieces reads one download.
type pieces struct {
	stream pb.BrowserService_OpenSessionClient
	piece  *pb.DownloadPiece
}

func (p *pieces) Read(buffer []byte) (int, error) {
	for len(p.piece.GetData()) == 0 {
		if p.piece.GetError() != "" {
			return 0, errors.New(p.piece.GetError())
		} else if p.piece.GetLast() {
			return 0, io.EOF
		}
		next, err := p.stream.Recv()
		if err != nil {
			return 0, io.ErrUnexpectedEOF
		}
		p.piece = next.GetDownload()
	}
	size := copy(buffer, p.piece.Data)
	p.piece.Data = p.piece.Data[size:]
	return size, nil
}
