package extract

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/redact"
	"github.com/uhp-probe/uhp-probe/internal/core/transcript"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
)

// maxBodySize limits the decoded bytes of one body.
const maxBodySize = 32 << 20

var errTooLong = fmt.Errorf("the body exceeds %d MiB", maxBodySize>>20)

// body decodes and redacts the body of message.
type body struct {
	message *transcript.Message
	// redacted is nil if only the size is needed.
	redacted   *redact.Body
	decoder    *contentencoding.Decoder
	isRetained bool
	// err is why the rest of the body is ignored.
	err error
}

func (t *tap) newBody(message *transcript.Message, h http.Header, redacted *redact.Body) *body {
	b := &body{message: message, isRetained: t.isSelected && !t.options.OmitBodies}
	if !b.isRetained && t.request.RecordedID != "" {
		return b // the recorder has replaced the secrets of this body wherever they recur
	}
	b.redacted = redacted
	if encoding := contentencoding.ParseHeader(h); encoding != "" {
		b.decoder, b.err = contentencoding.NewDecoder(encoding, nil, b.addDecoded)
	}
	return b
}

func (b *body) addDecoded(decoded []byte) error {
	available := maxBodySize - int(b.redacted.Len())
	b.redacted.Add(bytes.Clone(decoded[:min(len(decoded), available)]))
	if len(decoded) > available {
		return errTooLong
	}
	return nil
}

func (b *body) addChunk(at time.Duration, data []byte) {
	b.message.WireSize += int64(len(data))
	switch {
	case b.redacted == nil || b.err != nil:
		return
	case b.decoder != nil:
		b.err = b.decoder.Push(data)
	default:
		b.err = b.addDecoded(data)
	}
	if end := b.redacted.Len(); b.isRetained {
		b.message.Reads = append(b.message.Reads, transcript.Read{At: at, End: int(end)})
	} else if b.redacted.IsFinal(end) {
		b.redacted.Consume(end)
	}
}

func (b *body) finishBody() {
	if b.decoder != nil {
		// A client accepts compressed data that lacks its end.
		if err := b.decoder.Close(); b.err == nil && !errors.Is(err, contentencoding.ErrTruncated) {
			b.err = err
		}
	}
	if b.redacted == nil {
		return
	}
	if text := b.redacted.Consume(b.redacted.Len()); b.isRetained {
		b.message.Body = text
	}
	if b.err != nil && b.message.WireSize > 0 {
		b.message.Omission = b.err.Error()
	}
}
