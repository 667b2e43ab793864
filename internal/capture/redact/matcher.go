package redact

import (
	"bytes"
	"encoding/hex"
	"math"
	"slices"
)

// noPendingOffset is the result of getPendingOffset if no byte is pending.
const noPendingOffset = math.MaxInt64

// matcher replaces secrets in a text that arrives in chunks: reads, or the deltas of one output item. The chunks
// need not be adjacent in the body.
type matcher struct {
	minLength int
	// matchesFormats enables formats.
	matchesFormats bool
	formats        formatMatcher
	// skipsLongSecrets is set if the text is contiguous in the body, where Body.rawMatcher finds the secrets of
	// minUniqueLength or more.
	skipsLongSecrets bool
	// tail is the suffix of the text that is a prefix of the variant partial. positions locates each of its bytes.
	tail      []byte
	positions []position
	partial   *variant
	// partialEscape is the incomplete escape at the end of the previous chunk. It starts at partialEscapeOffset.
	partialEscape       []byte
	partialEscapeOffset int64
}

// position is the body offset of one byte of the text. For an escaped character, it is the offset of the escape's
// last byte.
type position struct {
	offset  int64
	escaped bool
}

// addChunk processes the next chunk, which starts at offset in b. An encoder can escape any ASCII character, as in
// \/ or \u002B, so such escapes are decoded.
func (t *matcher) addChunk(b *Body, chunk []byte, offset int64) {
	if pending := t.partialEscape; pending != nil {
		if t.partialEscape = nil; t.partialEscapeOffset+int64(len(pending)) == offset {
			chunk, offset = slices.Concat(pending, chunk), t.partialEscapeOffset
		}
	}
	for from := 0; from < len(chunk); {
		index := bytes.IndexByte(chunk[from:], '\\')
		if index < 0 {
			break
		}
		index += from
		c, length := parseASCIIEscape(chunk[index:])
		switch {
		case length == 0:
			from = index + 2
			continue
		case index+length > len(chunk):
			t.replaceMatches(b, chunk[:index], position{offset: offset})
			t.partialEscape, t.partialEscapeOffset = bytes.Clone(chunk[index:]), offset+int64(index)
			return
		}
		t.replaceMatches(b, chunk[:index], position{offset: offset})
		chunk, offset, from = chunk[index+length:], offset+int64(index+length), 0
		t.replaceMatches(b, []byte{c}, position{offset - 1, true})
	}
	t.replaceMatches(b, chunk, position{offset: offset})
}

// parseASCIIEscape returns the printable ASCII character that is escaped at the start of text, and the length of
// the escape. length is 0 for any other escape, and exceeds len(text) if the escape is incomplete.
func parseASCIIEscape(text []byte) (c byte, length int) {
	const prefix, escapeLength = `\u00`, len(`\u0000`)
	switch {
	case bytes.HasPrefix(text, []byte(`\/`)):
		return '/', 2
	case countCommonPrefix(prefix, text) < min(len(prefix), len(text)):
		return 0, 0
	case len(text) < escapeLength:
		return 0, escapeLength
	}
	var decoded [1]byte
	if _, err := hex.Decode(decoded[:], text[len(prefix):escapeLength]); err != nil || decoded[0] < ' ' || decoded[0] > '~' {
		return 0, 0
	}
	return decoded[0], escapeLength
}

func (t *matcher) replaceMatches(b *Body, chunk []byte, first position) {
	if len(chunk) == 0 {
		return
	}
	if t.matchesFormats {
		t.formats.addChunk(b, chunk, first)
	}
	if t.skipsLongSecrets && b.redactor.secrets.shortCount == 0 {
		return
	}
	text, tailPositions := chunk, t.positions
	if len(tailPositions) > 0 {
		text = slices.Concat(t.tail, chunk)
	}
	getPosition := func(i int) position {
		if i < len(tailPositions) {
			return tailPositions[i]
		}
		return position{first.offset + int64(i-len(tailPositions)), first.escaped}
	}
	complete, partial := b.redactor.secrets.findMatches(text, t.minLength)

	t.tail, t.positions = t.tail[:0], nil
	if t.partial = partial.variant; t.partial != nil {
		t.tail = append(t.tail, text[partial.index:]...)
		for i := partial.index; i < len(text); i++ {
			t.positions = append(t.positions, getPosition(i))
		}
	}
	for _, m := range complete {
		for i := range len(m.pseudonym) {
			getPosition(m.index+i).writeByte(b, m.text[i], m.pseudonym[i])
		}
	}
}

// writeByte replaces the byte original with c, in the same escaping.
func (p position) writeByte(b *Body, original, c byte) {
	switch {
	case !p.escaped:
		b.setByte(p.offset, c)
	case c != original: // never a slash, so the escape ends in two hex digits
		digits := hex.EncodeToString([]byte{c})
		b.setByte(p.offset-1, digits[0])
		b.setByte(p.offset, digits[1])
	}
}

// finishText ends the current text. The matcher can then be reused.
func (t *matcher) finishText(b *Body) {
	t.formats.resolveTail(b)
	t.formats.tail, t.formats.positions = t.formats.tail[:0], t.formats.positions[:0]
	t.tail, t.positions, t.partial, t.partialEscape = t.tail[:0], nil, nil, nil
}

// getPendingOffset returns the offset of the first unconsumed byte that the next chunk could still modify.
func (t *matcher) getPendingOffset(b *Body) int64 {
	return min(t.formats.getPendingOffset(b), t.getPartialMatchOffset(b))
}

func (t *matcher) getPartialMatchOffset(b *Body) int64 {
	for i, p := range t.positions {
		switch c := t.partial.pseudonym[i]; {
		case p.offset < b.baseOffset:
		case p.escaped && c != t.tail[i]:
			return p.offset - 1
		case !p.escaped && c != b.output[p.offset-b.baseOffset]:
			return p.offset
		}
	}
	if t.partialEscape != nil {
		return t.partialEscapeOffset
	}
	return noPendingOffset
}

// forceResolve handles a partial match before endOffset that cannot wait for the next chunk: it replaces one that
// is too long to be a coincidence. The rest of the secret is replaced in either case.
func (t *matcher) forceResolve(b *Body, endOffset int64) {
	const minPartialMatchLength = 8
	if t.formats.getPendingOffset(b) < endOffset {
		t.formats.resolveTail(b)
	}
	if t.partial == nil || t.getPartialMatchOffset(b) >= endOffset || len(t.tail) < min(minPartialMatchLength, len(t.partial.text)/2+1) {
		return
	}
	for i, p := range t.positions {
		p.writeByte(b, t.partial.text[i], t.partial.pseudonym[i])
	}
}
