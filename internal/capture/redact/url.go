package redact

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// findURLSecrets returns the ranges of link, a URL or a request target, that are not known to be non-secret, and
// registers the distinctive ones. The path is examined only if withPath is set.
func (s *Redactor) findURLSecrets(link string, withPath bool) (spans []sanitize.Span) {
	pathStart := 0
	if index := strings.Index(link, "://"); index >= 0 && link[0] != '/' {
		authority, _, _ := strings.Cut(link[index+len("://"):], "/")
		pathStart = index + len("://") + len(authority)
		s.addEmbeddedSecrets(link)
	}
	if withPath {
		spans = s.findPathSecrets(uhp.MatchRoute(http.MethodGet, link[pathStart:]), link[pathStart:], pathStart)
	}
	return append(spans, s.findParameterSecrets(link)...)
}

func (s *Redactor) findParameterSecrets(link string) (spans []sanitize.Span) {
	for name, span := range sanitize.FindParameters(link) {
		s.addSecrets(name, uhp.ListParameterSecrets(name, link[span.Start:span.End]))
		spans = append(spans, span)
	}
	return spans
}

// addEmbeddedSecrets registers the credentials of a known format in value, such as the password of a DSN.
func (s *Redactor) addEmbeddedSecrets(value string) {
	spans, _ := sanitize.FindCredentials([]byte(value), 0, true)
	for _, span := range spans {
		s.secrets.addCredentials(uhp.ListParameterSecrets("password", value[span.Start:span.End]), minCredentialLength)
	}
}

var alphanumericRun = regexp.MustCompile(`[[:alnum:]]{12,}`)

// findPathSecrets returns the segments of target that could be a key, shifted by offset: those of the base path,
// and all those of a path outside the protocol's routes.
func (s *Redactor) findPathSecrets(route uhp.Route, target string, offset int) (spans []sanitize.Span) {
	path := route.Base
	if route.Op == uhp.NonUHP || route.Op == uhp.UnknownRoute && !strings.HasPrefix(route.Template, http.MethodOptions) {
		path = target[:strings.IndexAny(target+"?", "?#")]
	}
	start := 0
	for segment := range strings.SplitSeq(path, "/") {
		token := sanitize.TrimParameters(segment)
		if isInBase := start < len(route.Base); sanitize.IsPathToken(token) && (isInBase || !s.publicIDs.contains(token)) {
			spans = append(spans, sanitize.Span{Start: offset + start, End: offset + start + len(token)})
			// A file name or a slug must remain in other text.
			if isInBase || route.Op == uhp.NonUHP && !strings.Contains(token, ".") && sanitize.IsRandom(alphanumericRun.Find([]byte(token))) {
				s.secrets.addCredentials([]string{token}, minCredentialLength)
			}
		}
		start += len(segment) + 1
	}
	return spans
}

// idSet is a direct-mapped table of hashes. An id evicts the one with the same index.
type idSet [1 << 14]uint64

func (s *idSet) add(id []byte) {
	hash := xxhash.Sum64(id)
	s[hash%uint64(len(s))] = hash
}

func (s *idSet) contains(id string) bool {
	hash := xxhash.Sum64String(id)
	return s[hash%uint64(len(s))] == hash
}
