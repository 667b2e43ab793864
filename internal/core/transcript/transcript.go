// Package transcript defines the contents of a saved exchange, in the form that people read them.
//
// Credentials in these values are already hidden. The text is otherwise as it was on the wire, so each output must
// escape it for its own format.
package transcript

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// ErrNotFound means that a file has no exchange with the requested ID.
var ErrNotFound = errors.New("no such exchange")

// Exchange is one request and its response. Its durations are relative to Start.
type Exchange struct {
	// ID is the position in the file, and RecordedID the ID in the run that wrote the file, if any.
	ID, RecordedID string
	Start          time.Time
	Method         string
	// Origin is the scheme and host, and Target the path and query.
	Origin, Target string
	Protocol       string
	// Untimed is set if the file has no chunk times.
	Untimed bool
	// Status is 0 if there was no response.
	Status                  int
	Request, Response       Message
	HeaderLatency, Duration time.Duration
	Ending                  traffic.Ending
	Cause                   string
}

// Message is a request or a response.
type Message struct {
	Headers [][2]string
	// Body has its Content-Encoding decoded.
	Body []byte
	// WireSize is the size of the whole body before decoding.
	WireSize int64
	// Reads has an element for each read of Body.
	Reads []Read
	// Omission explains why Body lacks its end, or is "".
	Omission string
}

// Read is the time at which a body had arrived up to the offset End.
type Read struct {
	At  time.Duration
	End int
}

// GetContentType returns the value of the Content-Type header.
func (m *Message) GetContentType() string {
	for _, h := range m.Headers {
		if h[0] == "Content-Type" {
			return h[1]
		}
	}
	return ""
}

// IsBinary reports whether Body is not text.
func (m *Message) IsBinary() bool {
	return !utf8.Valid(m.Body) && !strings.HasPrefix(http.DetectContentType(m.Body), "text/")
}

// maxIndentedSize limits the input of IndentJSON, whose output can be jsondoc.MaxDepth times larger.
const maxIndentedSize = 512 << 10

// IndentJSON returns text with one member per line, or unchanged if it is not JSON or is too large.
func IndentJSON(text []byte) []byte {
	if len(text) > maxIndentedSize {
		return text
	}
	doc := jsondoc.AcquireDoc(nil)
	defer doc.Release()
	if _, err := doc.Parse(text); err != nil {
		return text
	}
	indented := jsontext.Value(bytes.Clone(text))
	if indented.Indent(jsontext.WithIndent("  ")) != nil {
		return text
	}
	return indented
}
