package sanitize

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ContextLength is the number of bytes before its argument from that FindCredentials may read.
const ContextLength = 48

// maxValueLength bounds the text that a caller of FindCredentials must retain.
const maxValueLength = 16 << 10

// A format is a kind of credential that is recognized by the text before it, its marker.
type format struct {
	marker string
	kind   formatKind
}

type formatKind uint8

const (
	providerKey formatKind = iota
	urlSecret
	dsnPassword
	userArgument
	proseValue
	privateKey
	argument
	assignment
)

// keyPrefixes begin the API keys and tokens of providers.
var keyPrefixes = strings.Fields(`
	sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- xoxb- xoxp- xoxa-
	xoxs- xapp- AKIA ASIA ABSK AIza ya29. GOCSPX- hf_ gsk_ xai- pplx- r8_ nvapi- csk- fw_ tvly- npm_ pypi- dop_v1_ shpat_
	SG. hvs. lin_api_ ntn_ dckr_pat_ glsa_ sntrys_ sbp_ lsv2_ ATATT AGE-SECRET-KEY- eyJ
	hooks.slack.com/services/ discord.com/api/webhooks/`)

// formatsByLastByte indexes the formats by the last byte of their marker. markerEnds is nonzero for the last two
// bytes of each marker, read in little-endian order.
var formatsByLastByte, markerEnds = func() (byLastByte [256][]format, ends [1 << 16]byte) {
	formats := []format{
		{"://", urlSecret}, {"PRIVATE KEY-----", privateKey},
		{"Bearer ", argument}, {"bearer ", argument}, {"BEARER ", argument}, {"Basic ", argument},
		{"--password ", argument}, {"--token ", argument}, {"--api-key ", argument},
		{" -u ", userArgument}, {"--user ", userArgument},
		{"API key ", proseValue}, {"api key ", proseValue}, {"API Key ", proseValue}, {"key provided: ", proseValue},
		{"token ", proseValue}, {"Token ", proseValue}, {"password ", proseValue}, {"secret ", proseValue},
		{"=", assignment}, {":", assignment}, {"%3D", assignment}, {elementMarker, assignment}, {tupleMarker, assignment},
		{":", dsnPassword}, {"%3A", dsnPassword},
		{"\"\r\n\r\n", assignment}, // a field of a multipart form
	}
	for _, prefix := range keyPrefixes {
		formats = append(formats, format{prefix, providerKey})
	}
	for _, f := range formats {
		last := f.marker[len(f.marker)-1]
		byLastByte[last] = append(byLastByte[last], f)
		for previous := range 256 {
			if len(f.marker) == 1 || byte(previous) == f.marker[len(f.marker)-2] {
				ends[int(last)<<8|previous] = 1
			}
		}
	}
	return byLastByte, ends
}()

// FindCredentials returns the ranges of text that have a known credential format, and whose marker ends after from.
// text may contain JSON escapes; no range begins or ends inside one.
//
// Unless isFinal is set, more text may follow, and resume is the value of from with which to continue. The result
// does not depend on how a text is divided into chunks.
func FindCredentials(text []byte, from int, isFinal bool) (spans []Span, resume int) {
	for i := findMarkerEnd(text, from); i < len(text); i = findMarkerEnd(text, i) {
		next := i + 1
		for _, f := range formatsByLastByte[text[i]] {
			if start := i + 1 - len(f.marker); start < 0 || text[start] != f.marker[0] || string(text[start:i+1]) != f.marker {
				continue
			}
			s := search{text: text[:min(len(text), i+maxValueLength)]}
			span := s.matchFormat(f, i+1)
			if s.reachedEnd && !isFinal && len(s.text) < i+maxValueLength {
				return spans, i
			}
			if span.End > span.Start {
				spans = append(spans, span)
			}
			if span.End > next {
				next = span.End
				break
			}
		}
		i = next
	}
	return spans, len(text)
}

// findMarkerEnd returns the first index from i at which a marker could end, or len(text).
func findMarkerEnd(text []byte, i int) int {
	table := &markerEnds
	// Four pairs are tested per branch.
	for i = max(i, 1); i+7 <= len(text); i += 4 {
		pairs := binary.LittleEndian.Uint64(text[i-1:])
		if table[uint16(pairs)]|table[uint16(pairs>>8)]|table[uint16(pairs>>16)]|table[uint16(pairs>>24)] != 0 {
			break
		}
	}
	for ; i < len(text); i++ {
		if table[uint16(text[i-1])|uint16(text[i])<<8] != 0 {
			return i
		}
	}
	return len(text)
}

// search is one attempt to match a format. A match function returns an empty Span if there is no credential; the
// search then continues at its End, if that is further.
type search struct {
	text []byte
	// reachedEnd is set if the result depends on the text that follows.
	reachedEnd bool
}

// matchFormat examines the text after the marker of f, which ends at index.
func (s *search) matchFormat(f format, index int) Span {
	switch f.kind {
	case providerKey:
		return s.matchKey(f.marker, index)
	case urlSecret:
		return s.matchURLSecret(index)
	case dsnPassword:
		return s.matchDSNPassword(f.marker, index)
	case userArgument:
		return s.matchUserArgument(index)
	case proseValue:
		return s.matchProseValue(index)
	case privateKey:
		return s.matchPrivateKey(index)
	case argument:
		return s.matchArgument(f.marker, index)
	}
	return s.matchAssignment(f.marker, index)
}

// skipWhile returns the first index from i whose byte does not satisfy accept.
func (s *search) skipWhile(i int, accept func(byte) bool) int {
	for ; i < len(s.text); i++ {
		if !accept(s.text[i]) {
			return i
		}
	}
	s.reachedEnd = true
	return i
}

// rejectRun returns the empty Span for the run of text from start to end. A long run is not searched again, which
// keeps the time linear.
func rejectRun(start, end int) Span {
	if end-start < 512 {
		return Span{}
	}
	return Span{end, end}
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '-' }

func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// isWordStart reports whether a word can begin at index, also after an escape such as \n or %20.
func (s *search) isWordStart(index int) bool {
	return index == 0 || !isAlphanumeric(s.text[index-1]) || index >= 2 && s.text[index-2] == '\\' || index >= 3 && s.text[index-3] == '%'
}

// IsRandom reports whether value has a digit, or an upper-case letter after a lower-case one, unlike a word.
func IsRandom(value []byte) bool {
	for i, c := range value {
		if '0' <= c && c <= '9' || i > 0 && 'A' <= c && c <= 'Z' && 'a' <= value[i-1] && value[i-1] <= 'z' {
			return true
		}
	}
	return false
}

// GetKeyPrefixLength returns the length of the prefix that identifies the provider of key, or 0.
func GetKeyPrefixLength(key string) int {
	for _, prefixes := range [][]string{{"sk-ant-", "sk-proj-", "sk-svcacct-", "sk-or-"}, keyPrefixes} {
		if i := slices.IndexFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }); i >= 0 {
			return len(prefixes[i])
		}
	}
	return 0
}

func (s *search) matchKey(prefix string, index int) Span {
	const minLength, minWordsLength = 16, 32
	start, isJWT := index-len(prefix), prefix == "eyJ"
	if !s.isWordStart(start) {
		return Span{}
	}
	separators := prefix[len(prefix)-1:]
	if isJWT {
		separators = "."
	} else if prefix == "ABSK" {
		separators = "+/="
	}
	end := s.skipWhile(index, func(c byte) bool { return isWordByte(c) || isOneOf(c, separators) })
	value := bytes.TrimRight(s.text[index:end], ".")
	isKey := len(value) >= minLength && (IsRandom(value) || prefix == "AKIA" || prefix == "sk-" && len(value) >= minWordsLength)
	// Any base64 encoding of a JSON object, such as a cursor, starts as a JWT does.
	if !isKey || isJWT && !bytes.Contains(value, []byte(".")) {
		return rejectRun(index, end)
	}
	return Span{start, index + len(value)}
}

// matchURLSecret matches the password of a URL or DSN, a user name that is a token, or else a key in the path.
func (s *search) matchURLSecret(index int) Span {
	const maxAuthorityLength, minTokenLength = 512, 16
	length := 0
	end := s.skipWhile(index, func(c byte) bool {
		length++
		return length < maxAuthorityLength && c > ' ' && c < utf8.RuneSelf && !isOneOf(c, "\"\\<>`")
	})
	rest := s.text[index:end]
	authority, _, _ := bytes.Cut(rest, []byte("/"))
	at := bytes.LastIndexByte(authority, '@')
	user, password, hasPassword := bytes.Cut(authority, []byte(":"))
	switch {
	case at < 0 && hasPassword && len(bytes.Trim(password, "0123456789")) > 0 && !bytes.HasPrefix(user, []byte("[")):
		at = bytes.IndexByte(rest, '@') // the password contains a slash
	case at >= minTokenLength && at <= len(user):
		return Span{index, index + at}
	}
	if at <= len(user) || IsPlaceholder(string(rest[len(user)+1:at])) {
		return findPathKey(rest[len(authority):], index+len(authority))
	}
	return Span{index + len(user) + 1, index + at}
}

// findPathKey returns the first long segment of path, shifted by offset, if it is random. The segments after /v1/ are
// ids, which rules compare.
func findPathKey(path []byte, offset int) Span {
	const minLength = 16
	if end := bytes.IndexAny(path, "?#&;'),"); end >= 0 {
		path = path[:end]
	}
	for segment := range bytes.SplitSeq(bytes.TrimRight(path, ".:"), []byte("/")) {
		if len(segment) >= minLength && hasRandomRun(segment) {
			return Span{offset, offset + len(segment)}
		}
		if len(segment) >= minLength || string(segment) == "v1" {
			break
		}
		offset += len(segment) + 1
	}
	return Span{}
}

// hasRandomRun reports whether text has a long alphanumeric run with a digit and both letter cases, unlike a slug, a
// UUID or a commit hash.
func hasRandomRun(text []byte) bool {
	const minLength = 16
	for run := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r >= utf8.RuneSelf || !isAlphanumeric(byte(r)) }) {
		if len(run) >= minLength && hasDigit(run) && bytes.ContainsFunc(run, unicode.IsUpper) && bytes.ContainsFunc(run, unicode.IsLower) {
			return true
		}
	}
	return false
}

func hasDigit(text []byte) bool { return bytes.ContainsAny(text, "0123456789") }

// matchDSNPassword matches the password in user:password@host, which has no scheme or is percent-encoded.
func (s *search) matchDSNPassword(marker string, index int) Span {
	const minLength, maxLength = 8, 128
	isOracle := bytes.HasSuffix(s.text[:index], []byte(":thin:")) // followed by user/password
	length := 0
	end := s.skipWhile(index, func(c byte) bool {
		length++
		return length < maxLength && isUnquotedValueByte(c) && c != ':' && c != '=' && (c != '/' || isOracle)
	})
	separator := "@"
	if marker != ":" {
		separator = "%40"
	}
	run := s.text[index:end]
	at := bytes.LastIndex(run, []byte(separator))
	if at <= 0 || bytes.HasPrefix(run, []byte("%2F")) || IsPlaceholder(string(run[:at])) {
		return Span{}
	}
	// Without such a sign, the text could also be mailto:user@host or npm:package@version.
	isDSN := isOracle || string(run[at:]) == "@tcp" || string(run[at:]) == "@unix" || bytes.Contains(s.text[max(0, index-ContextLength):index], []byte("%3A%2F%2F"))
	if !isDSN && (at < minLength || !IsRandom(run[:at])) {
		return Span{}
	}
	return Span{index, index + at}
}

// matchUserArgument matches the password in curl's user:password.
func (s *search) matchUserArgument(index int) Span {
	start := s.skipWhile(index, isQuoteByte)
	end := s.skipWhile(start, isUnquotedValueByte)
	_, password, _ := bytes.Cut(s.text[start:end], []byte(":"))
	// The same flag also takes uid:gid, or precedes a URL.
	if len(bytes.Trim(password, "0123456789")) == 0 || isOneOf(password[0], "/$") {
		return Span{}
	}
	return Span{end - len(password), end}
}

// matchProseValue matches the value in a sentence such as "The API key x is not valid".
func (s *search) matchProseValue(index int) Span {
	const minLength = 16
	start := s.skipWhile(index, isQuoteByte)
	value := bytes.TrimRight(s.text[start:s.skipWhile(start, func(c byte) bool { return isWordByte(c) || isOneOf(c, ".+/~") })], ".")
	if len(value) < minLength || !hasDigit(value) || value[0] == '/' {
		return Span{}
	}
	return Span{start, start + len(value)}
}

func isQuoteByte(c byte) bool { return isOneOf(c, "\\\"'`") }

// matchPrivateKey matches the body of a PEM block.
func (s *search) matchPrivateKey(index int) Span {
	if !bytes.Contains(s.text[max(0, index-ContextLength):index], []byte("BEGIN ")) {
		return Span{}
	}
	var previous byte
	end := s.skipWhile(index, func(c byte) bool {
		isFooter := c == '-' && previous == '-'
		previous = c
		return !isFooter && (isAlphanumeric(c) || isOneOf(c, "+/=\\\r\n\t :,-"))
	})
	return Span{index, index + len(bytes.TrimRight(s.text[index:end], `\-`))}
}

// matchArgument matches the word after an authentication scheme or a command-line flag.
func (s *search) matchArgument(marker string, index int) Span {
	const minLength = 8
	end := s.skipWhile(index, isUnquotedValueByte)
	value := bytes.TrimRight(s.text[index:end], ".")
	isCredential := IsRandom(value) && !IsPlaceholder(string(value))
	if marker == "Basic " {
		decoded, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(value, "="))
		isCredential = err == nil && utf8.Valid(decoded) && bytes.Contains(decoded, []byte(":"))
	}
	if len(value) < minLength || !isCredential {
		return rejectRun(index, end)
	}
	return Span{index, index + len(value)}
}
