package engine

import (
	"errors"
	"net/http"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/internal/wire/filetype"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// retention selects what is retained of a body's decoded bytes.
type retention uint8

const (
	// retainNothing is for uploads.
	retainNothing retention = iota
	// retainPrefix is for downloads: the first filetype.PrefixSize bytes, and a hash of all bytes.
	retainPrefix
	// retainAll is for API bodies, which are parsed when they end.
	retainAll
	// parseEvents is for event streams, which Exchange.Stream decodes and parses.
	parseEvents
)

// Body is the observed copy of a request or response body.
type Body struct {
	exchange        *Exchange
	retention       retention
	ContentEncoding string
	decoder         *contentencoding.Decoder
	buffer          memlimit.Buffer
	digest          *xxhash.Digest
	doc             *jsondoc.Doc

	// WireSize and Size count bytes before and after decoding.
	WireSize, Size int64
	// IsComplete is set once the body has ended and all of it was inspected.
	IsComplete bool
	// SkipReason is why inspection stopped early, or "".
	SkipReason string
	// DecodeError is set if a client cannot decode the Content-Encoding either.
	DecodeError error
	// JSON is the parsed body. It is missing if the body is incomplete or not JSON.
	JSON jsondoc.Value
}

func (b *Body) initialize(x *Exchange, h http.Header, mode retention) {
	b.exchange, b.retention, b.ContentEncoding = x, mode, contentencoding.ParseHeader(h)
	b.buffer = memlimit.Buffer{Limiter: x.engine.config.Memory, Limit: memlimit.MaxBodySize}
	if mode == retainPrefix {
		b.digest = xxhash.New()
	}
}

// Bytes returns all of an API body, or the prefix of a download.
func (b *Body) Bytes() []byte { return b.buffer.Bytes() }

// GetHash returns a hash of the inspected bytes of a download.
func (b *Body) GetHash() uint64 { return b.digest.Sum64() }

func (b *Body) pushChunk(chunk []byte) {
	b.WireSize += int64(len(chunk))
	if b.SkipReason != "" {
		return
	}
	var err error
	if b.ContentEncoding != "" && b.decoder == nil {
		b.decoder, err = contentencoding.NewDecoder(b.ContentEncoding, b.exchange.engine.config.Memory, b.consumeDecoded)
	}
	switch {
	case err != nil:
	case b.decoder != nil:
		err = b.decoder.Push(chunk)
	default:
		err = b.consumeDecoded(chunk)
	}
	if err != nil {
		b.stopInspection(err)
	}
}

func (b *Body) consumeDecoded(decoded []byte) error {
	if b.Size += int64(len(decoded)); b.Size > memlimit.MaxBodySize {
		return memlimit.ErrTooLarge
	}
	b.runChunkHooks(decoded)
	switch b.retention {
	case retainAll:
		return b.buffer.Append(decoded)
	case retainPrefix:
		_, _ = b.digest.Write(decoded)
		return b.buffer.Append(decoded[:min(len(decoded), filetype.PrefixSize-b.buffer.Len())])
	}
	return nil
}

func (b *Body) runChunkHooks(decoded []byte) {
	x := b.exchange
	x.currentChunk = decoded
	if b == &x.RequestBody {
		x.runPhase(phaseRequestChunk)
	} else {
		x.runPhase(phaseResponseChunk)
	}
	x.currentChunk = nil
}

// finishBody parses a body that has arrived completely.
func (b *Body) finishBody() {
	if err := b.closeDecoder(); err != nil && !errors.Is(err, contentencoding.ErrTruncated) && b.SkipReason == "" {
		b.stopInspection(err)
	}
	if b.SkipReason == "" && b.retention == retainAll {
		b.doc = jsondoc.AcquireDoc(b.exchange.engine.config.Memory)
		var err error
		if b.JSON, err = b.doc.Parse(b.buffer.Bytes()); err != nil && !errors.Is(err, jsondoc.ErrSyntax) {
			b.stopInspection(err)
		}
	}
	b.IsComplete = b.SkipReason == ""
}

// markIncomplete ends inspection of a truncated body. The events that a stream has delivered remain valid.
func (b *Body) markIncomplete(reason string) {
	_ = b.closeDecoder() // an error is expected for a truncated body
	if b.SkipReason == "" && b.retention != parseEvents {
		b.SkipReason = reason
	}
}

func (b *Body) stopInspection(err error) {
	var lossReason string
	lossReason, b.SkipReason = describeLimit(err)
	if errors.Is(err, contentencoding.ErrMislabelled) || errors.Is(err, contentencoding.ErrCorrupt) {
		b.DecodeError = err
	}
	_ = b.closeDecoder() // it can only repeat err
	if b.retention == retainAll || b.retention == parseEvents {
		b.exchange.engine.config.Losses.Add(lossReason, 1)
		b.buffer.Free()
	}
}

// describeLimit returns the loss counter's label and the SkipReason for an error that stopped inspection.
func describeLimit(err error) (lossReason, reason string) {
	switch {
	case errors.Is(err, memlimit.ErrTooLarge):
		return "inspection-size-limit", "a body or event was over the size limit"
	case errors.Is(err, memlimit.ErrExhausted):
		return "inspection-memory-budget", err.Error()
	case errors.Is(err, contentencoding.ErrBomb):
		return "inspection-expansion-limit", contentencoding.ErrBomb.Error()
	case errors.Is(err, jsondoc.ErrTooDeep), errors.Is(err, jsondoc.ErrTooMany):
		return "inspection-json-limit", err.Error()
	}
	return "inspection-undecodable", "the Content-Encoding could not be decoded"
}

func (b *Body) closeDecoder() error {
	if b.retention == parseEvents {
		return b.exchange.Stream.reader.FinishDecoding()
	}
	decoder := b.decoder
	if b.decoder = nil; decoder == nil {
		return nil
	}
	return decoder.Close()
}

func (b *Body) release() {
	if b.doc != nil {
		b.doc.Release()
	}
	b.markIncomplete("the body was already released")
	b.buffer.Free()
	b.doc, b.JSON = nil, jsondoc.Value{}
}
