package proxy

import (
	"crypto/tls"
	"fmt"
	"sync/atomic"

	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// LoadListenerTLS returns the configuration for serving with a certificate, or nil if both paths are empty. reload
// reads the files again for new connections, and changes nothing if it fails.
func LoadListenerTLS(certFile, keyFile string) (config *tls.Config, reload func() error, err error) {
	if certFile == "" && keyFile == "" {
		return nil, nil, nil
	}
	var current atomic.Pointer[tls.Certificate]
	reload = func() error {
		certificates, err := upstream.LoadOptionalKeyPair(certFile, keyFile)
		if err != nil {
			return fmt.Errorf("listener certificate: %w", err)
		}
		current.Store(&certificates[0])
		return nil
	}
	config = newServerTLSConfig(nil)
	config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return current.Load(), nil }
	return config, reload, reload()
}

func newServerTLSConfig(certificates []tls.Certificate) *tls.Config {
	return &tls.Config{Certificates: certificates, NextProtos: []string{"h2", "http/1.1"}}
}
