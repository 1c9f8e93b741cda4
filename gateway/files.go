package gateway

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/pagesift/pagesift/internal/files"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// maxActionBytes leaves room for the rest of the message within the transport's limit.
const maxActionBytes = files.MaxReadBytes + 1<<20

// attachFiles reads the files of an upload or a drop, since the browser may be on another machine.
func attachFiles(g *Gateway, checked args, action *pb.Action) error {
	for _, path := range get[[]any](checked, "paths") {
		file, err := g.config.Files.Read(path.(string))
		if err != nil {
			return err
		}
		if drop := action.GetDrop(); drop != nil {
			drop.Files = append(drop.Files, file)
		} else {
			action.GetFileUpload().Files = append(action.GetFileUpload().Files, file)
		}
		if err := checkSize(action); err != nil {
			return err
		}
	}
	return nil
}

func attachStorageState(g *Gateway, checked args, action *pb.Action) (err error) {
	action.GetSetStorageState().File, err = g.config.Files.Read(get[string](checked, "filename"))
	return err
}

func checkSize(action *pb.Action) error {
	if proto.Size(action) > maxActionBytes {
		return fmt.Errorf("the files of one call may hold at most %d MiB together", files.MaxReadBytes>>20)
	}
	return nil
}

// output is the name of the file that the call is to write, if any.
func (c *call) output() string {
	if c.action.GetSetStorageState() != nil {
		return ""
	}
	return get[string](c.args, "filename")
}

// save writes a file where the call says, or else in the output directory.
func (c *call) save(file *pb.File) (Result, error) {
	var path string
	var err error
	if name := c.output(); name != "" {
		path, err = c.gateway.config.Files.Write(name, file.GetData())
	} else {
		path, err = c.gateway.config.Files.Save(file.GetName(), bytes.NewReader(file.GetData()))
	}
	return Result{Text: "Saved to " + path}, err
}

func (c *call) saveFile(ctx context.Context) (Result, error) {
	acted, err := c.act(ctx, c.action)
	if err != nil {
		return Result{}, err
	}
	return c.save(acted.GetFile())
}

func (c *call) screenshot(ctx context.Context) (result Result, err error) {
	types := map[string]string{".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}
	if shot := c.action.GetTakeScreenshot(); shot.GetType() == "" {
		shot.Type = types[strings.ToLower(filepath.Ext(c.output()))]
	}
	acted, err := c.act(ctx, c.action)
	if err != nil {
		return result, err
	}
	notes, err := c.notes(ctx, acted)
	if err != nil {
		return result, err
	}
	if result.Image = acted.GetFile(); c.output() != "" {
		result, err = c.save(acted.GetFile())
	}
	result.Text = joinLines(result.Text, notes)
	return result, err
}

func (c *call) evaluate(ctx context.Context) (Result, error) {
	if c.output() == "" {
		return c.perform(ctx)
	}
	if err := c.validateFilter(ctx); err != nil {
		return Result{}, err
	}
	saved, err := c.show(c.look(ctx, options{}, resultView()))
	if err != nil {
		return saved, err
	}
	c.preface = saved.Text
	// A further snapshot has the same changes without the value.
	acted, err := c.act(ctx, nil)
	if err != nil {
		return Result{}, err
	}
	return c.report(ctx, acted, time.Now().Add(c.gateway.config.ActionTimeout))
}

// notes reads what the browser has to say about a file that it made, such as that an image was scaled down.
func (c *call) notes(ctx context.Context, acted *pb.ActResponse) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	stream, err := c.gateway.config.Browser.Read(ctx, &pb.ReadRequest{
		Range:  &pb.Range{Session: c.pages.id, From: c.pages.baseline, To: acted.GetSnapshot()},
		Extent: pb.Extent_EXTENT_NONE,
	})
	if err != nil {
		return "", err
	}
	first, err := stream.Recv()
	return strings.Join(first.GetFrame().GetHeader().GetOutcome().GetNotes(), "\n"), err
}
