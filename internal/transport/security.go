// Package transport builds every gRPC server and client in pagesift, so that all of them share the same
// limits, authentication and instrumentation, whether the stages run apart or in one process.
package transport

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
)

// Security says who may call a server, and how a client proves itself. The zero value allows loopback only.
type Security struct {
	// Token is required from callers as a bearer token, and sent to other stages.
	Token string
	// CertFile and KeyFile make servers speak TLS.
	CertFile, KeyFile string
	// CAFile makes clients speak TLS, and trust the certificates that it signed.
	CAFile string
}

// Listen opens a TCP address. A missing host means loopback, and any other host needs a token.
func (s Security) Listen(ctx context.Context, address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: write it as HOST:PORT", address)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	resolved, err := net.ResolveTCPAddr("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, err)
	}
	if !resolved.IP.IsLoopback() && s.Token == "" {
		return nil, fmt.Errorf("%s is not a loopback address, so it needs --auth-token or PAGESIFT_AUTH_TOKEN", address)
	}
	return new(net.ListenConfig).Listen(ctx, "tcp", resolved.String())
}

// Allows reports whether the value of an Authorization header carries the token.
func (s Security) Allows(authorization string) bool {
	if s.Token == "" {
		return true
	}
	scheme, token, _ := strings.Cut(authorization, " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) == 1
}

// ServerTLS returns nil without a certificate.
func (s Security) ServerTLS() (*tls.Config, error) {
	if s.CertFile == "" && s.KeyFile == "" {
		return nil, nil
	}
	if s.CertFile == "" || s.KeyFile == "" {
		return nil, errors.New("--tls-cert and --tls-key must be given together")
	}
	certificate, err := tls.LoadX509KeyPair(s.CertFile, s.KeyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s with %s: %w", s.CertFile, s.KeyFile, err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}

// ClientTLS returns nil without a certificate authority.
func (s Security) ClientTLS() (*tls.Config, error) {
	if s.CAFile == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(s.CAFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read --tls-ca: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", s.CAFile)
	}
	return &tls.Config{RootCAs: roots}, nil
}

// bearer sends a token with every call.
type bearer string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// RequireTransportSecurity is false because stages may share a private network without TLS.
func (bearer) RequireTransportSecurity() bool { return false }
