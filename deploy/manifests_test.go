// Package deploy checks the Kubernetes manifests. It is a module of its own, outside the workspace,
// so that the Kubernetes libraries never become dependencies of pagesift.
package deploy

import (
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	apps "k8s.io/api/apps/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

type manifests struct {
	services    map[string]*core.Service
	deployments map[string]*apps.Deployment
	claims      []string
	autoscalers []*autoscaling.HorizontalPodAutoscaler
}

// load decodes strictly, so a misspelt field fails.
func load(t *testing.T) manifests {
	t.Helper()
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(core.AddToScheme, apps.AddToScheme, autoscaling.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	all := manifests{services: map[string]*core.Service{}, deployments: map[string]*apps.Deployment{}}
	paths, _ := filepath.Glob("kubernetes/*.yaml")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for document := range strings.SplitSeq(string(data), "\n---\n") {
			object, _, err := decoder.Decode([]byte(document), nil, nil)
			switch object := object.(type) {
			case *core.Service:
				all.services[object.Name] = object
			case *apps.Deployment:
				all.deployments[object.Name] = object
			case *core.PersistentVolumeClaim:
				all.claims = append(all.claims, object.Name)
			case *autoscaling.HorizontalPodAutoscaler:
				all.autoscalers = append(all.autoscalers, object)
			}
			if err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	if len(all.services) != 4 || len(all.deployments) != 4 || len(all.autoscalers) != 1 {
		t.Fatalf("found %d services, %d deployments and %d autoscalers", len(all.services), len(all.deployments), len(all.autoscalers))
	}
	return all
}

func TestServicesReachTheirPods(t *testing.T) {
	all := load(t)
	for name, deployment := range all.deployments {
		service, pod := all.services[name], deployment.Spec.Template
		if !maps.Equal(service.Spec.Selector, pod.Labels) || !maps.Equal(deployment.Spec.Selector.MatchLabels, pod.Labels) {
			t.Errorf("%s: the selectors differ from the pod's labels", name)
		}
		container, port := pod.Spec.Containers[0], service.Spec.Ports[0].Port
		if container.Ports[0].ContainerPort != port || !strings.Contains(strings.Join(container.Args, " "), strconv.Itoa(int(port))) {
			t.Errorf("%s does not listen on its service's port %d", name, port)
		}
		if !*pod.Spec.SecurityContext.RunAsNonRoot || container.ReadinessProbe == nil {
			t.Errorf("%s must run as non-root, with a readiness probe", name)
		}
	}
}

func TestStagesCallHeadlessServices(t *testing.T) {
	all := load(t)
	for name, deployment := range all.deployments {
		args := deployment.Spec.Template.Spec.Containers[0].Args
		for i, arg := range args {
			if !strings.HasSuffix(arg, "-addr") {
				continue
			}
			host, port, _ := net.SplitHostPort(args[i+1])
			service := all.services[host]
			if service == nil || service.Spec.ClusterIP != core.ClusterIPNone || strconv.Itoa(int(service.Spec.Ports[0].Port)) != port {
				t.Errorf("%s: %s %s is no headless service", name, arg, args[i+1])
			}
		}
	}
}

func TestFilterIsAutoscaled(t *testing.T) {
	all := load(t)
	target := all.deployments[all.autoscalers[0].Spec.ScaleTargetRef.Name]
	if target == nil || target.Name != "pagesift-filter" {
		t.Fatal("the autoscaler does not name the filter")
	}
	if target.Spec.Replicas != nil || target.Spec.Template.Spec.Containers[0].Resources.Requests.Cpu().IsZero() {
		t.Error("the filter must request CPU and leave its replicas to the autoscaler")
	}
}

func TestGatewayKeepsFilesOnAVolume(t *testing.T) {
	all := load(t)
	pod := all.deployments["pagesift-gateway"].Spec.Template.Spec
	container := pod.Containers[0]
	outputDir := container.Args[slices.Index(container.Args, "--output-dir")+1]
	for _, mount := range container.VolumeMounts {
		for _, volume := range pod.Volumes {
			if claim := volume.PersistentVolumeClaim; mount.MountPath == outputDir && mount.Name == volume.Name &&
				claim != nil && slices.Contains(all.claims, claim.ClaimName) && pod.SecurityContext.FSGroup != nil {
				return
			}
		}
	}
	t.Errorf("%s is no claimed volume that the gateway's group may write", outputDir)
}
