package redact

import (
	"bytes"
	"slices"
	"strings"
)

const (
	maxDepth = 256
	// maxWordLength limits the retained length of a member name, an id or a type.
	maxWordLength = 256
)

// bareWords are the tokens that are valid outside strings: JSON literals and SSE field names.
var bareWords = []string{"data:", "event:", "id:", "retry:", "true", "false", "null", "DONE", "\ufeff"}

// jsonScanner scans JSON, alone or in an event stream. A parser is unsuitable, because every byte must be redacted
// in place, also in a partial event or in invalid JSON. Text that is not JSON is treated as content.
type jsonScanner struct {
	body *Body
	// shareTarget is the request target if the body describes a share.
	shareTarget string

	state       scanState
	midLine     bool
	afterCR     bool
	eventStream bool
	stack       []frame
	word        []byte

	// State of the current string or non-JSON text.
	role      role
	isKey     bool
	backslash bool
	// isStringStart is set until the first bytes of the string are scanned.
	isStringStart bool
	masker        masker
	matcher       matcher
	// isPlainText is set while the text of matcher continues in the next line.
	isPlainText bool
	// memberName is the name of the latest member of a credential map.
	memberName string
	// followsCredentialFlag is set after a command argument such as --api-key.
	followsCredentialFlag bool

	deferred []deferredString
	items    map[string]*itemState
	// lastDelta supplies defaults for the members of a delta event that have not arrived yet.
	lastDelta objectMetadata
}

type scanState uint8

const (
	betweenTokens scanState = iota
	inWord
	inNumber
	inString
	// inFieldLine is the rest of an SSE comment, or of a field other than data.
	inFieldLine
	inNonJSON
)

// frame is an open object or array.
type frame struct {
	array, expectsKey bool
	// parentRole is the role of the member whose value is this frame. role is that of the frame's current member.
	parentRole, role role
	objectMetadata
}

func newJSONScanner(b *Body, shareTarget string) *jsonScanner {
	return &jsonScanner{body: b, shareTarget: shareTarget, stack: make([]frame, 0, 6), word: make([]byte, 0, 64), matcher: matcher{skipsLongSecrets: true}}
}

func (d *jsonScanner) scanChunk(data []byte, offset int64) {
	for len(data) > 0 {
		var n int
		switch d.state {
		case betweenTokens:
			n = d.startToken(data[0], offset)
		case inWord:
			n = d.continueWord(data[0], offset)
		case inNumber:
			n = d.scanWhile(data, func(c byte) bool { return '0' <= c && c <= '9' || strings.IndexByte("+-.eE", c) >= 0 })
			if r := d.getCurrentRole(); r == roleCredential || r == roleMapValue {
				d.body.maskBytes(data[:n], offset, maskDigit)
			}
		case inString:
			n = d.continueString(data, offset)
		case inFieldLine, inNonJSON:
			n = d.continueText(data, offset)
		}
		data, offset = data[n:], offset+int64(n)
	}
}

// startToken processes the byte c between tokens. It returns the number of bytes consumed: 0 if the new state must
// read c again.
func (d *jsonScanner) startToken(c byte, offset int64) int {
	lineStart, afterCR := !d.midLine, d.afterCR
	d.midLine, d.afterCR = !isLineEnd(c), c == '\r'
	depth := len(d.stack)
	switch {
	case isLineEnd(c):
		if d.eventStream && lineStart && (c != '\n' || !afterCR) {
			d.popFrames(0)
		}
	case c == ':' && lineStart:
		d.startText(inFieldLine)
	case c == ' ' || c == '\t' || c == ':' && depth > 0:
	case c == '"':
		d.openString(offset + 1)
	case (c == '{' || c == '[') && depth < maxDepth:
		parentRole := d.getCurrentRole()
		if parentRole == roleEnvironment && c == '[' {
			parentRole = roleMapValue
		}
		d.stack = append(d.stack, frame{array: c == '[', expectsKey: c == '{', parentRole: parentRole})
		if c == '[' {
			d.stack[depth].role = parentRole
		}
	case (c == '}' || c == ']') && depth > 0:
		d.popFrames(depth - 1)
	case c == ',' && depth > 0:
		d.stack[depth-1].expectsKey = !d.stack[depth-1].array
	case ('0' <= c && c <= '9' || c == '-') && depth > 0:
		d.state = inNumber
	default:
		d.state, d.word = inWord, d.word[:0]
		return 0
	}
	return 1
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func maskDigit(c byte) byte {
	if '0' <= c && c <= '9' {
		return '1'
	}
	return c
}

// startText enters the state of a new text that is not a JSON string.
func (d *jsonScanner) startText(state scanState) {
	d.state = state
	d.resetMatcher(minAnswerLength, state == inFieldLine || !d.body.redactor.maskContent)
}

func (d *jsonScanner) resetMatcher(minLength int, matchesFormats bool) {
	d.matcher.finishText(d.body)
	d.matcher.minLength, d.matcher.matchesFormats, d.isPlainText = minLength, matchesFormats, false
}

func (d *jsonScanner) continueWord(c byte, offset int64) int {
	d.word = append(d.word, c)
	i := slices.IndexFunc(bareWords, func(word string) bool { return countCommonPrefix(word, d.word) == len(d.word) })
	if i < 0 {
		if d.state = inNonJSON; !d.isPlainText {
			d.startText(inNonJSON)
		}
		// The start of the word can be the start of a credential.
		start := d.word[:len(d.word)-1]
		d.matcher.addChunk(d.body, start, offset-int64(len(start)))
		return 0
	}
	if word := bareWords[i]; len(word) == len(d.word) {
		field := strings.HasSuffix(word, ":")
		d.state, d.eventStream, d.midLine = betweenTokens, d.eventStream || field, word != "\ufeff"
		if field && word != "data:" {
			d.startText(inFieldLine)
		}
	}
	return 1
}

// scanWhile returns the length of the prefix of data that satisfies isInToken, and ends the token if that is less
// than len(data).
func (d *jsonScanner) scanWhile(data []byte, isInToken func(byte) bool) int {
	for i, c := range data {
		if !isInToken(c) {
			d.state = betweenTokens
			return i
		}
	}
	return len(data)
}

func (d *jsonScanner) continueText(data []byte, offset int64) int {
	isNonJSON := d.state == inNonJSON
	// Invalid JSON can become valid again, and the following value can be a secret answer.
	canResume := isNonJSON && len(d.stack) > 0
	n := d.scanWhile(data, func(c byte) bool { return !isLineEnd(c) && (!canResume || strings.IndexByte(`,]}"`, c) < 0) })
	if isNonJSON && d.body.redactor.maskContent {
		d.body.maskBytes(data[:n], offset, maskWithX)
	}
	// In a plain text body a credential can span lines, as a private key does.
	if d.isPlainText = isNonJSON && !canResume && !d.eventStream; d.isPlainText {
		d.matcher.addChunk(d.body, data[:min(n+1, len(data))], offset)
	} else {
		d.matchText(data[:n], offset)
	}
	return n
}

// matchText searches text for credential formats, and for the secrets shorter than minUniqueLength, which
// Body.rawMatcher ignores.
func (d *jsonScanner) matchText(text []byte, offset int64) {
	if d.matcher.addChunk(d.body, text, offset); d.state == betweenTokens {
		d.matcher.finishText(d.body)
	}
}

func (d *jsonScanner) getCurrentRole() role {
	if len(d.stack) == 0 {
		return roleContent
	}
	return d.stack[len(d.stack)-1].role
}

func (d *jsonScanner) openString(offset int64) {
	d.state, d.word, d.backslash, d.role = inString, d.word[:0], false, d.getCurrentRole()
	if d.isKey = len(d.stack) > 0 && d.stack[len(d.stack)-1].expectsKey; d.isKey {
		d.role = roleStructure
	} else if d.role.isDeferred() {
		d.deferred = append(d.deferred, deferredString{role: d.role, depth: len(d.stack), from: offset, to: offset, name: d.memberName})
	} else if d.role.isMasked() && d.body.redactor.maskContent {
		d.masker = newMasker(d.role)
	}
	if d.isStringStart = true; d.role.isStructural() {
		d.resetMatcher(minUniqueLength, true)
	} else {
		d.resetMatcher(minAnswerLength, !d.role.isMasked() || !d.body.redactor.maskContent)
	}
}

func (d *jsonScanner) continueString(data []byte, offset int64) int {
	n := d.scanStringLength(data)
	text, closed := data[:n], n < len(data)
	if closed {
		d.state = betweenTokens
	}
	if d.role.isStructural() {
		isComplete := closed && d.isStringStart
		if d.isStringStart = false; isComplete && !d.isKey {
			d.body.redactor.publicIDs.add(text)
		}
		// Most member names and keywords are too short to contain a key.
		if !isComplete || n >= minUniqueLength {
			d.matchText(text, offset)
		}
	}
	switch {
	case d.role.isDeferred():
		d.deferred[len(d.deferred)-1].to += int64(n)
	case d.isKey || d.role.isObjectMetadata():
		d.word = append(d.word, text[:min(n, maxWordLength-len(d.word))]...)
		if closed {
			d.recordWord()
		}
	case !d.role.isStructural():
		if d.role.isMasked() && d.body.redactor.maskContent {
			d.body.maskBytes(text, offset, d.masker.maskByte)
		}
		d.matchText(text, offset)
	}
	if closed && data[n] == '"' {
		n++
	}
	return n
}

// scanStringLength returns the number of bytes of data in the open string, which ends at an unescaped quote or a
// line end.
func (d *jsonScanner) scanStringLength(data []byte) int {
	for n := 0; ; n++ {
		run := data[n:]
		// Most strings are short, and one loop is then faster than three searches.
		length := 0
		for length < min(len(run), 24) && run[length] > '"' {
			length++
		}
		if length < len(run) && run[length] == '"' {
			run = run[:length]
		} else {
			for _, stop := range []byte("\"\n\r") {
				if index := bytes.IndexByte(run, stop); index >= 0 {
					run = run[:index]
				}
			}
		}
		backslashes := 0
		for backslashes < len(run) && run[len(run)-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes == len(run) && d.backslash {
			backslashes++
		}
		n, d.backslash = n+len(run), backslashes%2 == 1
		if n == len(data) || data[n] != '"' || !d.backslash {
			return n
		}
		d.backslash = false
	}
}
