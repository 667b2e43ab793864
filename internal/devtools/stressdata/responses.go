// Package stressdata provides the responses that are most expensive to inspect, a handler that serves them, and a
// client that verifies that they arrive unchanged.
package stressdata

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// A Response is a pathological response to POST /v1/responses.
type Response struct {
	Name string
	// LossReason is the expected loss reason. If it is empty, the response is within the inspection limits and is
	// expensive only at high concurrency.
	LossReason string

	// IdleDuration is how long the stream stays open after its last byte.
	IdleDuration time.Duration

	isJSON          bool
	contentEncoding string
	getBody         func() []byte
}

// NewResponses returns all responses. size is the decoded length in bytes of those that simulate an unbounded body.
func NewResponses(size int) []Response {
	const tooLarge, tooComplex, bomb = "inspection-size-limit", "inspection-json-limit", "inspection-expansion-limit"
	generateDeepJSON := func() []byte { return repeatText("[", 1<<20) }
	generateWideJSON := func() []byte { return []byte("[" + strings.Repeat("0,", jsondoc.MaxValues-2) + "0]") }
	all := []Response{
		{Name: "endless-line", LossReason: tooLarge, getBody: func() []byte { return append([]byte("data: "), repeatText("x", size)...) }},
		{Name: "endless-body", LossReason: tooLarge, isJSON: true, getBody: func() []byte { return repeatText(" ", size) }},
		{Name: "deep-event", LossReason: tooComplex, getBody: func() []byte { return formatEvent(generateDeepJSON()) }},
		{Name: "deep-body", LossReason: tooComplex, isJSON: true, getBody: generateDeepJSON},
		{Name: "bomb-of-events", LossReason: bomb, contentEncoding: "gzip", getBody: func() []byte {
			return repeatText(`data: {"type":"response.output_text.delta","delta":"x"}`+"\n\n", size)
		}},
		{Name: "large-event", getBody: func() []byte {
			return formatEvent(fmt.Appendf(nil, `{"type":"response.output_text.delta","delta":"%s"}`, repeatText(`a line of output\n`, 16<<20)))
		}},
		{Name: "wide-event", getBody: func() []byte { return formatEvent(generateWideJSON()) }},
		{Name: "wide-body", isJSON: true, getBody: generateWideJSON},
		{Name: "many-items", getBody: generateManyItems},
	}
	for _, contentEncoding := range []string{"gzip", "deflate", "br", "zstd"} {
		all = append(all,
			Response{Name: "bomb-" + contentEncoding, LossReason: bomb, contentEncoding: contentEncoding, getBody: func() []byte { return repeatText("x", size) }},
			Response{Name: "idle-" + contentEncoding, IdleDuration: 3 * time.Second, contentEncoding: contentEncoding, getBody: func() []byte { return formatEvent([]byte("{}")) }})
	}
	for i, r := range all {
		all[i].getBody = sync.OnceValue(func() []byte { return compressBody(r.contentEncoding, r.getBody()) })
	}
	return all
}

func repeatText(text string, size int) []byte { return bytes.Repeat([]byte(text), size/len(text)) }

func formatEvent(data []byte) []byte { return fmt.Appendf(nil, "data: %s\n\n", data) }

// generateManyItems returns a stream that starts 16,384 text parts and finishes none.
func generateManyItems() (stream []byte) {
	for i := range 1 << 14 {
		stream = fmt.Appendf(stream, `data: {"type":"response.output_text.delta","output_index":%d,"content_index":%d,"delta":"x"}`+"\n\n", i/4, i%4)
	}
	return stream
}

func compressBody(contentEncoding string, plain []byte) []byte {
	var compressed bytes.Buffer
	var w interface {
		io.WriteCloser
		Flush() error
	}
	switch contentEncoding {
	case "gzip":
		w = gzip.NewWriter(&compressed)
	case "deflate":
		w = zlib.NewWriter(&compressed)
	case "br":
		w = brotli.NewWriterOptions(&compressed, brotli.WriterOptions{Quality: 2, LGWin: 24})
	case "zstd":
		w, _ = zstd.NewWriter(&compressed) // only an invalid option causes an error
	default:
		return plain
	}
	_, _ = w.Write(plain) // writes to a bytes.Buffer do not fail
	// Flush first so that, as in a live stream, the header is written before the length is known.
	_ = w.Flush()
	_ = w.Close()
	return compressed.Bytes()
}
