// Package filetype detects the type of a download from its first bytes.
package filetype

import (
	"bytes"
	"net/http"
	"regexp"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// PrefixSize is the number of bytes of a download that the rules inspect.
const PrefixSize = 4 << 10

// systemFileSamples has the shortest text that matches each of systemFiles.
var systemFileSamples = []string{
	"root::0:0:", "root::0000::", "127.0.0.1 localhost", "PATH=\x00", "-----BEGIN PRIVATE KEY-----", "; for 16-bit app support",
}

// GetPlaceholder returns a fixed text that is detected as the same file type as prefix, so that a masked download
// produces the same findings. The caller may pad it with spaces.
func GetPlaceholder(prefix []byte) string {
	var text string
	switch {
	case bytes.Contains(prefix[:min(len(prefix), 1<<10)], []byte("%PDF-")):
		text = "%PDF-\n"
	case strings.HasPrefix(http.DetectContentType(prefix), "text/html"):
		text = "<p>\n"
	}
	for _, sample := range systemFileSamples {
		if DetectSystemFile([]byte(sample)) == DetectSystemFile(prefix) {
			return text + sample
		}
	}
	if IsErrorEnvelope(prefix) {
		return `{"error":{}}`
	}
	return text
}

// IsErrorEnvelope reports whether prefix is a complete JSON object whose error member is an object.
func IsErrorEnvelope(prefix []byte) bool {
	body, _ := new(jsondoc.Doc).Parse(prefix)
	return body.Get("error").IsObject()
}

// systemFiles has the signatures of files that an artifact route must never serve.
var systemFiles = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"a passwd file", regexp.MustCompile(`(?m)^root:[^:\n]*:0:0:`)},
	{"a shadow file", regexp.MustCompile(`(?m)^root:[^:\n]*:\d{4,}:\d*:`)},
	{"a hosts file", regexp.MustCompile(`(?m)^127\.0\.0\.1\s+localhost`)},
	{"a process's environment", regexp.MustCompile(`(^|\x00)PATH=[^\x00]*\x00`)},
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----`)},
	{"a win.ini file", regexp.MustCompile(`(?i)^; for 16-bit app support`)},
}

// DetectSystemFile returns a description such as "a passwd file" if prefix matches a system file, and otherwise "".
func DetectSystemFile(prefix []byte) string {
	for _, file := range systemFiles {
		if file.pattern.Match(prefix) {
			return file.name
		}
	}
	return ""
}

// MayBeFallback reports whether a download is an HTML page or an error envelope without a Content-Disposition. It
// inspects prefix, because some frameworks declare every body as text/html.
func MayBeFallback(h http.Header, prefix []byte) bool {
	isHTML := strings.HasPrefix(http.DetectContentType(prefix), "text/html")
	return (isHTML || IsErrorEnvelope(prefix)) && strings.TrimSpace(h.Get("Content-Disposition")) == ""
}
