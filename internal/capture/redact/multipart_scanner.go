package redact

import (
	"bytes"
	"regexp"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// maxPartHeaderSize limits the search for the end of a part's headers.
const maxPartHeaderSize = 8 << 10

var (
	fieldNameParameter = regexp.MustCompile(`(?im)^content-disposition:(?:.*?;)??\s*name="?([^";\r\n]*)`)
	contentTypeLine    = regexp.MustCompile(`(?im)^content-type:[^\r\n]*`)
)

// multipartScanner masks the fields of an upload that have the name of a credential. If content is masked, it masks
// the entire upload, then restores each boundary and part header once it is complete.
type multipartScanner struct {
	*opaqueScanner
	delimiter []byte
	// pending is a copy of the end of the body, from the index at which the search for the next boundary resumes.
	pending []byte
	// fieldRole is the role of the current part's name. value is the start of that part, if it can be a credential.
	fieldRole role
	value     []byte
}

func newMultipartScanner(b *Body, boundary string) *multipartScanner {
	return &multipartScanner{opaqueScanner: newOpaqueScanner(b, b.redactor.maskContent), delimiter: []byte("--" + boundary)}
}

func (m *multipartScanner) scanChunk(data []byte, offset int64) {
	m.opaqueScanner.scanChunk(data, offset)
	m.pending = append(m.pending, data...)
	for {
		index := bytes.Index(m.pending, m.delimiter)
		if index < 0 {
			m.consumeValue(max(0, len(m.pending)-len(m.delimiter)-len("\r\n")))
			return
		}
		start := max(0, index-len("\r\n"))
		m.consumeValue(start)
		m.finishValue()

		rest, after := m.pending, index-start+len(m.delimiter)
		end := after
		if bytes.HasPrefix(rest[after:], []byte("--")) {
			end = min(len(rest), after+len("--\r\n"))
		} else if blank := bytes.Index(rest[after:min(len(rest), after+maxPartHeaderSize)], []byte("\r\n\r\n")); blank >= 0 {
			end = after + blank + len("\r\n\r\n")
		} else if len(rest) < after+maxPartHeaderSize {
			return
		}
		m.redactHeader(string(rest[:end]))
		m.pending = rest[end:]
	}
}

// redactHeader redacts header, which is at the start of m.pending, and sets m.fieldRole.
func (m *multipartScanner) redactHeader(header string) {
	if match := fieldNameParameter.FindStringSubmatch(header); match != nil {
		m.fieldRole = lookUpRole(bytes.TrimRight([]byte(match[1]), "[]"))
	}
	s := m.body.redactor
	redacted := contentTypeLine.ReplaceAllStringFunc(header, s.redactMediaType)
	if m.masked {
		redacted = maskFilenames(redacted)
	}
	// Writing the header discards its pseudonyms, so it is redacted again.
	if m.masked || redacted != header {
		m.body.writeText(s.RedactText(redacted), m.getSearchOffset())
	}
}

func (m *multipartScanner) isSecretField() bool {
	return m.fieldRole == roleCredential || m.fieldRole == roleMapValue || m.fieldRole == roleAmbiguous
}

// consumeValue removes length bytes of the current part from m.pending.
func (m *multipartScanner) consumeValue(length int) {
	if m.isSecretField() {
		m.body.maskBytes(m.pending[:length], m.getSearchOffset(), maskWithX)
		m.value = append(m.value, m.pending[:min(length, maxSecretLength+1-len(m.value))]...)
	}
	m.pending = m.pending[length:]
}

// finishValue registers the value that ends at m.pending as a credential, or restores it if it is clearly none.
func (m *multipartScanner) finishValue() {
	switch s, value := m.body.redactor, string(m.value); {
	case value == "" || len(value) > maxSecretLength:
	case m.fieldRole != roleAmbiguous || !sanitize.IsPlainValue(value):
		s.collectCredential(value)
	case !m.masked:
		m.body.writeText(s.RedactText(value), m.getSearchOffset()-int64(len(value)))
	}
	m.fieldRole, m.value = roleContent, nil
}

func (m *multipartScanner) getSearchOffset() int64 { return m.body.Len() - int64(len(m.pending)) }

func (m *multipartScanner) getPendingOffset() int64 {
	return min(m.opaqueScanner.getPendingOffset(), m.getSearchOffset()-int64(len(m.value)))
}

func (m *multipartScanner) forceResolve(endOffset int64) {
	m.opaqueScanner.forceResolve(endOffset)
	if length := endOffset - m.getSearchOffset(); length > 0 && m.isSecretField() {
		m.body.maskBytes(m.pending[:length], m.getSearchOffset(), maskWithX)
	}
}
