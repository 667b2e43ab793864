package upstream

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// DescribeError returns the cause of a network error as one clause that contains no text from the wire.
func DescribeError(err error) string {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "its certificate is signed by an unknown authority; pass that CA with --upstream-ca FILE"
	}
	if verificationErr, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return SanitizeFirstLine(strings.TrimPrefix(verificationErr.Err.Error(), "x509: ")) + "; fix the certificate, or pass a private CA with --upstream-ca FILE"
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return "it does not speak TLS; try http://"
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the connection closed early"
	}
	// The addresses in an OpError differ for each connection, which would prevent the aggregation of repeats.
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	// net/http quotes the input that it could not parse, which may echo the request.
	text, _, _ := strings.Cut(err.Error(), `"`)
	return SanitizeFirstLine(strings.TrimRight(text, ": "))
}

// SanitizeFirstLine returns the first line of text, safe for a terminal.
func SanitizeFirstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return sanitize.EscapeControl(line)
}
