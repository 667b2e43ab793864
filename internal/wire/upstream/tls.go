package upstream

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// LoadTLSConfig returns the configuration for verifying an upstream. It trusts the
// system's roots and those in caFile, and presents the client certificate in
// certFile and keyFile. Each is optional.
func LoadTLSConfig(caFile, certFile, keyFile string) (*tls.Config, error) {
	certificates, err := LoadOptionalKeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("client certificate: %w", err)
	}
	config := &tls.Config{Certificates: certificates}
	if caFile == "" {
		return config, nil
	}
	caPEM, err := ReadPEM(caFile)
	if err != nil {
		return nil, fmt.Errorf("upstream CA: %w", err)
	}
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		return nil, fmt.Errorf("system roots: %w", err)
	}
	if !config.RootCAs.AppendCertsFromPEM(caPEM) {
		return nil, fmt.Errorf("upstream CA: %s holds no PEM certificate", caFile)
	}
	return config, nil
}

// LoadReloadableTLS is LoadTLSConfig for Connector.GetTLSConfig. reload reads the files again for new connections,
// and changes nothing if it fails.
func LoadReloadableTLS(caFile, certFile, keyFile string) (getConfig func() *tls.Config, reload func() error, err error) {
	var current atomic.Pointer[tls.Config]
	reload = func() error {
		config, err := LoadTLSConfig(caFile, certFile, keyFile)
		if err == nil {
			// A resumed session keeps the certificates of its first handshake, so each load has its own cache.
			config.ClientSessionCache = tls.NewLRUClientSessionCache(0)
			current.Store(config)
		}
		return err
	}
	return current.Load, reload, reload()
}

// LoadOptionalKeyPair is LoadKeyPair, but returns no certificate if both certFile and keyFile are empty.
func LoadOptionalKeyPair(certFile, keyFile string) ([]tls.Certificate, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, errors.New("give both the certificate file and the key file")
	}
	pair, err := LoadKeyPair(certFile, keyFile)
	return []tls.Certificate{pair}, err
}

// LoadKeyPair is tls.LoadX509KeyPair with the files read by ReadPEM.
func LoadKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	cert, err := ReadPEM(certFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := ReadPEM(keyFile)
	if err != nil {
		return tls.Certificate{}, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return pair, fmt.Errorf("%s and %s: %w", certFile, keyFile, err)
	}
	return pair, nil
}

// ReadPEM reads the file at path. It accepts a byte order mark and UTF-16, which PowerShell's > writes.
func ReadPEM(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text, err
}
