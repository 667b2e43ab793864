package recorder

import (
	"bytes"
	"encoding/binary"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
)

// An encoder recompresses a redacted body, so that each read decodes to the same byte range as the original.
type encoder interface {
	// encodeChunk compresses text, padded to size if the encoding allows. If last is set, it terminates the
	// compressed stream.
	encodeChunk(text []byte, size int, last bool) []byte
}

// encoderSizes holds the approximate memory use of each encoder that has its own compressor.
var encoderSizes = map[string]int{"br": 512 << 10, "zstd": 512 << 10}

func newEncoder(encoding string, d *sharedDeflater) encoder {
	if first, rest, isList := strings.Cut(encoding, ","); isList {
		return stackedEncoder{newEncoder(first, d), newEncoder(rest, d)}
	}
	switch encoding {
	case "br", "zstd":
		r := &flushingEncoder{}
		r.compressor = contentencoding.NewCompressor(encoding, &r.out)
		return r
	case "deflate":
		return &deflateEncoder{deflater: d, header: []byte{0x78, 0x9C}, checksum: adler32.New()}
	}
	return &deflateEncoder{deflater: d, header: []byte{0x1F, 0x8B, 8, 9: 0xFF}, checksum: crc32.NewIEEE(), gzip: true}
}

// stackedEncoder applies two content codings.
type stackedEncoder struct{ inner, outer encoder }

func (r stackedEncoder) encodeChunk(text []byte, size int, last bool) []byte {
	return r.outer.encodeChunk(r.inner.encodeChunk(text, 0, last), size, last)
}

type flushingEncoder struct {
	out        bytes.Buffer // never fails, so neither does the compressor
	compressor contentencoding.Compressor
}

func (r *flushingEncoder) encodeChunk(text []byte, _ int, last bool) []byte {
	_, _ = r.compressor.Write(text)
	if last {
		_ = r.compressor.Close()
	} else {
		_ = r.compressor.Flush()
	}
	return bytes.Clone(r.out.Next(r.out.Len()))
}

// sharedDeflater is one compressor that all bodies share, because it uses about 1 MiB.
type sharedDeflater struct {
	out        bytes.Buffer // never fails, so neither does the compressor
	compressor *flate.Writer
	owner      *deflateEncoder
}

// deflateEncoder writes the gzip or zlib framing itself, because those packages can neither pad nor share a
// compressor.
type deflateEncoder struct {
	deflater   *sharedDeflater
	gzip       bool
	header     []byte
	dictionary []byte
	checksum   hash.Hash32
	length     uint32
}

func (r *deflateEncoder) encodeChunk(text []byte, size int, last bool) []byte {
	out := r.header
	r.header = nil
	if len(text) > 0 {
		out = append(out, r.deflateChunk(text)...)
	}
	var trailer []byte
	if last {
		trailer = []byte{0x03, 0x00} // an empty final block
		if r.gzip {
			trailer = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(trailer, r.checksum.Sum32()), r.length)
		} else {
			trailer = r.checksum.Sum(trailer)
		}
	}
	return append(padDeflate(out, size-len(trailer)), trailer...)
}

func (r *deflateEncoder) deflateChunk(text []byte) []byte {
	const level, window = 7, 32 << 10
	d := r.deflater
	if d.compressor == nil {
		d.compressor, _ = flate.NewWriter(&d.out, level) // fails only on an invalid level
	}
	if d.owner != r {
		d.owner = r
		d.compressor.ResetDict(&d.out, r.dictionary)
	}
	_, _ = d.compressor.Write(text)
	_ = d.compressor.Flush()

	r.checksum.Write(text)
	r.length += uint32(len(text))
	r.dictionary = append(r.dictionary, text[max(0, len(text)-window):]...)
	r.dictionary = r.dictionary[max(0, len(r.dictionary)-window):]
	return d.out.Next(d.out.Len())
}

// emptyBlocks holds sequences of deflate blocks that decode to zero bytes, keyed by length.
var emptyBlocks = map[int]string{
	5: "\x00\x00\x00\xff\xff",
	6: "\x02\x00\x00\x00\xff\xff",
	7: "\x02\x08\x00\x00\x00\xff\xff",
	9: "\x02\x08\x20\x00\x00\x00\x00\xff\xff",
}

// padDeflate pads flushed deflate data to size. The result is shorter than size only if the difference is 1 to 4
// bytes, or 8.
func padDeflate(out []byte, size int) []byte {
	for size-len(out) >= 5 {
		switch missing := size - len(out); missing {
		case 6, 7, 9:
			out = append(out, emptyBlocks[missing]...)
		case 13:
			out = append(out, emptyBlocks[6]...)
		default:
			out = append(out, emptyBlocks[5]...)
		}
	}
	return out
}
