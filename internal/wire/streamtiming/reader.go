package streamtiming

import (
	"bytes"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/internal/wire/sse"
)

// flushMarker ends the empty block that a deflate compressor writes when it is flushed.
var flushMarker = []byte{0, 0, 0xff, 0xff}

// A Handler receives the content of a stream. Each data argument is valid only during the call.
type Handler interface {
	// OnDecoded receives decoded bytes before they are parsed.
	OnDecoded(data []byte)
	// OnEvent receives the data of an event, which need not be JSON. Stats.EventCount does not include it yet.
	OnEvent(data []byte)
	// OnKeepAlive is called for each comment line.
	OnKeepAlive()
}

// Stats has the measurements of one stream.
type Stats struct {
	// Timing classifies the reads so far.
	Timing Tracker
	// EventCount excludes events whose data is blank or [DONE].
	EventCount, CommentCount int
}

// Reader decodes and parses one event stream, and records the timing of its reads. It does not allocate per event.
type Reader struct {
	Stats
	timer    *Timer
	headerAt time.Time
	handler  Handler
	memory   *memlimit.Limiter
	encoding string
	decoder  *contentencoding.Decoder
	parser   *sse.Parser
	wireSize int64
	err      error
}

// NewReader returns a Reader for the response that timer measures. encoding is its Content-Encoding, or "".
// memory may be nil. The caller must Close the Reader.
func NewReader(timer *Timer, encoding string, memory *memlimit.Limiter, handler Handler) *Reader {
	r := &Reader{timer: timer, headerAt: timer.Now, handler: handler, memory: memory, encoding: encoding}
	r.parser = sse.NewParser(parserHandler{r}, memlimit.MaxBodySize, memory)
	r.Timing.recordBlocked(timer.BlockedDuration)
	r.Timing.isNeverFlushed = encoding == "gzip" || encoding == "deflate"
	timer.tracker = &r.Timing
	return r
}

// Push processes the chunk of the latest Timer.RecordRead. The first error closes the Reader. Later calls record
// only the timing, and return that error again.
func (r *Reader) Push(chunk []byte) error {
	eventCount, commentCount := r.EventCount, r.CommentCount
	r.wireSize += int64(len(chunk))
	r.Timing.isNeverFlushed = r.Timing.isNeverFlushed && !bytes.Contains(chunk, flushMarker)
	if r.err == nil {
		if r.err = r.decodeChunk(chunk); r.err != nil {
			r.Close()
		}
	}
	r.Timing.recordRead(readSample{
		elapsed: r.timer.Now.Sub(r.timer.SentAt), size: len(chunk), endsMidEvent: r.parser.GetPendingSize() > 0,
		eventCount: r.EventCount - eventCount, commentCount: r.CommentCount - commentCount,
	})
	return r.err
}

func (r *Reader) decodeChunk(chunk []byte) (err error) {
	if r.encoding == "" {
		return r.parseDecoded(chunk)
	}
	if r.decoder == nil {
		if r.decoder, err = contentencoding.NewDecoder(r.encoding, r.memory, r.parseDecoded); err != nil {
			return err
		}
	}
	return r.decoder.Push(chunk)
}

func (r *Reader) parseDecoded(decoded []byte) error {
	r.handler.OnDecoded(decoded)
	// Each event costs CPU time, so beyond minEventLimit a compressed stream may have only one per wire byte.
	const minEventLimit = 1 << 15
	if int64(r.EventCount+r.CommentCount) > minEventLimit+r.wireSize {
		return contentencoding.ErrBomb
	}
	return r.parser.Push(decoded)
}

// FinishDecoding delivers any output that the decoder still buffers. Push must not be called after it.
// It returns the result of contentencoding.Decoder.Close.
func (r *Reader) FinishDecoding() (err error) {
	if decoder := r.decoder; decoder != nil {
		r.decoder = nil
		err = decoder.Close()
	}
	return err
}

// GetUnfinishedData returns the data of an event that lacks its final blank line. It is valid until Close.
func (r *Reader) GetUnfinishedData() []byte { return r.parser.GetUnfinishedData() }

// Close calls FinishDecoding and releases the Reader's memory. Stats remains valid. Close is idempotent.
func (r *Reader) Close() {
	_ = r.FinishDecoding() // like a client, the handler uses the events that could be decoded
	r.parser.Close()
}

// parserHandler implements sse.Handler, which keeps those methods out of the API of Reader.
type parserHandler struct{ *Reader }

func (h parserHandler) OnEvent(data []byte) {
	if sse.IsEventData(data) {
		h.handler.OnEvent(data)
		h.EventCount++
	}
}

func (h parserHandler) OnComment() {
	h.CommentCount++
	h.handler.OnKeepAlive()
}
