package uhp

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// GetBearerToken returns the token in an Authorization header, or "" if there is none.
func GetBearerToken(h http.Header) string {
	values := h["Authorization"]
	if len(values) == 0 {
		return ""
	}
	scheme, token, _ := strings.Cut(values[0], " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// ExtractCredentials returns every value in h and target that may authenticate the sender: the Authorization value
// first, then cookie values, and the values of headers and query parameters with names like "X-Api-Key". The
// values are not decoded, but their authentication scheme is removed.
func ExtractCredentials(h http.Header, target string) []string {
	var credentials []string
	add := func(value string) {
		if value = strings.TrimSpace(value); value != "" {
			credentials = append(credentials, value)
		}
	}
	for _, value := range h["Authorization"] {
		add(trimAuthScheme(value))
	}
	for name, values := range h {
		if name == "Authorization" || !sanitize.IsSecretParameterName(name) {
			continue
		}
		for _, value := range values {
			if name != "Cookie" {
				add(trimAuthScheme(value))
				continue
			}
			for cookie := range strings.SplitSeq(value, ";") {
				add(cookie[strings.IndexByte(cookie, '=')+1:])
			}
		}
	}
	if _, query, ok := strings.Cut(target, "?"); ok {
		for pair := range strings.SplitSeq(query, "&") {
			name, value, _ := strings.Cut(pair, "=")
			if name, _ = url.QueryUnescape(name); sanitize.IsSecretParameterName(name) {
				add(value)
			}
		}
	}
	return credentials
}

func trimAuthScheme(value string) string {
	value = strings.TrimSpace(value)
	if strings.EqualFold(value, "Bearer") {
		return ""
	}
	return value[strings.IndexByte(value, ' ')+1:]
}
