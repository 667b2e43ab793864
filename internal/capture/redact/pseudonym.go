package redact

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json/jsontext"
	"fmt"
	"hash"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// A character is replaced by another of its class, which has the same length in every encoding.
var characterClasses = []string{"abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "1234567890", "!$*@^()[]{}|"}

// firstRuneByWidth holds the start of a range of 32 characters for each UTF-8 sequence length.
var firstRuneByWidth = [...]rune{2: 'а', 3: 'ぁ', 4: '😀'}

// getPseudonym returns a replacement for secret with the same length and character classes. The HMAC key is never
// stored, so a guessed secret cannot be verified against it. JSON escapes in secret are preserved.
func (s *secretSet) getPseudonym(secret string) string {
	if known, ok := s.cache.Peek(secret); ok && !strings.Contains(secret, `\`) {
		return known[0].pseudonym
	}
	pseudonym := []byte(s.generatePseudonym(secret, getPrefixLength(secret)))
	for _, escape := range jsonEscape.FindAllStringIndex(secret, -1) {
		copy(pseudonym[escape[0]:], secret[escape[0]:escape[1]])
	}
	return string(pseudonym)
}

var jsonEscape = regexp.MustCompile(`\\+(u[[:xdigit:]]{4}|[bfnrt])`)

// generatePseudonym returns a pseudonym that preserves the first prefixLength bytes of secret.
func (s *secretSet) generatePseudonym(secret string, prefixLength int) string {
	s.mac.Reset()
	s.mac.Write([]byte(secret))
	random := rand.New(rand.NewChaCha8([32]byte(s.mac.Sum(nil))))

	out := []byte(secret[:prefixLength])
	for rest := secret[prefixLength:]; rest != ""; {
		r, width := utf8.DecodeRuneInString(rest)
		class := slices.IndexFunc(characterClasses, func(class string) bool { return strings.ContainsRune(class, r) })
		switch {
		case r == '%' && len(rest) >= 3 && strings.Trim(rest[1:3], "0123456789abcdefABCDEF") == "":
			out, width = append(out, '%', '4', '1'+byte(random.IntN(9))), 3 // a valid escape of a letter
		case s.usesAsterisks && (width > 1 || class >= 0):
			out = append(out, "****"[:width]...)
		case width > 1:
			out = utf8.AppendRune(out, firstRuneByWidth[width]+random.Int32N(32))
		case class >= 0:
			// The last character of a class is never selected, so no number gets a leading zero.
			out = append(out, characterClasses[class][random.IntN(len(characterClasses[class])-1)])
		default:
			out = append(out, rest[0])
		}
		rest = rest[width:]
	}
	return string(out)
}

// NewFingerprintHash returns a keyed hash that distinguishes texts within one run. As with a pseudonym, a guessed
// input cannot be verified.
func (s *Redactor) NewFingerprintHash() hash.Hash { return hmac.New(sha256.New, s.secrets.key) }

// tokenPrefix matches the prefix that identifies a token's type, such as "sk-" or "shr_".
var tokenPrefix = regexp.MustCompile(`^[a-z]{2,4}[-_]`)

// getPrefixLength returns the number of leading bytes of token to preserve. A chunk that ends with only that
// prefix then need not be delayed.
func getPrefixLength(token string) int {
	if len(token) < minUniqueLength {
		return 0
	}
	return max(len(tokenPrefix.FindString(token)), min(sanitize.GetKeyPrefixLength(token), len(token)/2))
}

// variant is one wire encoding of a secret, with its pseudonym in the same encoding.
type variant struct {
	text, pseudonym string
}

// escapeFuncs reproduce how common encoders write text into JSON and URLs. Optional JSON escapes of ASCII are
// omitted, because a matcher decodes them.
var escapeFuncs = []func(string) string{
	func(s string) string { return s },
	func(s string) string { return strings.ReplaceAll(s, `\/`, "/") }, // as a matcher decodes it outside JSON
	escapeJSON,
	func(s string) string { return escapeJSON(escapeJSON(s)) },
	func(s string) string { return escapeRunes(escapeJSON(s), `\u%04x`) },
	func(s string) string { return escapeRunes(escapeJSON(s), `\u%04X`) },
	func(s string) string { return escapeJSON(escapeRunes(escapeJSON(s), `\u%04x`)) },
	url.QueryEscape,
}

// listVariants returns secret itself, followed by each distinct encoding of it.
func listVariants(secret, pseudonym string) []*variant {
	var variants []*variant
	for _, escape := range escapeFuncs {
		text := escape(secret)
		if len(text) >= minAnswerLength && !slices.ContainsFunc(variants, func(v *variant) bool { return v.text == text }) {
			variants = append(variants, &variant{text, escape(pseudonym)})
		}
	}
	if len(secret) >= minBase64SecretLength {
		// The base64 encoding of a longer text depends on the secret's offset in it, modulo 3.
		for start := range 3 {
			end := start + (len(secret)-start)/3*3
			encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s[start:end])) }
			variants = append(variants, &variant{encode(secret), encode(pseudonym)})
		}
	}
	return variants
}

const minBase64SecretLength = 8

func escapeJSON(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s) // invalid UTF-8 is replaced, as an encoder would
	return string(quoted[1 : len(quoted)-1])
}

// escapeRunes escapes the non-ASCII characters of s with format.
func escapeRunes(s, format string) string {
	var out []byte
	for _, r := range s {
		if r < utf8.RuneSelf {
			out = append(out, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, format, unit)
		}
	}
	return string(out)
}
