package inject

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/proxy"
)

// A compressingWriter applies one content coding. Each chunk can be decoded as soon as it arrives.
type compressingWriter struct {
	proxy.ClientWriter
	output     bytes.Buffer // never fails, so neither does compressor
	compressor contentencoding.Compressor
}

// newCompressingWriter restores encoding, a result of contentencoding.ParseHeader that has a decoder.
func newCompressingWriter(next proxy.ClientWriter, encoding string) proxy.ClientWriter {
	if encoding == "" {
		return next
	}
	name, outerNames, _ := strings.Cut(encoding, ",")
	w := &compressingWriter{ClientWriter: newCompressingWriter(next, outerNames)}
	w.compressor = contentencoding.NewCompressor(name, &w.output)
	return w
}

func (w *compressingWriter) WriteChunk(data []byte) error {
	_, _ = w.compressor.Write(data)
	_ = w.compressor.Flush()
	return w.ClientWriter.WriteChunk(w.output.Next(w.output.Len()))
}

func (w *compressingWriter) End(trailer http.Header) error {
	_ = w.compressor.Close()
	if err := w.ClientWriter.WriteChunk(w.output.Bytes()); err != nil {
		return err
	}
	return w.ClientWriter.End(trailer)
}
