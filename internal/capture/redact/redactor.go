// Package redact replaces the secrets in traffic with pseudonyms, and optionally masks content. Every replacement
// preserves the length in bytes.
package redact

import (
	"net/http"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// Minimum lengths at which a secret is also searched for outside its original position. Shorter values would match
// unrelated text.
const (
	minAnswerLength     = 4
	minCredentialLength = 6
	// From minUniqueLength, a match is not a coincidence even in an id or a member name.
	minUniqueLength = 16
)

const maxQuestions = 4096

// Redactor redacts exchanges, and retains secrets across them. It is not safe for concurrent use.
type Redactor struct {
	maskContent bool
	secrets     *secretSet
	// questionKinds maps the id of each input request to its kind.
	questionKinds *lru.Cache[string, string]
	// optionIDs holds the ids of the options that input requests offered.
	optionIDs *lru.Cache[string, struct{}]
	// publicIDs holds the ids and other structural values that were observed.
	publicIDs idSet
	scratch   []byte

	requestHeaders, responseHeaders headerCache
}

// New returns a Redactor with a new random pseudonym key. If maskContent is set, it also masks content.
func New(maskContent bool) *Redactor {
	return &Redactor{
		maskContent: maskContent, secrets: newSecretSet(),
		questionKinds: lrucache.New[string, string](maxQuestions), optionIDs: lrucache.New[string, struct{}](maxQuestions),
	}
}

// UseAsterisks makes s write asterisks instead of pseudonyms, which a reader could mistake for the secrets. It must be
// called before any other method.
func (s *Redactor) UseAsterisks() { s.secrets.usesAsterisks = true }

// RedactRequest registers the credentials in target and h, and returns both redacted.
func (s *Redactor) RedactRequest(route uhp.Route, target string, h http.Header) (string, recording.Headers) {
	s.publicIDs.add([]byte(route.ID))
	if s.maskContent && hasFilePath(route) {
		if index := strings.Index(target, "/files/"+route.SubID); index >= 0 {
			index += len("/files/")
			target = target[:index] + maskName(route.SubID) + target[index+len(route.SubID):]
		}
	}
	spans := append(s.findPathSecrets(route, target, 0), s.findURLSecrets(target, false)...)
	headers := s.redactHeaders(h, &s.requestHeaders, uhp.ListHeaderSecrets)
	return s.redactSpans(target, spans, minUniqueLength), headers
}

// RedactText replaces the known secrets and credential formats in text.
func (s *Redactor) RedactText(text string) string {
	return s.redactSpans(text, nil, minCredentialLength)
}

// redactSpans replaces in text the given spans, the known credential formats, and the known secrets of at least
// minLength bytes.
func (s *Redactor) redactSpans(text string, spans []sanitize.Span, minLength int) string {
	s.scratch = append(s.scratch[:0], text...)
	slices.SortFunc(spans, func(a, b sanitize.Span) int { return a.Start - b.Start })
	formats, _ := sanitize.FindCredentials(s.scratch, 0, true)
	// A given span is more exact: the value of ;token= in a path ends at the next slash.
	formats = slices.DeleteFunc(formats, func(f sanitize.Span) bool {
		_, isGiven := slices.BinarySearchFunc(spans, f.Start, func(span sanitize.Span, start int) int { return span.Start - start })
		return isGiven
	})
	if replaced := s.replaceSecrets(s.scratch, append(formats, spans...), minLength); string(replaced) != text {
		return string(replaced)
	}
	return text
}

// replaceSecrets overwrites each span of text with its pseudonym, and returns text. A known secret of at least
// minLength bytes takes precedence, so that it has the same pseudonym in every context.
func (s *Redactor) replaceSecrets(text []byte, spans []sanitize.Span, minLength int) []byte {
	known, _ := s.secrets.findMatches(text, minLength)
	if len(spans) > 0 {
		original := string(text)
		for _, span := range spans {
			copy(text[span.Start:], s.secrets.getPseudonym(original[span.Start:span.End]))
		}
	}
	for _, m := range known {
		copy(text[m.index:], m.pseudonym)
	}
	return text
}

// addSecrets registers the values of the header, parameter or variable name. Unless name is that of a credential,
// it skips a value that was observed as an id, whose replacement would separate related exchanges.
func (s *Redactor) addSecrets(name string, values []string) {
	values = slices.DeleteFunc(values, func(value string) bool { return s.publicIDs.contains(value) && !sanitize.IsSecretParameterName(name) })
	s.secrets.addCredentials(values, minCredentialLength)
}

func hasFilePath(route uhp.Route) bool { return strings.HasSuffix(route.Template, "{path...}") }
