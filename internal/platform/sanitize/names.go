package sanitize

import (
	"bytes"
	"regexp"
	"strings"
)

// credentialSuffixes end the names of credentials, in lower case and without separators. The table is indexed by the
// last byte.
var credentialSuffixes = indexByLastByte(`
	password passwd passphrase pwd secret token authorization credential credentials signature assertion cookie jwt dsn otp
	apikey accesskey secretkey privatekey accountkey licensekey masterkey signingkey encryptionkey subscriptionkey
	authkey appkey clientkey sessionkey connectionstring jsessionid phpsessid codeverifier hmac
	apikeys passwords secretid secretvalue passwordconfirmation passwordhash`)

func indexByLastByte(words string) (table [256][]string) {
	for word := range strings.FieldsSeq(words) {
		last := word[len(word)-1]
		table[last] = append(table[last], word)
	}
	return table
}

// NormalizeName returns the end of name that fits in buffer, in lower case and without separators.
func NormalizeName(buffer *[24]byte, name []byte) []byte {
	start := len(buffer)
	for i := len(name) - 1; i >= 0 && start > 0; i-- {
		if c := name[i]; c != '_' && c != '-' && c != ' ' {
			start--
			buffer[start] = c | 0x20
		}
	}
	return buffer[start:]
}

// IsSecretMapName reports whether name is that of a JSON member in which every value is secret.
func IsSecretMapName(name []byte) bool {
	suffix := NormalizeName(new([24]byte), name)
	switch string(suffix) {
	case "env", "envs", "envvars", "environmentvariables", "secrets", "cookies", "queryparams":
		return true
	}
	return bytes.HasSuffix(suffix, []byte("headers"))
}

// IsSecretName reports whether name, of a JSON member or a variable, denotes a credential. It ignores case and
// separators, so it accepts clientSecret, CLIENT_SECRET and client-secret.
func IsSecretName(name []byte) bool {
	suffix := NormalizeName(new([24]byte), name)
	switch string(suffix) {
	case "auth", "pass", "sig", "bearer":
		return true
	case "", "nextpagetoken", "pagetoken", "nexttoken":
		return false
	}
	for _, s := range credentialSuffixes[suffix[len(suffix)-1]] {
		if index := len(suffix) - len(s); index >= 0 && suffix[index] == s[0] && string(suffix[index:]) == s {
			return true
		}
	}
	return false
}

// IsSecretParameterName reports whether a header or a URL parameter of this name may hold a credential. It accepts
// every name that IsSecretName does. As such names are few, it also accepts a word that is too common for a JSON
// member, at any index: X-Auth-User, X-Functions-Key.
func IsSecretParameterName(name string) bool {
	switch name {
	// A fast path for common headers. The last two contain "key" but are not credentials.
	case "Accept", "Accept-Encoding", "Content-Length", "Content-Type", "User-Agent", "Uhp-Version", "Idempotency-Key", "Sec-Websocket-Key":
		return false
	}
	lowerName := append(make([]byte, 0, 64), name...)
	for i := range lowerName {
		lowerName[i] |= 0x20
	}
	for _, word := range [...]string{"auth", "token", "key", "secret", "passw", "cookie", "credential", "signature", "jwt", "assertion"} {
		if bytes.Contains(lowerName, []byte(word)) {
			return true
		}
	}
	return IsSecretName([]byte(name))
}

// IsAmbiguousName reports whether name, such as key or access_tokens, denotes a credential unless its value satisfies
// IsPlainValue.
func IsAmbiguousName(name []byte) bool {
	suffix := NormalizeName(new([24]byte), name)
	return string(suffix) == "key" || bytes.HasSuffix(suffix, []byte("keys")) || bytes.HasSuffix(suffix, []byte("tokens"))
}

var plainValuePattern = regexp.MustCompile(`^(.{0,5}|\d{1,7}|[A-Z]{1,14}(_[A-Z]{1,14}){0,4}| ?[A-Za-z][a-z]{0,13}(([ _./:-][A-Za-z]|[A-Z])[a-z]{1,13}){0,2})$`)

// IsPlainValue reports whether value is clearly no credential: a count, an identifier of a few words, or a harness id.
func IsPlainValue(value string) bool {
	return plainValuePattern.MatchString(value) || IsHarnessID(value)
}

// IsPlaceholder reports whether value stands for a credential that is already redacted, or is stored elsewhere.
func IsPlaceholder(value string) bool {
	value = strings.Trim(strings.ToLower(value[strings.LastIndexByte(value, ' ')+1:]), "[]<>()_")
	switch value {
	case "redacted", "hidden", "masked":
		return true
	}
	return strings.HasPrefix(value, "${") || strings.HasPrefix(value, "vault:") || strings.Contains(value, "***") || strings.Contains(value, "•••")
}

func newSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var nonSecretParameters = newSet(`
	limit cursor harness starting_after stream after before order include include[] page per_page offset sort format
	model status api-version version transport lang download grant_type response_type scope expires
	x-amz-algorithm x-amz-date x-amz-expires x-amz-signedheaders x-goog-algorithm x-goog-date x-goog-expires`)

var nonSecretHeaders = newSet(`
	Accept Age Allow Alt-Svc Cache-Control Cache-Status Cdn-Cache-Control Connection Date Dnt Etag Expect Expires Host
	Idempotency-Key Keep-Alive Last-Event-Id Last-Modified Origin Permissions-Policy Pragma Prefer Priority
	Proxy-Authenticate Proxy-Connection Proxy-Status Range Referrer-Policy Retry-After Retry-After-Ms Server Server-Timing
	Strict-Transport-Security Surrogate-Control Te Timing-Allow-Origin Traceparent Trailer Transfer-Encoding Uhp-Version
	Upgrade Upgrade-Insecure-Requests User-Agent Vary Via Warning Www-Authenticate
	Content-Disposition Content-Encoding Content-Language Content-Length Content-Range Content-Security-Policy
	Content-Security-Policy-Report-Only Content-Transfer-Encoding Content-Type
	Sec-Websocket-Extensions Sec-Websocket-Version X-Accel-Buffering X-Content-Type-Options X-Frame-Options X-Powered-By
	X-Should-Retry X-Xss-Protection X-Forwarded-For X-Forwarded-Host X-Forwarded-Port X-Forwarded-Proto
	Request-Id X-Request-Id X-Correlation-Id Apigw-Requestid Apim-Request-Id Cf-Cache-Status Cf-Mitigated Cf-Ray Fly-Request-Id
	X-Amz-Apigw-Id X-Amz-Cf-Id X-Amz-Cf-Pop X-Amzn-Errortype X-Amzn-Requestid X-Amzn-Trace-Id X-Azure-Ref X-Cache
	X-Envoy-Upstream-Service-Time X-Kong-Proxy-Latency X-Kong-Request-Id X-Kong-Response-Latency X-Kong-Upstream-Latency
	X-Nextjs-Cache X-Served-By X-Varnish X-Vercel-Cache X-Vercel-Error X-Vercel-Id`)

var nonSecretHeaderPrefixes = strings.Fields(`
	Accept- Access-Control- Cross-Origin- If- Ratelimit Sec-Ch- Sec-Fetch- X-Ratelimit- X-Stainless-`)

// IsNonSecretHeader reports whether the header name, in canonical form, is known to carry no credential.
func IsNonSecretHeader(name string) bool {
	if nonSecretHeaders[name] {
		return true
	}
	for _, prefix := range nonSecretHeaderPrefixes {
		if strings.HasPrefix(name, prefix) {
			return name == "Access-Control-Allow-Credentials" || !IsSecretName([]byte(name))
		}
	}
	return false
}
