package har

import (
	"bytes"
	"encoding/json/jsontext"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
)

// firefoxMaxBodySize is the size at which Firefox truncates a body, not always with an indication.
const firefoxMaxBodySize = 1 << 20

// checkFirefoxBody returns body without Firefox's padding, and whether it is known to be complete.
func (e *entry) checkFirefoxBody(body []byte, hs recording.Headers) (_ []byte, complete bool) {
	// A body above firefoxMaxBodySize is padded with zeros to its original size.
	if trimmed := bytes.TrimRight(body, "\x00"); len(body) > firefoxMaxBodySize && len(trimmed) < len(body) {
		return trimmed, false
	}
	if len(body) == 0 || getDeclaredLength(hs) >= 0 {
		return body, true
	}
	// The export does not mark a response that was aborted or truncated.
	switch mediaType := strings.ToLower(hs.Get("Content-Type")); {
	case strings.Contains(mediaType, "text/event-stream"):
		return body, false
	case strings.Contains(mediaType, "json"):
		return body, jsontext.Value(body).IsValid()
	}
	return body, true
}
