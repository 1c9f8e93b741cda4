package transport

import (
	_ "embed"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/reflection"
	reflectionv1 "google.golang.org/grpc/reflection/grpc_reflection_v1"
	reflectionv1alpha "google.golang.org/grpc/reflection/grpc_reflection_v1alpha"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// The descriptors in generated Go code have no comments, so reflection serves this copy, which does.
//
//go:generate buf build ../.. --as-file-descriptor-set --output descriptors.binpb
//go:embed descriptors.binpb
var descriptors []byte

var commentedFiles = sync.OnceValues(func() (*protoregistry.Files, error) {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(descriptors, &set); err != nil {
		return nil, err
	}
	return protodesc.NewFiles(&set)
})

func registerReflection(server *grpc.Server) {
	options := reflection.ServerOptions{Services: server, DescriptorResolver: commentedResolver{}}
	reflectionv1.RegisterServerReflectionServer(server, reflection.NewServerV1(options))
	reflectionv1alpha.RegisterServerReflectionServer(server, reflection.NewServer(options))
}

// commentedResolver finds pagesift's descriptors with their comments, and all others as they were compiled in.
type commentedResolver struct{}

func (commentedResolver) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	return find((*protoregistry.Files).FindFileByPath, path)
}

func (commentedResolver) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	return find((*protoregistry.Files).FindDescriptorByName, name)
}

func find[Key, Found any](lookUp func(*protoregistry.Files, Key) (Found, error), key Key) (found Found, err error) {
	files, err := commentedFiles()
	if err != nil {
		return found, err
	}
	if found, err = lookUp(files, key); err == nil {
		return found, nil
	}
	return lookUp(protoregistry.GlobalFiles, key)
}
