package subprocess

import (
	"bytes"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// bundleVariables each name a file of trusted CAs: for OpenSSL, Python and Go,
// for curl, for requests, and for Node.
var bundleVariables = []string{"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"}

// writeBundle writes a temporary file with ca and every CA that the command already trusts, because most of
// bundleVariables replace the roots of a client instead of adding to them.
func writeBundle(ca []byte) (path string, err error) {
	sources := [][]byte{ca, readSystemRoots()}
	for _, name := range bundleVariables {
		sources = append(sources, readPEM(os.Getenv(name)))
	}
	file, err := os.CreateTemp("", "uhp-probe-ca-*.pem")
	if err != nil {
		return "", err
	}
	_, err = file.Write(extractCertificates(bytes.Join(sources, []byte("\n"))))
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// readPEM reads the file at path or, as Python's requests allows, every file in that directory. It ignores errors,
// because the command could not read those files either.
func readPEM(path string) []byte {
	paths := []string{path}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		paths = append(paths, filepath.Join(path, entry.Name()))
	}
	var all []byte
	for _, path := range paths {
		if content, err := os.ReadFile(path); err == nil {
			all = append(append(all, bytes.TrimPrefix(content, []byte("\ufeff"))...), '\n')
		}
	}
	return all
}

// extractCertificates returns the distinct certificates in text. It omits other PEM blocks, such as a private key.
func extractCertificates(text []byte) []byte {
	var bundle []byte
	seen := map[string]bool{}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if strings.HasSuffix(block.Type, "CERTIFICATE") && !seen[string(block.Bytes)] {
			seen[string(block.Bytes)] = true
			bundle = append(bundle, pem.EncodeToMemory(block)...)
		}
	}
	return bundle
}
