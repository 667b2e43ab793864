package testenv

import (
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// RedisPassword is the password in the URL of every Redis.
const RedisPassword = "redis-pass-0123456789"

// Redis is a redis-server process on loopback, with persistence disabled.
type Redis struct {
	URL string
	// CertFile is the path of the certificate to trust, if TLS is enabled.
	CertFile string
	// Stop terminates the server. Start sets it.
	Stop func()

	t       testing.TB
	address string
	keyFile string
}

// NewRedis returns a Redis that has an address and is not running yet.
func NewRedis(t testing.TB) *Redis {
	t.Helper()
	address := GetFreeAddress(t)
	return &Redis{URL: "redis://:" + RedisPassword + "@" + address, t: t, address: address}
}

// EnableTLS configures r to accept only TLS connections, and returns r.
func (r *Redis) EnableTLS() *Redis {
	r.t.Helper()
	certServer := httptest.NewTLSServer(nil) // its certificate is valid for 127.0.0.1
	certServer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(certServer.TLS.Certificates[0].PrivateKey)
	if err != nil {
		r.t.Fatal(err)
	}
	writePEM := func(kind string, der []byte) string {
		return WriteFile(r.t, filepath.Join(r.t.TempDir(), "redis.pem"), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	r.CertFile, r.keyFile = writePEM("CERTIFICATE", certServer.Certificate().Raw), writePEM("PRIVATE KEY", key)
	r.URL = strings.Replace(r.URL, "redis:", "rediss:", 1)
	return r
}

// Start starts an empty server and returns r once it accepts connections.
func (r *Redis) Start() *Redis {
	r.t.Helper()
	host, port, _ := net.SplitHostPort(r.address)
	args := []string{"--bind", host, "--port", port, "--requirepass", RedisPassword, "--save", "", "--dir", r.t.TempDir()}
	if r.CertFile != "" {
		args = append(args, "--port", "0", "--tls-port", port, "--tls-cert-file", r.CertFile, "--tls-key-file", r.keyFile, "--tls-auth-clients", "no")
	}
	r.Stop = StartServer(r.t, exec.Command(FindProgram(r.t, "redis-server"), args...), r.address)
	return r
}
