package redact

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// masker masks the contents of a JSON string one byte at a time, without lookahead. The mask of a character
// depends neither on its escaping nor on chunk boundaries, so concatenated masked deltas equal the masked text.
type masker struct {
	// reservedName is the unmatched rest of a file name that the protocol defines. Matching bytes are preserved.
	reservedName string
	// arguments is set if the string contains nested JSON, which must remain valid.
	arguments *argumentsMasker
	// prefixLength counts the preserved bytes of a leading "data:…,". It is -1 after that prefix, or if none is
	// expected.
	prefixLength int

	backslash bool
	// digits holds the hex digits read so far of a \u escape. It is nil outside an escape.
	digits []byte
	// continuation holds the remaining bytes of the mask of a multibyte character.
	continuation string
}

func newMasker(r role) masker {
	switch r {
	case roleArguments:
		return masker{prefixLength: -1, arguments: &argumentsMasker{}}
	case roleDataURL:
		return masker{}
	case rolePath:
		return masker{prefixLength: -1, reservedName: "SKILL.md"}
	}
	return masker{prefixLength: -1}
}

func (m *masker) maskByte(c byte) byte {
	switch {
	case m.digits != nil:
		return m.maskEscapeDigit(c)
	case m.backslash:
		if m.backslash = false; c == 'u' {
			m.digits = make([]byte, 0, 4)
		} else if c == '"' || c == '\\' || c == '/' {
			m.maskASCII(c)
		}
		return c
	case c == '\\':
		m.backslash = true
		return c
	case c < utf8.RuneSelf:
		return m.maskASCII(c)
	}
	return m.maskMultibyte(c)
}

func (m *masker) maskASCII(c byte) byte {
	const scheme, maxPrefixLength = "data:", 128
	if m.prefixLength >= 0 && m.prefixLength < maxPrefixLength && (m.prefixLength >= len(scheme) || c == scheme[m.prefixLength]) {
		if m.prefixLength++; c == ',' {
			m.prefixLength = -1
		}
		return c
	}
	if m.reservedName != "" && c == m.reservedName[0] {
		m.reservedName = m.reservedName[1:]
		return c
	}
	m.prefixLength, m.reservedName = -1, ""
	switch {
	case m.arguments != nil:
		return m.arguments.maskByte(c)
	case c < ' ' || c == '.' || c == '/' || c == '=':
		return c // preserves path structure and base64 validity
	}
	return 'x'
}

// maskMultibyte selects the mask of a UTF-8 sequence from its first byte. Invalid UTF-8 remains invalid.
func (m *masker) maskMultibyte(c byte) byte {
	mask := m.continuation
	switch {
	case c < 0xC0 && mask != "":
	case c < 0xC2 || c > 0xF4:
		mask = "\xff"
	case c < 0xC4:
		mask = "\u00d7"
	case c < 0xE0:
		mask = "\u0100"
	case c == 0xE0:
		mask = "\u0905"
	case c == 0xED:
		mask = "\ud000"
	case c < 0xF0:
		mask = "\u2588"
	default:
		mask = "\U0001f7e9"
	}
	m.continuation = mask[1:]
	return mask[0]
}

// maskEscapeDigit masks a \u escape as the character that maskMultibyte would produce. An escaped ASCII character
// is preserved, because encoders escape only punctuation.
func (m *masker) maskEscapeDigit(c byte) byte {
	m.digits = append(m.digits, c)
	digitCount := len(m.digits)
	lowerBound, err := strconv.ParseUint(string(m.digits)+"000"[digitCount-1:], 16, 16)
	if digitCount == 4 || err != nil {
		m.digits = nil
	}
	mask := "2588"
	switch {
	case err != nil:
		return 'x'
	case lowerBound < utf8.RuneSelf:
		if digitCount == 4 {
			m.maskASCII(byte(lowerBound))
		}
		return c
	case lowerBound < 0x100:
		mask = "00d7"
	case lowerBound < 0x800:
		mask = "0100"
	case lowerBound < 0x1000:
		mask = "0905"
	case lowerBound < 0xD000 || lowerBound >= 0xE000:
	case lowerBound < 0xD800:
		mask = "d000"
	case lowerBound < 0xDC00:
		mask = "d83d"
	default:
		mask = "dfe9"
	}
	return mask[digitCount-1]
}

// argumentsMasker masks JSON and preserves its validity. Each string is masked with different letters, so that the
// member names of an object remain distinct.
type argumentsMasker struct {
	inString, backslash, invalid bool
	// stringCount is the number of strings so far. stringIndex holds the base-26 digits of the current string's
	// index that are not yet written.
	stringCount, stringIndex int
	// digits holds the unwritten digits of a masked \u escape.
	digits string
}

func (a *argumentsMasker) maskByte(c byte) byte {
	switch {
	case a.digits != "":
		c, a.digits = a.digits[0], a.digits[1:]
	case a.backslash:
		if a.backslash = false; c == 'u' {
			a.digits = "0078"
		}
	case c == '"':
		if a.inString = !a.inString; a.inString {
			a.stringIndex = a.stringCount
			a.stringCount++
		}
	case c == '\\':
		a.backslash = true
	case c == '/' || c < ' ':
	case a.inString:
		c = 'a' + byte(a.stringIndex%26)
		a.stringIndex /= 26
	case '0' <= c && c <= '9':
		c = '1'
	case a.invalid || strings.IndexByte("{}[]:, +-.Etruefalsn", c) < 0:
		c, a.invalid = 'x', true
	}
	return c
}
