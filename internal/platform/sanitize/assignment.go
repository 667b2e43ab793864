package sanitize

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

// The markers of <name>value</name> and of ('name', 'value').
const elementMarker, tupleMarker = ">", "',"

func isUnquotedValueByte(c byte) bool {
	return c > ' ' && c < utf8.RuneSelf && !isOneOf(c, "\"'`\\&;,<>()[]")
}

// findSecretName returns the name before the marker that ends at index, or nil if it is not that of a credential.
func (s *search) findSecretName(marker string, index int) (name []byte, isParameter, isAmbiguous bool) {
	before := bytes.TrimRight(s.text[max(0, index-ContextLength):index-len(marker)], "\"'\\ ")
	if bytes.HasSuffix(before, []byte(";")) { // a quote as an HTML entity
		before = before[:max(0, bytes.LastIndexByte(before, '&'))]
	}
	start := len(before)
	for start > 0 && (isWordByte(before[start-1]) || before[start-1] == ' ' && bytes.EqualFold(before[start:], []byte("key"))) {
		start--
	}
	name = before[start:]
	if marker == elementMarker && (start == 0 || before[start-1] != '<') {
		return nil, false, false
	}
	isParameter = marker != ":" && start > 0 && isOneOf(before[start-1], "?&;")
	isKeyName := isParameter && (string(name) == "key" || string(name) == "code" || bytes.HasSuffix(name, []byte("_key"))) ||
		string(name) == "--key" || bytes.HasSuffix(name, []byte("_KEY")) || bytes.HasSuffix(name, []byte("_PASS"))
	isSecret := isKeyName || IsSecretName(name)
	if !isSecret && !IsAmbiguousName(name) || marker != ":" && string(name) == "PWD" {
		return nil, false, false
	}
	return name, isParameter, !isSecret
}

// matchAssignment matches the value in forms such as password=x, "apiKey": "x" and Authorization: Bearer x.
func (s *search) matchAssignment(marker string, index int) Span {
	const minLength, minOpaqueLength = 4, 20
	name, isParameter, isAmbiguous := s.findSecretName(marker, index)
	if name == nil {
		return Span{}
	}

	// The value can follow "=>", or be the first of a list.
	start := s.skipWhile(index, func(c byte) bool { return isOneOf(c, " >[") })
	quoteIndex := s.skipWhile(start, func(c byte) bool { return c == '\\' })
	accept, isQuoted := isUnquotedValueByte, quoteIndex < len(s.text) && isOneOf(s.text[quoteIndex], `"'`)
	switch {
	case isQuoted:
		start = quoteIndex + 1
		accept = func(c byte) bool { return c >= ' ' && c != s.text[quoteIndex] && c != '"' && c != '\\' }
	case start < len(s.text) && s.text[start] == '&':
		if end := s.skipWhile(start+1, func(c byte) bool { return isAlphanumeric(c) || c == '#' }); end < len(s.text) && s.text[end] == ';' {
			start, isQuoted = end+1, true
		}
	case marker == ":" && bytes.EqualFold(name, []byte("cookie")):
		if bytes.Contains(s.text[start:s.skipWhile(start, accept)], []byte("=")) { // further cookies can follow
			return Span{start, s.skipWhile(start, func(c byte) bool { return isUnquotedValueByte(c) || c == ';' || c == ' ' })}
		}
	}
	if isAmbiguous && !isQuoted {
		return Span{}
	}
	schemeEnd := s.skipWhile(start, isAlphanumeric)
	if schemeEnd < len(s.text) && s.text[schemeEnd] == ' ' && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(string(s.text[start:schemeEnd]))) {
		start = schemeEnd + 1
	}
	end := s.skipWhile(start, accept)
	value := bytes.TrimRight(s.text[start:end], ".")
	// In prose and source code, such a name is followed by a word, a type, a path or an expression.
	isPath := bytes.HasPrefix(value, []byte("/")) && !hasRandomRun(value)
	isExpression := isPath || end < len(s.text) && isOneOf(s.text[end], "([") || bytes.ContainsAny(value[:min(1, len(value))], "${=")
	isLiteral := isQuoted || isParameter || !isExpression && (hasDigit(value) ||
		!bytes.Contains(value, []byte(".")) && (marker != ":" && start == index || len(value) >= minOpaqueLength))
	if marker == tupleMarker { // it also separates the names in a list
		isLiteral = isQuoted && hasDigit(value)
	}
	if isAmbiguous && !hasRandomRun(value) {
		return Span{} // the value can contain another format
	}
	if len(value) < minLength || !isLiteral || IsPlaceholder(string(value)) || !isQuoted && isKeyword(value) {
		return rejectRun(start, end)
	}
	return Span{start, start + len(value)}
}

func isKeyword(value []byte) bool {
	return slices.Contains([]string{"true", "false", "null", "none", "undefined"}, strings.ToLower(string(value)))
}
