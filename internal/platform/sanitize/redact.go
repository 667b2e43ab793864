package sanitize

import (
	"regexp"
	"strings"
)

// The maximum length in bytes of wire text in a finding.
const (
	MaxValueLength    = 160
	MaxSentenceLength = 700
)

const (
	// Redacted replaces a secret.
	Redacted = "[redacted]"
	// Redacting a shorter secret would reveal it, because it would also match ordinary words.
	minSecretLength = 6
)

// ProviderKeyPattern matches the API keys of model providers. It is stricter than FindCredentials, because a match is
// a finding.
var ProviderKeyPattern = regexp.MustCompile(`\bsk-(?:(?:ant|proj|svcacct|or)-[\w-]{32,}|[A-Za-z0-9]{40,})`)

// CleanText makes text safe for any output. It redacts secrets and known credential formats, truncates to limit
// bytes and escapes control characters.
func CleanText(text string, limit int, secrets []string) string {
	return EscapeControl(TruncateText(RedactSecrets(text, secrets), limit))
}

// RedactSecrets replaces secrets and known credential formats in text with Redacted.
func RedactSecrets(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) >= minSecretLength {
			text = strings.ReplaceAll(text, secret, Redacted)
		}
	}
	return RedactCredentials(text)
}

// RedactCredentials replaces each range that FindCredentials finds in text with Redacted.
func RedactCredentials(text string) string {
	spans, _ := FindCredentials(append(make([]byte, 0, 128), text...), 0, true) // a short text stays on the stack
	if spans == nil {
		return text
	}
	var out []byte
	end := 0
	for _, span := range spans {
		out, end = append(append(out, text[end:max(end, span.Start)]...), Redacted...), span.End
	}
	return string(out) + text[end:]
}

// TruncateText shortens text to at most limit bytes plus an ellipsis. It drops a partial last word, because redaction
// would not recognise the prefix of a secret.
func TruncateText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexAny(text[:limit], ` /",`)+1] + ellipsis
}
