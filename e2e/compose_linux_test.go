//go:build ci

package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = listener.Close() }()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// Each service's own command and health check run as processes, with only the hosts, ports and volume replaced.
func TestComposeCommands(t *testing.T) {
	t.Setenv("PAGESIFT_AUTH_TOKEN", "")
	if exec.Command("docker-compose", "-f", "../docker-compose.yml", "config").Run() == nil {
		t.Error("the file is accepted without a token")
	}
	t.Setenv("PAGESIFT_AUTH_TOKEN", "composed")
	output, err := exec.Command("docker-compose", "-f", "../docker-compose.yml", "config", "--format", "json").Output()
	must(t, err)
	var project struct {
		Services map[string]struct {
			Command     []string
			Environment map[string]string
			Healthcheck struct{ Test []string }
			Ports       []struct {
				HostIP string `json:"host_ip"`
				Target int
			}
		}
	}
	must(t, json.Unmarshal(output, &project))

	replacements := []string{"0.0.0.0", "127.0.0.1", "/files", t.TempDir()}
	for name, service := range project.Services {
		if len(service.Ports) != 1 || service.Ports[0].HostIP != "127.0.0.1" || service.Environment["PAGESIFT_AUTH_TOKEN"] != "composed" {
			t.Fatalf("%s must have the token, and one port on loopback: %+v", name, service)
		}
		port, free := strconv.Itoa(service.Ports[0].Target), freePort(t)
		replacements = append(replacements, name+":"+port, "localhost:"+free, port, free)
	}
	local := func(arguments []string) []string {
		return strings.Split(strings.NewReplacer(replacements...).Replace(strings.Join(arguments, "\n")), "\n")
	}
	var last *process
	for _, name := range []string{"browser", "differ", "filter", "gateway"} {
		service := project.Services[name]
		last = start(t, local(service.Command)...)
		eventually(t, name+" is healthy", func() bool { return start(t, local(service.Healthcheck.Test[2:])...).exitCode() == 0 })
	}
	last.overHTTP(&http.Client{Transport: withToken{http.DefaultTransport, "composed"}}).work()
}
