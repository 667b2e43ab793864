package redact

import (
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// formatMatcher replaces the credentials that sanitize.FindCredentials finds in a text that arrives in chunks. It
// does not register them: the replacement depends only on the text, so deltas still add up to their final text.
type formatMatcher struct {
	// tail is the end of the text: some context, then the undecided bytes, which positions locates.
	tail      []byte
	positions []position
	// findMore, if set, finds further secrets in the complete text.
	findMore func(text string) []sanitize.Span
}

// addChunk processes the next chunk, whose first byte is at first.
func (f *formatMatcher) addChunk(b *Body, chunk []byte, first position) {
	text := chunk
	if len(f.tail) > 0 {
		b.redactor.scratch = append(append(b.redactor.scratch[:0], f.tail...), chunk...)
		text = b.redactor.scratch
	}
	from := len(f.tail) - len(f.positions)
	getPosition := func(i int) position {
		if i < len(f.tail) {
			return f.positions[i-from]
		}
		return position{first.offset + int64(i-len(f.tail)), first.escaped}
	}
	resume := from
	if f.findMore == nil {
		var spans []sanitize.Span
		spans, resume = sanitize.FindCredentials(text, from, false)
		replaceSpans(b, text, from, spans, getPosition)
	}

	positions := f.positions[min(resume-from, len(f.positions)):]
	for i := max(resume, len(f.tail)); i < len(text); i++ {
		positions = append(positions, getPosition(i))
	}
	f.positions, f.tail = positions, append(f.tail[:0], text[max(0, resume-sanitize.ContextLength):]...)
}

// resolveTail replaces the credentials in the undecided bytes, as if the text ended after them.
func (f *formatMatcher) resolveTail(b *Body) {
	if len(f.positions) == 0 {
		return
	}
	from := len(f.tail) - len(f.positions)
	spans, _ := sanitize.FindCredentials(f.tail, from, true)
	if f.findMore != nil {
		spans = append(spans, f.findMore(string(f.tail))...)
	}
	replaceSpans(b, f.tail, from, spans, func(i int) position { return f.positions[i-from] })
}

// getPendingOffset returns the offset of the first unconsumed byte that the next chunk could still modify.
func (f *formatMatcher) getPendingOffset(b *Body) int64 {
	// The first undecided byte ends a marker, which is never replaced.
	for _, p := range f.positions[min(1, len(f.positions)):] {
		if p.offset >= b.baseOffset && p.escaped {
			return p.offset - 1
		} else if p.offset >= b.baseOffset {
			return p.offset
		}
	}
	return noPendingOffset
}

// replaceSpans writes the pseudonym of each span of text, except for the bytes before from.
func replaceSpans(b *Body, text []byte, from int, spans []sanitize.Span, getPosition func(int) position) {
	if len(spans) == 0 {
		return
	}
	replaced := b.redactor.replaceSecrets(slices.Clone(text), spans, minAnswerLength)
	for _, span := range spans {
		for i := max(from, span.Start); i < span.End; i++ {
			getPosition(i).writeByte(b, text[i], replaced[i])
		}
	}
}
