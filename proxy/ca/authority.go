// Package ca creates and loads the certificate authority that signs for intercepted hosts.
package ca

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

const (
	certFileName = "ca.pem"
	keyFileName  = "ca-key.pem"
)

// Authority is this installation's certificate authority, which signs for intercepted hosts.
type Authority struct {
	// Path is the absolute path of the certificate that clients must trust.
	Path    string
	KeyPair tls.Certificate
}

// EncodePEM returns the certificate, without its key.
func (a *Authority) EncodePEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.KeyPair.Leaf.Raw})
}

// Load reads the CA in stateDir, and creates one if there is none. Concurrent processes get the same CA.
// No file is overwritten.
func Load(stateDir string) (*Authority, error) {
	if stateDir == "" {
		return nil, errors.New("there is no state directory to keep the CA in")
	}
	dir, err := filepath.Abs(stateDir)
	if err != nil {
		return nil, err
	}
	certPath, keyPath := filepath.Join(dir, certFileName), filepath.Join(dir, keyFileName)
	if _, err := os.Stat(certPath); err != nil {
		if err := createAuthority(certPath, keyPath); err != nil {
			return nil, fmt.Errorf("cannot create the CA in %s: %w", dir, err)
		}
	}
	pair, err := upstream.LoadKeyPair(certPath, keyPath)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("cannot read the CA: %w", err)
	case err != nil:
	case !pair.Leaf.IsCA:
		err = fmt.Errorf("%s is not a CA certificate", certPath)
	case time.Now().After(pair.Leaf.NotAfter):
		err = fmt.Errorf("%s expired on %s", certPath, pair.Leaf.NotAfter.Format(time.DateOnly))
	default:
		return &Authority{Path: certPath, KeyPair: pair}, nil
	}
	return nil, fmt.Errorf("the CA is unusable: %w; %s", err, regenerateHint)
}

const regenerateHint = "delete " + certFileName + " and " + keyFileName + " to get a new CA, which clients must then trust"

// createAuthority writes the key first and then certifies the key that is on disk, so neither a race nor a crash
// can leave two files that do not match.
func createAuthority(certPath, keyPath string) error {
	if err := os.MkdirAll(filepath.Dir(keyPath), 0o700); err != nil {
		return err
	}
	key, err := createOrLoadKey(keyPath)
	if err != nil {
		return err
	}
	public, err := key.PublicKey.Bytes()
	if err != nil {
		return err
	}
	fingerprint := sha256.Sum256(public)
	template := &x509.Certificate{
		// Trust stores look a CA up by name, so two installations must not share one.
		Subject:               pkix.Name{CommonName: fmt.Sprintf("uhp-probe CA %x", fingerprint[:4])},
		NotBefore:             time.Now().AddDate(0, 0, -1),
		NotAfter:              time.Now().AddDate(10, 0, 0),
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
		MaxPathLenZero:        true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	return writeIfAbsent(certPath, &pem.Block{Type: "CERTIFICATE", Bytes: der}, 0o644)
}

// createOrLoadKey writes a new key to path unless one exists, and returns the key that is then at path.
func createOrLoadKey(path string) (*ecdsa.PrivateKey, error) {
	generated, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalECPrivateKey(generated)
	if err != nil {
		return nil, err
	}
	if err := writeIfAbsent(path, &pem.Block{Type: "EC PRIVATE KEY", Bytes: der}, 0o600); err != nil {
		return nil, err
	}
	keyPEM, err := upstream.ReadPEM(path)
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(keyPEM); block != nil {
		if key, err := x509.ParseECPrivateKey(block.Bytes); err == nil {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s holds no EC private key; %s", path, regenerateHint)
}

// writeIfAbsent creates path atomically, unless it exists. A hard link, unlike a rename, never replaces a file.
func writeIfAbsent(path string, block *pem.Block, mode fs.FileMode) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), ".ca-*")
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	if err := errors.Join(pem.Encode(temporary, block), temporary.Chmod(mode), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	if err := os.Link(temporary.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
