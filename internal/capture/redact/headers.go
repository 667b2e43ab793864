package redact

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// RedactResponseHeader registers the credentials in h, and returns it redacted.
func (s *Redactor) RedactResponseHeader(h http.Header) recording.Headers {
	return s.redactHeaders(h, &s.responseHeaders, func(name, value string) []string {
		if name == "Set-Cookie" {
			cookie, _, _ := strings.Cut(value, ";")
			return uhp.ListHeaderSecrets("Cookie", cookie)
		}
		// Other response headers can repeat an id from the body.
		if len(value) < minUniqueLength || !sanitize.IsSecretParameterName(name) {
			return nil
		}
		return uhp.ListHeaderSecrets(name, value)
	})
}

// headerCache maps header names and values to redacted values. It is valid for one generation of the secrets.
type headerCache struct {
	generation int
	redacted   map[[2]string]string
}

// prepareCache empties cache if it is outdated or full.
func (s *Redactor) prepareCache(cache *headerCache) {
	const maxEntries = 64
	if cache.redacted == nil || cache.generation != s.secrets.generation || len(cache.redacted) >= maxEntries {
		*cache = headerCache{s.secrets.generation, map[[2]string]string{}}
	}
}

func (s *Redactor) redactHeaders(h http.Header, cache *headerCache, listSecrets func(name, value string) []string) recording.Headers {
	headers := make(recording.Headers, 0, len(h))
	s.prepareCache(cache)
	for name, values := range h {
		for _, value := range values {
			if name == "Content-Type" || name == "Accept" {
				value = s.redactMediaType(value)
			}
			headers = append(headers, [2]string{name, value})
			// A header can repeat the secret of another, so all secrets are registered first.
			if isPreservedHeader(name) {
				continue
			}
			if _, isCached := cache.redacted[[2]string{name, value}]; !isCached {
				s.addSecrets(name, listSecrets(name, value))
			}
		}
	}
	slices.SortStableFunc(headers, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	s.prepareCache(cache)
	for i, header := range headers {
		name, value := header[0], header[1]
		if isPreservedHeader(name) {
			continue
		}
		if redacted, isCached := cache.redacted[header]; isCached {
			headers[i][1] = redacted
			continue
		}
		if s.maskContent && name == "Content-Disposition" {
			value = maskFilenames(value)
		}
		headers[i][1] = s.redactSpans(value, s.findHeaderSecrets(name, value), minCredentialLength)
		cache.redacted[header] = headers[i][1]
	}
	return headers
}

var mediaTypeParameter = regexp.MustCompile(`;\s*(?:([^=;,]*)=)?("(?:\\.|[^"])*"?|[^;,]*)`)

// redactMediaType replaces each parameter value of mediaType that is not known to be non-secret, and registers the
// distinctive ones.
func (s *Redactor) redactMediaType(mediaType string) string {
	if _, parameters, _ := strings.Cut(mediaType, "; "); !strings.Contains(mediaType, ";") ||
		strings.EqualFold(parameters, "charset=utf-8") && strings.Count(mediaType, ";") == 1 {
		return mediaType
	}
	out := []byte(mediaType)
	for _, index := range mediaTypeParameter.FindAllStringSubmatchIndex(mediaType, -1) {
		name := strings.ToLower(strings.TrimSpace(mediaType[max(0, index[2]):max(0, index[3])]))
		if name == "charset" || name == "boundary" || name == "q" {
			continue
		}
		value := strings.TrimLeft(mediaType[index[4]:index[5]], `"`)
		start := index[5] - len(value)
		value = strings.TrimRight(value, `" `)
		s.addSecrets(name, uhp.ListParameterSecrets(name, value))
		copy(out[start:], s.secrets.getPseudonym(value))
	}
	return string(out)
}

// isPreservedHeader reports whether the rules need the header's value, even if its value equals a cookie's.
func isPreservedHeader(name string) bool {
	switch name {
	case "Accept", "Accept-Encoding", "Cache-Control", "Connection", "Content-Encoding", "Content-Length",
		"Content-Type", "Date", "Transfer-Encoding", uhp.VersionHeader:
		return true
	}
	return false
}

// findHeaderSecrets returns the ranges of value that are not known to be non-secret.
func (s *Redactor) findHeaderSecrets(name, value string) (spans []sanitize.Span) {
	switch {
	case sanitize.IsNonSecretHeader(name), sanitize.IsHarnessID(value):
		return nil
	case name == "Location" || name == "Content-Location" || name == "Referer":
		return s.findURLSecrets(value, true)
	case name == "Cookie" || name == "Set-Cookie":
		start := 0
		for cookie := range strings.SplitSeq(value, ";") {
			spans = append(spans, sanitize.Span{Start: start + strings.IndexByte(cookie, '=') + 1, End: start + len(cookie)})
			if start += len(cookie) + 1; name == "Set-Cookie" {
				break // attributes follow
			}
		}
		return spans
	}
	return []sanitize.Span{{Start: getSchemeLength(value), End: len(value)}}
}

// getSchemeLength returns the length of the authentication scheme that value starts with, including spaces, or 0.
func getSchemeLength(value string) int {
	scheme, rest, _ := strings.Cut(value, " ")
	switch strings.ToLower(scheme) {
	case "bearer", "basic", "digest", "token", "apikey", "negotiate", "ntlm", "dpop", "aws4-hmac-sha256":
		return len(value) - len(strings.TrimLeft(rest, " "))
	}
	return 0
}
