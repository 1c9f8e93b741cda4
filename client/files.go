package client

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/files"
	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
)

// maxActionBytes leaves room for the rest of the message within the transport's limit.
const maxActionBytes = files.MaxReadBytes + 1<<20

// attachFiles reads the files that the call names into its action, since the browser may be on another machine.
func (c *call) attachFiles(parameters protoreflect.Message) error {
	if request := c.action.GetNetworkRequest(); request != nil {
		request.AsFile = c.output() != "" && strings.HasSuffix(request.GetPart(), "-body")
	}
	fields := parameters.Descriptor().Fields()
	for _, path := range c.paths(catalog.Input) {
		if fields.ByName("files") == nil {
			file, err := c.files.Read(path)
			if err != nil {
				return err
			}
			parameters.Set(fields.ByName("file"), protoreflect.ValueOfMessage(file.ProtoReflect()))
			continue
		}
		found, err := c.files.ReadAll(path)
		if err != nil {
			return err
		}
		for _, file := range found {
			parameters.Mutable(fields.ByName("files")).List().Append(protoreflect.ValueOfMessage(file.ProtoReflect()))
		}
		if err := checkSize(proto.Size(c.action)); err != nil {
			return err
		}
	}
	return c.config.Withheld.CheckAction(c.action)
}

func checkSize(size int) error {
	if size > maxActionBytes {
		return fmt.Errorf("the files of one call may hold at most %d MiB together", files.MaxReadBytes>>20)
	}
	return nil
}

// paths lists the call's arguments that have a meaning.
func (c *call) paths(meaning catalog.Meaning) (paths []string) {
	for _, p := range c.tool.Params {
		if path, isOne := c.args[p.Name].(string); p.Means == meaning && isOne {
			paths = append(paths, path)
		} else if p.Means == meaning {
			for _, path := range catalog.Get[[]any](c.args, p.Name) {
				paths = append(paths, path.(string))
			}
		}
	}
	return paths
}

// output is the name of the file that the call is to write, if any.
func (c *call) output() string { return strings.Join(c.paths(catalog.Output), "") }

// save writes a file where the call says, or else in the output directory.
func (c *call) save(file *pb.File) (Result, error) {
	var path string
	var err error
	if name := c.output(); name != "" {
		path, err = c.files.Write(name, file.GetData())
	} else {
		path, err = c.files.Save(file.GetName(), bytes.NewReader(file.GetData()))
	}
	return Result{Text: "Saved to " + path}, err
}

// makeFile saves the action's file. A screenshot without a name is the answer itself.
func (c *call) makeFile(ctx context.Context) (result Result, err error) {
	shot := c.action.GetTakeScreenshot()
	if shot != nil && shot.GetType() == "" {
		types := map[string]string{".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp"}
		shot.Type = types[strings.ToLower(filepath.Ext(c.output()))]
	}
	if shot != nil && shot.GetMaxSide() == 0 && c.output() != "" { // no model is sent it
		shot.MaxSide = catalog.MaxImageSide
	}
	acted, err := c.act(ctx, c.action)
	if err != nil {
		return result, err
	}
	notes, err := c.notes(ctx, acted)
	if err != nil {
		return result, err
	}
	if result.Images = []*pb.File{acted.GetFile()}; shot == nil || c.output() != "" || c.config.SaveImages {
		result, err = c.save(acted.GetFile())
	}
	result.Text = joinLines(result.Text, notes)
	return result, err
}

// notes reads what the browser has to say about a file that it made, such as that an image was scaled down.
func (c *call) notes(ctx context.Context, acted *pb.ActResponse) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	stream, err := c.config.Browser.Read(ctx, &pb.ReadRequest{
		Range:  &pb.Range{Session: c.pages.id, From: c.pages.baseline, To: acted.GetSnapshot()},
		Extent: pb.Extent_EXTENT_NONE,
	})
	if err != nil {
		return "", err
	}
	first, err := stream.Recv()
	return strings.Join(first.GetFrame().GetHeader().GetOutcome().GetNotes(), "\n"), err
}
