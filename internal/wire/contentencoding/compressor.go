package contentencoding

import (
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// A Compressor applies one content coding. After Flush, its output decodes to all input so far.
type Compressor interface {
	io.WriteCloser
	Flush() error
}

// NewCompressor returns a compressor for name, one coding that NewDecoder accepts. Its window is at most 64 KiB,
// because each open body holds one.
func NewCompressor(name string, output io.Writer) Compressor {
	switch name {
	case "br":
		return brotli.NewWriterOptions(output, brotli.WriterOptions{Quality: 4, LGWin: 16})
	case "zstd":
		// NewWriter fails only on an invalid option.
		compressor, _ := zstd.NewWriter(output, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(64<<10),
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithLowerEncoderMem(true))
		return compressor
	case "deflate":
		return zlib.NewWriter(output)
	}
	return gzip.NewWriter(output)
}
