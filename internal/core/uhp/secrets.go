package uhp

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// ListSecrets returns the values in h and target to search for in other text: the credentials, their decoded forms,
// and the values that satisfy MayBeSecret in headers, parameters and the base path.
func ListSecrets(h http.Header, target string) []string {
	var secrets []string
	for name, values := range h {
		for _, value := range values {
			secrets = append(secrets, ListHeaderSecrets(name, value)...)
		}
	}
	for name, span := range sanitize.FindParameters(target) {
		secrets = append(secrets, ListParameterSecrets(name, target[span.Start:span.End])...)
	}
	for segment := range strings.SplitSeq(MatchRoute(http.MethodGet, target).Base, "/") {
		if sanitize.IsPathToken(segment) {
			secrets = append(secrets, segment)
		}
	}
	return secrets
}

// ListHeaderSecrets is ListSecrets for one header.
func ListHeaderSecrets(name, value string) []string {
	switch {
	case sanitize.IsNonSecretHeader(name):
		return nil
	case name == "Cookie" || !sanitize.IsSecretParameterName(name) && !MayBeSecret(name, trimAuthScheme(value)):
		return ExtractCredentials(http.Header{name: {value}}, "")
	}
	return ExpandCredential(value)
}

// ListParameterSecrets is ListSecrets for one URL or form parameter, whose value is percent-encoded.
func ListParameterSecrets(name, value string) []string {
	if !sanitize.IsSecretParameterName(name) && !MayBeSecret(name, value) {
		return nil
	}
	if decoded, err := url.QueryUnescape(value); err == nil && decoded != value {
		return []string{decoded, value}
	}
	return []string{value}
}

// ExpandCredential returns value without its authentication scheme. For the Basic scheme it also returns the
// password, and a user name that could be a key.
func ExpandCredential(value string) []string {
	token := trimAuthScheme(value)
	if scheme, _, _ := strings.Cut(value, " "); strings.EqualFold(scheme, "Basic") {
		decoded, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(token, "=")) // a valid prefix is still secret
		user, password, _ := strings.Cut(string(decoded), ":")
		if len(user) >= 16 || password == "" {
			return []string{token, user, password}
		}
		return []string{token, password}
	}
	return []string{token}
}

// MayBeSecret reports whether the value of a header, parameter or variable is distinctive enough to search for in
// other text. A word, a path or an identifier would also match ordinary content.
func MayBeSecret(name, value string) bool {
	if len(value) < 8 || len(value) < 16 && !sanitize.IsRandom([]byte(value)) || value[0] == '/' ||
		strings.Contains(value, " ") || strings.Contains(value, "://") {
		return false
	}
	if strings.Trim(value, "0123456789.:") == "" && strings.Contains(value, ".") {
		return false // an address or a version
	}
	name = strings.ToLower(name)
	for _, part := range [...]string{"model", "version", "harness", "region", "host", "file"} {
		if strings.Contains(name, part) {
			return false
		}
	}
	return !strings.HasSuffix(name, "-id") && !strings.HasSuffix(name, "_id")
}

// AppendBodySecrets appends to secrets the values in the credential members and credential maps of body.
func AppendBodySecrets(secrets []string, body jsondoc.Value) []string {
	const maxSecrets = 1024 // each is searched for separately
	var visit func(v jsondoc.Value, isSecret bool)
	visit = func(v jsondoc.Value, isSecret bool) {
		for child := range v.All() {
			name := child.GetName()
			isChildSecret := isSecret || sanitize.IsSecretName(name) || sanitize.IsSecretMapName(name) ||
				string(name) == "environment" && child.GetKind() != jsondoc.String ||
				sanitize.IsAmbiguousName(name) && (child.GetKind() != jsondoc.String || !sanitize.IsPlainValue(child.GetText()))
			if child.GetKind() != jsondoc.String {
				visit(child, isChildSecret)
			} else if isChildSecret && len(secrets) < maxSecrets {
				secrets = append(secrets, ListHeaderSecrets(string(name), child.GetText())...)
			}
		}
	}
	visit(body, false)
	return secrets
}
