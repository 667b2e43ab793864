package recorder

import (
	"bytes"
	"errors"
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/capture/redact"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
)

// maxBodySize limits the recorded size of a decoded body, or of one read of an event stream. Otherwise one large
// download could rotate all other exchanges out of the files.
const maxBodySize = 16 << 20

var errTooLong = errors.New("the body is too long to record")

// body decompresses, redacts and recompresses one body. A nil *body has no chunks.
type body struct {
	redacted *redact.Body
	limit    int64
	// isStream is set for an event stream, where limit applies to each read.
	isStream bool

	encoding string
	decoder  *contentencoding.Decoder
	// undecodable is set after decoding fails, and decodedFully after it ends without error.
	undecodable, decodedFully bool
	encoder                   encoder
	limiter                   *memlimit.Limiter
	// reservedSize is the memory reserved for the encoder, which lives as long as the stream.
	reservedSize int
}

// chunk is one read of a body.
type chunk struct {
	// end is the offset in the decoded body at which the read ends.
	end int64
	// wire holds the raw bytes of the read if the body is compressed.
	wire        []byte
	undecodable bool
}

func newBody(redacted *redact.Body, h http.Header, isStream bool, limiter *memlimit.Limiter) *body {
	b := &body{redacted: redacted, limit: maxBodySize, isStream: isStream, encoding: contentencoding.ParseHeader(h), limiter: limiter}
	if b.encoding != "" {
		var err error
		b.decoder, err = contentencoding.NewDecoder(b.encoding, limiter, func(decoded []byte) error { return b.addDecoded(bytes.Clone(decoded)) })
		b.undecodable = err != nil
	}
	return b
}

func (b *body) addDecoded(decoded []byte) error {
	if b.redacted.Len()+int64(len(decoded)) > b.limit {
		return errTooLong
	}
	b.redacted.Add(decoded)
	return nil
}

// appendChunk appends the read data to chunks, and returns the number of bytes of memory that it retains.
func (b *body) appendChunk(chunks []chunk, data []byte) ([]chunk, int, error) {
	before := b.redacted.Len()
	if b.isStream {
		b.limit = before + maxBodySize
		if !b.limiter.Reserve(encoderSizes[b.encoding] - b.reservedSize) {
			return chunks, 0, memlimit.ErrExhausted
		}
		b.reservedSize = encoderSizes[b.encoding]
	}
	var p chunk
	var err error
	if b.encoding == "" {
		err = b.addDecoded(data)
	} else if p.wire = data; !b.undecodable {
		err = b.decoder.Push(data)
	}
	if errors.Is(err, errTooLong) || errors.Is(err, contentencoding.ErrBomb) || errors.Is(err, memlimit.ErrExhausted) {
		return chunks, 0, err
	}
	b.undecodable = b.undecodable || err != nil
	p.end, p.undecodable = b.redacted.Len(), b.undecodable
	return append(chunks, p), eventSize + len(p.wire) + int(p.end-before), nil
}

func (b *body) closeDecoder() {
	if b != nil && b.decoder != nil {
		b.decodedFully = b.decoder.Close() == nil
		b.decoder = nil
		b.limiter.Release(b.reservedSize)
	}
}

func (b *body) isFinal(chunks []chunk) bool {
	return len(chunks) == 0 || b.redacted.IsFinal(chunks[len(chunks)-1].end)
}

// consumeChunks returns the bytes to record for each chunk. If last is set, it can append one that terminates the
// compressed stream.
func (b *body) consumeChunks(chunks []chunk, last bool, d *sharedDeflater) [][]byte {
	if b == nil {
		return nil
	}
	texts := make([][]byte, len(chunks))
	for i, p := range chunks {
		if last && i == len(chunks)-1 && b.decodedFully {
			p.end = b.redacted.Len() // a decoder can buffer output until it is closed
		}
		texts[i] = b.redacted.Consume(p.end)
	}
	if b.encoding == "" || b.encoder == nil && len(chunks) == 0 {
		return texts
	}
	// Compressed bytes refer to earlier ones, so the originals are usable only if the entire body is unmodified.
	if b.encoder == nil && last && b.decodedFully && !b.redacted.IsChanged() {
		for i, p := range chunks {
			texts[i] = p.wire
		}
		return texts
	}
	if b.encoder == nil {
		b.encoder = newEncoder(b.encoding, d)
	}
	return b.encodeChunks(chunks, texts, last && b.decodedFully)
}

func (b *body) encodeChunks(chunks []chunk, texts [][]byte, finish bool) [][]byte {
	if finish && len(chunks) == 0 {
		chunks, texts = []chunk{{}}, [][]byte{nil}
	}
	for i, p := range chunks {
		if !p.undecodable {
			texts[i] = b.encoder.encodeChunk(texts[i], len(p.wire), finish && i == len(chunks)-1)
			continue
		}
		// Undecodable bytes cannot be redacted. They are replaced by bytes that are also undecodable.
		if len(texts[i]) > 0 {
			texts[i] = b.encoder.encodeChunk(texts[i], 0, false)
		}
		texts[i] = append(texts[i], bytes.Repeat([]byte{0xFF}, max(1, len(p.wire)-len(texts[i])))...)
	}
	return texts
}
