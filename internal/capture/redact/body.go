package redact

import (
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

// Body redacts one decoded body incrementally. Bytes remain mutable until Consume returns them, so a secret that
// spans several chunks is replaced entirely.
type Body struct {
	redactor *Redactor
	// newScanner selects the scanner from the first byte of the body.
	newScanner func(b *Body, first byte) scanner
	scanner    scanner
	rawMatcher matcher

	// input and output start at baseOffset. They are the same slice until a byte is replaced.
	input, output []byte
	baseOffset    int64
	changed       bool
}

// A scanner locates the content and the secrets in one type of body.
type scanner interface {
	// scanChunk processes data, which has just been added to the body at offset.
	scanChunk(data []byte, offset int64)
	// getPendingOffset returns the first offset that a later chunk could still modify.
	getPendingOffset() int64
	// forceResolve redacts the bytes before endOffset without waiting for later chunks.
	forceResolve(endOffset int64)
}

// NewRequestBody returns the Body that redacts the body of a request.
func (s *Redactor) NewRequestBody(route uhp.Route, h http.Header) *Body {
	return s.newBody(func(b *Body, first byte) scanner {
		contentType := h.Get("Content-Type")
		if strings.HasPrefix(strings.ToLower(contentType), "multipart/") {
			if _, params, err := mime.ParseMediaType(contentType); err == nil {
				return newMultipartScanner(b, params["boundary"])
			}
			return newOpaqueScanner(b, s.maskContent)
		}
		if hasFilePath(route) || strings.HasSuffix(route.Template, "/import") {
			return newOpaqueScanner(b, s.maskContent)
		}
		// curl labels JSON as a form by default.
		if strings.Contains(strings.ToLower(contentType), "x-www-form-urlencoded") && first > ' ' && first < 0x80 && first != '{' && first != '[' {
			return &formScanner{body: b}
		}
		return newJSONScanner(b, "")
	})
}

// NewResponseBody returns the Body that redacts the body of a response.
func (s *Redactor) NewResponseBody(route uhp.Route, target string, status int) *Body {
	return s.newBody(func(b *Body, first byte) scanner {
		success := status < http.StatusMultipleChoices
		switch {
		case success && route.ReturnsFile && s.maskContent:
			return &downloadScanner{opaqueScanner: newOpaqueScanner(b, true)}
		case success && route.ReturnsFile:
			return newOpaqueScanner(b, false)
		case success && (route.Op == uhp.CreateShare || route.Op == uhp.GetShare):
			return newJSONScanner(b, target)
		case !success && first != '{' && first != '[':
			return newOpaqueScanner(b, false) // an error page identifies the hop that failed
		}
		return newJSONScanner(b, "")
	})
}

func (s *Redactor) newBody(newScanner func(*Body, byte) scanner) *Body {
	return &Body{redactor: s, newScanner: newScanner, rawMatcher: matcher{minLength: minUniqueLength}}
}

// Add appends data to the body. It may retain data, but does not modify it.
func (b *Body) Add(data []byte) {
	if len(data) == 0 {
		return
	}
	if b.scanner == nil {
		b.scanner = b.newScanner(b, data[0])
	}
	offset := b.Len()
	if len(b.input) == 0 {
		b.input = slices.Clip(data)
	} else {
		b.input = append(b.input, data...)
	}
	if b.changed {
		b.output = append(b.output, data...)
	} else {
		b.output = b.input
	}
	b.scanner.scanChunk(data, offset)
	b.rawMatcher.addChunk(b, data, offset)
}

// Len returns the number of bytes added so far.
func (b *Body) Len() int64 { return b.baseOffset + int64(len(b.output)) }

// IsChanged reports whether any byte has been replaced.
func (b *Body) IsChanged() bool { return b.changed }

// IsFinal reports whether no later chunk can modify the bytes before endOffset.
func (b *Body) IsFinal(endOffset int64) bool {
	return b.scanner == nil || min(b.scanner.getPendingOffset(), b.rawMatcher.getPendingOffset(b)) >= endOffset
}

// Consume returns the redacted bytes from the previous call's endOffset up to endOffset, even if they are not
// final.
func (b *Body) Consume(endOffset int64) []byte {
	if !b.IsFinal(endOffset) {
		b.scanner.forceResolve(endOffset)
		b.rawMatcher.forceResolve(b, endOffset)
	}
	n := endOffset - b.baseOffset
	consumed := b.output[:n:n]
	b.input, b.output, b.baseOffset = b.input[n:], b.output[n:], endOffset
	if len(b.output) == 0 {
		b.input, b.output = nil, nil // an idle stream retains no buffer
	}
	return consumed
}

// setByte writes c at offset, unless that offset has been consumed.
func (b *Body) setByte(offset int64, c byte) {
	if i := offset - b.baseOffset; i >= 0 && b.output[i] != c {
		b.detachOutput()
		b.output[i] = c
	}
}

func (b *Body) detachOutput() {
	if !b.changed {
		b.output, b.changed = slices.Clone(b.output), true
	}
}

// writeText writes text at offset, except for the bytes that have been consumed.
func (b *Body) writeText(text string, offset int64) {
	for i := range len(text) {
		b.setByte(offset+int64(i), text[i])
	}
}

// getOriginal returns the unmasked bytes in [from, to), which must not have been consumed.
func (b *Body) getOriginal(from, to int64) []byte {
	return b.input[from-b.baseOffset : to-b.baseOffset]
}

// maskBytes writes replace(c) for each byte c of text, which starts at offset.
func (b *Body) maskBytes(text []byte, offset int64, replace func(byte) byte) {
	for i, c := range text {
		b.setByte(offset+int64(i), replace(c))
	}
}
