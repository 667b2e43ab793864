// Package sanitize redacts, truncates, escapes and quotes untrusted text for output.
package sanitize

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// EscapeControl escapes the non-graphic characters of text, which could control a terminal or reorder a line.
func EscapeControl(text string) string {
	if getPrintablePrefixLength(text) == len(text) {
		return text
	}
	return string(AppendEscaped(nil, text))
}

// AppendEscaped appends EscapeControl(text) to b.
func AppendEscaped(b []byte, text string) []byte {
	prefixLength := getPrintablePrefixLength(text)
	b = append(b, text[:prefixLength]...)
	for _, r := range text[prefixLength:] {
		if unicode.IsGraphic(r) {
			b = utf8.AppendRune(b, r)
		} else {
			b = append(b, strings.Trim(strconv.QuoteRuneToASCII(r), "'")...)
		}
	}
	return b
}

func getPrintablePrefixLength(text string) (n int) {
	for n < len(text) && text[n] >= ' ' && text[n] <= '~' {
		n++
	}
	return n
}
