// Package contentencoding incrementally decodes the Content-Encoding of an HTTP body. It accepts what the fetch
// of both Chromium and Node.js accepts.
package contentencoding

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// Errors that stop decoding. memlimit.ErrExhausted and an error from emit also stop it.
var (
	ErrUnsupported = errors.New("unsupported content coding")
	ErrBomb        = errors.New("the body expands too far")
	// ErrMislabelled and ErrCorrupt mean that a client fails to read the body: from its start, or after some output.
	ErrMislabelled = errors.New("the body is not in its declared content coding")
	ErrCorrupt     = errors.New("the compressed data is corrupt")
	// ErrTruncated means that the data lacks its end. A client accepts the output up to there.
	ErrTruncated = errors.New("the compressed data is truncated")
)

const (
	// The decoded size may reach minExpansionLimit or maxExpansionRatio times the encoded size, whichever is larger.
	minExpansionLimit = 32 << 20
	maxExpansionRatio = 100
	// decoderOverhead is the memory to reserve for a decoder's tables and buffers.
	decoderOverhead = 64 << 10
	// maxCodingCount is the limit of Node.js for the codings of one body.
	maxCodingCount = 5
)

// ParseHeader returns the content codings that h declares, in order of application and joined by commas. It returns ""
// if there is none, or if one is not a coding, such as "utf-8": a client then reads the body as it is.
func ParseHeader(h http.Header) string {
	if len(h["Content-Encoding"]) == 0 {
		return ""
	}
	names := strings.Split(strings.ToLower(strings.Join(h["Content-Encoding"], ",")), ",")
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
		if _, isSupported := formats[names[i]]; !isSupported && !slices.Contains(unsupportedCodings, names[i]) {
			return ""
		}
	}
	return strings.Join(names, ",")
}

// Decoder adapts a decompressing io.Reader to a push interface. The reader runs as a coroutine, so all output that
// a chunk completes is emitted before Push returns.
type Decoder struct {
	format format
	emit   func([]byte) error
	memory *memlimit.Limiter
	// inner decodes the output if the body has several codings.
	inner *Decoder

	resume   func() (struct{}, bool)
	stop     func()
	input    []byte
	isClosed bool
	err      error

	// wireSize is shared with inner, so that the expansion limit applies to all codings together.
	wireSize    *int64
	decodedSize int64
	// isPlainText is set if the input begins as uncompressed JSON or events do.
	hasInput, isPlainText bool
	reservedBytes         int
}

// NewDecoder returns a decoder for encoding, a result of ParseHeader. It passes decoded bytes to emit, and stops if emit
// fails. memory may be nil. The caller must Close it.
func NewDecoder(encoding string, memory *memlimit.Limiter, emit func([]byte) error) (*Decoder, error) {
	names := strings.Split(encoding, ",")
	if len(names) > maxCodingCount || slices.ContainsFunc(names, func(name string) bool { return formats[name].decode == nil }) {
		return nil, ErrUnsupported
	}
	var outer *Decoder
	wireSize := new(int64)
	for _, name := range names {
		d := &Decoder{format: formats[name], emit: emit, memory: memory, inner: outer, wireSize: wireSize}
		d.resume, d.stop = iter.Pull(d.runDecompressor)
		outer, emit = d, d.decodeChunk
	}
	return outer, nil
}

// plainTextPattern is needed because deflate and br have no signature, so text can decode to some output before it fails.
var plainTextPattern = regexp.MustCompile(`^(\{\s*"|data:|event:|id:)`)

func (d *Decoder) runDecompressor(yield func(struct{}) bool) {
	err := d.format.decode(bufio.NewReaderSize(inputReader{d, yield}, 1<<10), outputWriter{d})
	isTruncated := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
	switch {
	case d.err != nil || !d.hasInput:
	case d.isPlainText:
		d.err = ErrMislabelled
	case err == nil:
	case isTruncated && !d.format.requiresEnd:
		d.err = ErrTruncated
	case d.decodedSize == 0 && !isTruncated:
		d.err = ErrMislabelled
	default:
		d.err = fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
}

// Push decodes the next chunk. After a failure it always returns the same error.
func (d *Decoder) Push(chunk []byte) error {
	*d.wireSize += int64(len(chunk))
	return d.decodeChunk(chunk)
}

func (d *Decoder) decodeChunk(chunk []byte) error {
	if !d.hasInput && len(chunk) > 0 {
		d.hasInput, d.isPlainText = true, plainTextPattern.Match(chunk)
	}
	if d.err == nil && d.decodedSize == 0 && d.format.decodesAhead {
		if d.memory.Reserve(int(d.format.windowSize)) {
			defer d.memory.Release(int(d.format.windowSize))
		} else {
			d.err = memlimit.ErrExhausted
		}
	}
	if d.err != nil {
		return d.err
	}
	d.input = chunk
	d.resume()
	d.input = nil
	return d.err
}

// Close releases the decoder. It returns an error if the encoded data was truncated or invalid.
func (d *Decoder) Close() error {
	d.isClosed = true
	d.resume()
	d.stop()
	d.memory.Release(d.reservedBytes)
	d.reservedBytes = 0
	if d.inner != nil {
		d.err = cmp.Or(d.err, d.inner.Close())
	}
	return d.err
}

// inputReader is the decompressor's input. It yields to Push when the current chunk is consumed.
type inputReader struct {
	*Decoder
	yield func(struct{}) bool
}

func (s inputReader) Read(p []byte) (int, error) {
	for len(s.input) == 0 {
		if s.isClosed || !s.yield(struct{}{}) {
			return 0, io.EOF
		}
	}
	n := copy(p, s.input)
	s.input = s.input[n:]
	return n, nil
}

// outputWriter enforces the expansion and memory limits on the decompressor's output. It stores its errors in
// Decoder.err, which distinguishes them from those of the decompressor.
type outputWriter struct{ *Decoder }

func (o outputWriter) Write(p []byte) (int, error) {
	o.decodedSize += int64(len(p))
	if o.decodedSize > minExpansionLimit && o.decodedSize > maxExpansionRatio**o.wireSize {
		o.err = fmt.Errorf("%w: %d bytes from %d", ErrBomb, o.decodedSize, *o.wireSize)
	} else if o.reserveWindow(min(o.decodedSize, o.format.windowSize)) == nil { // most decoders grow their window as output fills it
		o.err = o.emit(p)
	}
	return len(p), o.err
}

// reserveWindow raises the reservation to cover a window of this size.
func (o outputWriter) reserveWindow(window int64) error {
	if extraBytes := decoderOverhead + int(window) - o.reservedBytes; extraBytes > 0 {
		if !o.memory.Reserve(extraBytes) {
			o.err = memlimit.ErrExhausted
			return o.err
		}
		o.reservedBytes += extraBytes
	}
	return nil
}
