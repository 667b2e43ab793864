package redact

import (
	"bytes"
)

// formScanner scans a URL-encoded form. As in a query, each value is replaced unless it is known to be non-secret.
type formScanner struct {
	body *Body
	// pair is the incomplete last name and value. It ends at the end of the body.
	pair []byte
}

func (f *formScanner) scanChunk(data []byte, offset int64) {
	for {
		text, rest, isComplete := bytes.Cut(data, []byte("&"))
		if f.pair = append(f.pair, text...); !isComplete {
			return
		}
		offset += int64(len(text))
		f.redactPair(offset)
		f.pair, data, offset = f.pair[:0], rest, offset+1
	}
}

// redactPair redacts f.pair, which ends at endOffset.
func (f *formScanner) redactPair(endOffset int64) {
	s, text := f.body.redactor, "?"+string(f.pair)
	f.body.writeText(s.redactSpans(text, s.findParameterSecrets(text), minCredentialLength)[1:], endOffset-int64(len(f.pair)))
	// curl labels any body as a form, so text that is not a parameter is content.
	if name, _, hasValue := bytes.Cut(f.pair, []byte("=")); s.maskContent && (!hasValue || bytes.ContainsAny(name, " \n\"")) {
		f.body.maskBytes(f.pair, endOffset-int64(len(f.pair)), maskWithX)
	}
}

func (f *formScanner) getPendingOffset() int64 { return f.body.Len() - int64(len(f.pair)) }

func (f *formScanner) forceResolve(int64) { f.redactPair(f.body.Len()) }
