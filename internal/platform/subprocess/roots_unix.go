//go:build unix

package subprocess

// readSystemRoots returns the system CA bundle. crypto/x509 can locate it, but cannot export a pool.
func readSystemRoots() []byte {
	for _, path := range []string{
		"/etc/ssl/certs/ca-certificates.crt", // Debian, Alpine, Arch
		"/etc/pki/tls/certs/ca-bundle.crt",   // Fedora, RHEL
		"/etc/ssl/ca-bundle.pem",             // openSUSE
		"/etc/ssl/cert.pem",                  // macOS, the BSDs
	} {
		if roots := readPEM(path); len(roots) > 0 {
			return roots
		}
	}
	return nil
}
