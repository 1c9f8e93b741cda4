package e2e

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"

	"github.com/pagesift/pagesift/internal/transport"
)

// selfSigned writes a certificate for loopback, which is its own authority.
func selfSigned(t *testing.T) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return certFile, keyFile
}

// withToken is an HTTP transport that sends a bearer token.
type withToken struct {
	http.RoundTripper
	token string
}

func (w withToken) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+w.token)
	return w.RoundTripper.RoundTrip(request)
}

// traces is an OTLP collector that notes which services took part in each trace.
type traces struct {
	collector.UnimplementedTraceServiceServer
	mu       sync.Mutex
	services map[string]map[string]bool
}

func (c *traces) Export(_ context.Context, request *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, process := range request.GetResourceSpans() {
		for _, scope := range process.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				id := string(span.GetTraceId())
				if c.services[id] == nil {
					c.services[id] = map[string]bool{}
				}
				c.services[id][process.GetResource().String()] = true
			}
		}
	}
	return &collector.ExportTraceServiceResponse{}, nil
}

func (c *traces) widest() (services int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, trace := range c.services {
		services = max(services, len(trace))
	}
	return services
}

func collectTraces(t *testing.T) (*traces, string) {
	collected := &traces{services: map[string]map[string]bool{}}
	server, err := transport.NewServer(transport.Options{})
	must(t, err)
	collector.RegisterTraceServiceServer(server, collected)
	listener, err := transport.Security{}.Listen(t.Context(), ":0")
	must(t, err)
	go func() { _ = server.Serve(t.Context(), listener, 0) }()
	return collected, "http://" + listener.Addr().String()
}

func TestStagesApartWithTokenTLSAndTelemetry(t *testing.T) {
	certFile, keyFile := selfSigned(t)
	collected, endpoint := collectTraces(t)
	for name, value := range map[string]string{
		"AUTH_TOKEN": "right", "TLS_CERT": certFile, "TLS_KEY": keyFile, "TLS_CA": certFile,
		"METRICS_LISTEN": ":0", "OTLP_ENDPOINT": endpoint,
	} {
		t.Setenv("PAGESIFT_"+name, value)
	}
	browser := serve(t, "browser")
	differ := serve(t, "differ", "--browser-addr", browser.address())
	filter := serve(t, "filter", "--differ-addr", differ.address())
	gateway := start(t, "--port", "0", "--browser-addr", browser.address(), "--filter-addr", filter.address())

	config, err := transport.Security{CAFile: certFile}.ClientTLS()
	must(t, err)
	client := func(token string) *http.Client {
		return &http.Client{Transport: withToken{&http.Transport{TLSClientConfig: config}, token}}
	}
	gateway.overHTTP(client("right")).work()
	for _, url := range []string{gateway.url(), filter.logged("serving metrics", "url")} {
		response, err := client("wrong").Get(url)
		must(t, err)
		must(t, response.Body.Close())
		if response.StatusCode != http.StatusUnauthorized {
			t.Errorf("%s with a wrong token: %s", url, response.Status)
		}
	}
	for _, c := range []struct {
		arguments []string
		want      int
	}{
		{[]string{"health", gateway.url()}, 0},
		{[]string{"health", filter.address()}, 0},
		{[]string{"health", filter.address(), "--tls-ca="}, 1},
		{[]string{"snapshot", pageURL, "--browser-addr", browser.address(), "--auth-token", "wrong"}, 1},
	} {
		if code := start(t, c.arguments...).exitCode(); code != c.want {
			t.Errorf("%s: exit code %d, want %d", c.arguments, code, c.want)
		}
	}

	if calls := filter.metric(client("right"), `rpc_server_call_duration_seconds_count\{.*FilterService/Filter".*\}`); calls != 3 {
		t.Errorf("the filter counts %v calls, want 3", calls)
	}
	for _, p := range []*process{gateway, filter, differ, browser} {
		if code := p.end(syscall.SIGTERM); code != 0 {
			t.Errorf("%s: exit code %d", p.Args[1:], code)
		}
	}
	if got := collected.widest(); got != 4 {
		t.Errorf("a trace spans %d services, want 4", got)
	}
}
