package browser

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"google.golang.org/grpc"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

const (
	downloadPieceBytes = 1 << 20
	// receiptLimit is how long a client may take to store a download once it has been sent.
	receiptLimit = time.Minute
)

// A courier takes a session's downloads to its client, one at a time, on the stream that holds the session.
type courier struct {
	stream   grpc.ServerStreamingServer[pb.OpenSessionResponse]
	receipts chan *pb.ConfirmDownloadRequest

	mu   sync.Mutex
	sent uint64
}

// deliver returns the path at which the client has saved the content.
func (c *courier) deliver(name string, content io.Reader) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sent++
	for last := false; !last; {
		piece := &pb.DownloadPiece{Number: c.sent, Name: name, Data: make([]byte, downloadPieceBytes)}
		size, err := io.ReadFull(content, piece.Data)
		piece.Data, piece.Last, last = piece.Data[:size], err != nil, err != nil
		if last && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			piece.Error = err.Error()
		}
		if err := c.stream.Send(&pb.OpenSessionResponse{Download: piece}); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithTimeout(c.stream.Context(), receiptLimit)
	defer cancel()
	for {
		select {
		case receipt := <-c.receipts:
			if receipt.GetNumber() != c.sent {
				continue
			} else if receipt.GetError() != "" {
				return "", errors.New(receipt.GetError())
			}
			return receipt.GetPath(), nil
		case <-ctx.Done():
			return "", errors.New("the client did not say that it had stored it")
		}
	}
}

// ConfirmDownload implements pb.BrowserServiceServer.
func (s *Service) ConfirmDownload(_ context.Context, request *pb.ConfirmDownloadRequest) (*pb.ConfirmDownloadResponse, error) {
	return &pb.ConfirmDownloadResponse{}, s.sessions.use(request.GetSession(), func(found *entry) error {
		select {
		case found.receipts <- request:
			return nil
		default:
			return errors.New("no download is waiting to be confirmed")
		}
	})
}
