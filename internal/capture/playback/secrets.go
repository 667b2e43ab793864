package playback

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/capture/redact"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// The key of a recording's pseudonyms is not stored, so they cannot be computed again. Instead the recorder's own
// redaction is applied to a live request, and whatever it changes matches any recorded text.

// A pattern holds the texts between the secrets of a value. Any text matches in place of a secret.
type pattern []string

func (p pattern) matchesText(text string) bool {
	if len(p) < 2 {
		return false
	}
	text, isMatch := strings.CutPrefix(text, p[0])
	for _, part := range p[1 : len(p)-1] {
		if isMatch {
			_, text, isMatch = strings.Cut(text, part)
		}
	}
	return isMatch && strings.HasSuffix(text, p[len(p)-1])
}

// newPattern returns text without the words in which original differs from one of its redactions, or nil if there
// are none. text is original or its mask.
func newPattern(original string, redactions []string, text string) (p pattern) {
	redactions = slices.DeleteFunc(redactions, func(redacted string) bool { return len(redacted) != len(original) })
	if len(redactions) == 0 || len(original) != len(text) {
		return nil
	}
	partStart := 0
	for start := 0; start < len(original); {
		end := len(original)
		if length := strings.IndexAny(original[start:], wordSeparators); length >= 0 {
			end = start + length
		}
		if slices.ContainsFunc(redactions, func(redacted string) bool { return redacted[start:end] != original[start:end] }) {
			// Adjacent words are one secret, such as a passphrase.
			if len(p) == 0 || strings.Trim(original[partStart:start], wordSeparators) != "" {
				p = append(p, text[partStart:start])
			}
			partStart = end
		}
		start = end + 1
	}
	return append(p, text[partStart:])
}

const wordSeparators = " \t\r\n/&\"'"

// listRedactedFields returns the fields that a recording of request would have. previousResponse, which may be nil,
// has the questions that request answers.
func (request *liveRequest) listRedactedFields(maskContent bool, previousResponse []byte) []field {
	redactor := redact.New(maskContent)
	redactor.NewResponseBody(request.route, request.target, http.StatusOK).Add(previousResponse)
	target, _ := redactor.RedactRequest(request.route, request.target, request.header)
	body := redactor.NewRequestBody(request.route, request.header)
	body.Add(request.body)
	return listFields(request.method, target, request.header, body.Consume(body.Len()))
}

// listComparableFields returns the fields of request with their patterns, masked if the recording is.
func (r *Recording) listComparableFields(request *liveRequest) []field {
	fields := listFields(request.method, request.target, request.header, request.body)
	var previousResponse []byte
	if task := r.readTask(getFieldValue(fields, "$.previous_response_id")); task != nil {
		previousResponse = task.response
	}
	// A word of a pseudonym equals the original by chance: a single digit does so once in nine redactions.
	const redactionCount = 8
	redactions := make([][]string, len(fields))
	for range redactionCount {
		redacted := request.listRedactedFields(false, previousResponse)
		if len(redacted) != len(fields) || slices.EqualFunc(fields, redacted, func(a, b field) bool { return a.value == b.value }) {
			break
		}
		for i, f := range redacted {
			if f.value != fields[i].value {
				redactions[i] = append(redactions[i], f.value)
			}
		}
	}
	masked := fields
	if r.IsMasked {
		masked = request.listRedactedFields(true, previousResponse)
	}
	if len(masked) == len(fields) {
		for i, f := range fields {
			fields[i].value, fields[i].pattern = masked[i].value, newPattern(f.value, redactions[i], masked[i].value)
		}
	}
	return r.ignored.removeFields(fields)
}

func getFieldValue(fields []field, name string) string {
	for _, f := range fields {
		if f.name == name {
			return f.value
		}
	}
	return ""
}

// formatValue returns the value of f without its secrets.
func (f field) formatValue() string {
	if f.pattern != nil {
		return strings.Join(f.pattern, sanitize.Redacted)
	}
	return f.value
}

var hiddenParameters = lrucache.New[string, bool](1024)

// isHiddenParameter reports whether a recording replaces the values of the query parameter name.
func isHiddenParameter(name string) bool {
	isHidden, isKnown := hiddenParameters.Get(name)
	if !isKnown {
		target := "/v1/uhp?" + url.QueryEscape(name) + "=zzzz" // no pseudonym contains a z
		redacted, _ := redact.New(false).RedactRequest(uhp.MatchRoute(http.MethodGet, target), target, nil)
		isHidden = redacted != target
		hiddenParameters.Add(name, isHidden)
	}
	return isHidden
}
