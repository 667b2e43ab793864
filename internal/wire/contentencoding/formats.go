package contentencoding

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"hash/crc32"
	"io"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

type format struct {
	// windowSize is the maximum history that the decoder retains.
	windowSize int64
	// decodesAhead is set if the decoder may fill its window before it emits the first byte.
	decodesAhead bool
	// requiresEnd is set if a client fails on truncated data.
	requiresEnd bool
	decode      func(in *bufio.Reader, out outputWriter) error
}

const zstdWindowSize = 8 << 20 // the limit for HTTP, from RFC 9659

var formats = map[string]format{
	"gzip":    {windowSize: 32 << 10, decode: decodeGzip},
	"x-gzip":  {windowSize: 32 << 10, decode: decodeGzip},
	"deflate": {windowSize: 32 << 10, decode: decodeDeflate},
	"br":      {windowSize: 16 << 20, decodesAhead: true, decode: decodeBrotli},
	"zstd":    {windowSize: zstdWindowSize, requiresEnd: true, decode: decodeZstd},
}

// unsupportedCodings lists the codings that transform a body and have no decoder here. A client may have negotiated one.
var unsupportedCodings = []string{"aes128gcm", "bzip2", "compress", "dcb", "dcz", "exi", "lz4", "lzma", "snappy", "x-compress", "xz"}

var errChecksum = errors.New("the checksum does not match")

func decodeGzip(in *bufio.Reader, out outputWriter) error {
	const signature = "\x1f\x8b"
	// A gzip body may have several members, and then zero padding.
	for isFirst := true; ; isFirst = false {
		prefix, _ := in.Peek(len(signature))
		if len(prefix) == 0 || prefix[0] == 0 && !isFirst {
			return nil
		} else if !strings.HasPrefix(signature, string(prefix)) {
			return gzip.ErrHeader
		}
		if _, err := gzip.NewReader(in); err != nil {
			return err
		}
		checksum, start := crc32.NewIEEE(), out.decodedSize
		if err := decodeBlocks(in, io.MultiWriter(checksum, out)); err != nil {
			return err
		}
		trailer := binary.LittleEndian.AppendUint32(nil, checksum.Sum32())
		if err := verifyTrailer(in, binary.LittleEndian.AppendUint32(trailer, uint32(out.decodedSize-start))); err != nil {
			return err
		}
	}
}

// decodeDeflate accepts both the zlib format, which HTTP specifies, and raw deflate blocks.
func decodeDeflate(in *bufio.Reader, out outputWriter) error {
	const zlibMethodMask, zlibMethodDeflate = 0x0F, 8
	if prefix, _ := in.Peek(1); len(prefix) == 1 && prefix[0]&zlibMethodMask != zlibMethodDeflate {
		return decodeBlocks(in, out)
	}
	if _, err := zlib.NewReader(in); err != nil {
		return err
	}
	checksum := adler32.New()
	if err := decodeBlocks(in, io.MultiWriter(checksum, out)); err != nil {
		return err
	}
	return verifyTrailer(in, checksum.Sum(nil))
}

// decodeBlocks decodes deflate blocks. The readers of the gzip and zlib packages buffer output until a sync flush. A
// browser receives an event after a partial flush, so with them that would be misreported as buffering.
func decodeBlocks(in *bufio.Reader, out io.Writer) error {
	return copyDecoded(out, flate.NewReaderOpts(in, flate.WithPartialBlock()))
}

func verifyTrailer(in io.Reader, expected []byte) error {
	actual := make([]byte, len(expected))
	if _, err := io.ReadFull(in, actual); err != nil {
		return err
	}
	if !bytes.Equal(actual, expected) {
		return errChecksum
	}
	return nil
}

func decodeBrotli(in *bufio.Reader, out outputWriter) error {
	// Clients ignore data after the end. The package does not export its error for that.
	if err := copyDecoded(out, brotli.NewReader(in)); err != nil && err.Error() != "brotli: excessive input" {
		return err
	}
	return nil
}

func decodeZstd(in *bufio.Reader, out outputWriter) error {
	if err := out.reserveWindow(estimateZstdAllocation(in)); err != nil {
		return err
	}
	r, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindowSize))
	if err != nil {
		return err
	}
	defer r.Close()
	return copyDecoded(out, r)
}

// estimateZstdAllocation returns the bytes that the decoder allocates for the first frame, whatever its content
// size.
func estimateZstdAllocation(in *bufio.Reader) int64 {
	const minHeaderSize, maxExtraSize = 6, 1 << 20
	// The decoder reports a truncated or corrupt header.
	_, _ = in.Peek(minHeaderSize)
	prefix, _ := in.Peek(in.Buffered())
	var header zstd.Header
	_ = header.Decode(prefix)
	window := header.WindowSize
	if header.SingleSegment {
		window = header.FrameContentSize
	}
	window = min(window, zstdWindowSize)
	return int64(window + min(window, maxExtraSize))
}

func copyDecoded(out io.Writer, r io.Reader) error {
	_, err := io.CopyBuffer(out, r, make([]byte, 8<<10))
	return err
}
