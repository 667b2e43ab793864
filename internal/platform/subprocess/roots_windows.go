package subprocess

import (
	"encoding/pem"
	"unsafe"

	"golang.org/x/sys/windows"
)

// readSystemRoots returns the certificates of the system root store in PEM.
func readSystemRoots() []byte {
	store, err := windows.CertOpenSystemStore(0, windows.StringToUTF16Ptr("ROOT"))
	if err != nil {
		return nil
	}
	defer windows.CertCloseStore(store, 0)
	var roots []byte
	var cert *windows.CertContext
	for {
		if cert, err = windows.CertEnumCertificatesInStore(store, cert); err != nil {
			return roots
		}
		der := unsafe.Slice(cert.EncodedCert, cert.Length)
		roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
}
