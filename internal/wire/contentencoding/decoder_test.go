package contentencoding

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

type encoder interface {
	io.WriteCloser
	Flush() error
}

var encoders = map[string]func(io.Writer) encoder{
	"gzip":    func(w io.Writer) encoder { return gzip.NewWriter(w) },
	"deflate": func(w io.Writer) encoder { return zlib.NewWriter(w) },
	"br":      func(w io.Writer) encoder { return brotli.NewWriterLevel(w, 1) },
	"zstd": func(w io.Writer) encoder {
		e, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
		return e
	},
}

func newBufferDecoder(t *testing.T, name string, memory *memlimit.Limiter, decoded *bytes.Buffer) *Decoder {
	t.Helper()
	d, err := NewDecoder(name, memory, func(p []byte) error { decoded.Write(p); return nil })
	testenv.RequireNoError(t, err)
	return d
}

func encodeBody(t *testing.T, name string, decoded []byte) []byte {
	t.Helper()
	var encoded bytes.Buffer
	e := encoders[name](&encoded)
	_, err := e.Write(decoded)
	testenv.RequireNoError(t, errors.Join(err, e.Close()))
	return encoded.Bytes()
}

func TestPushDecodesEachFlushImmediately(t *testing.T) {
	for name, newEncoder := range encoders {
		for _, size := range []int{1, 1 << 20} {
			var encoded, actual, expected bytes.Buffer
			memory := memlimit.NewLimiter(32 << 20)
			e, d := newEncoder(&encoded), newBufferDecoder(t, name, memory, &actual)
			for i := range 20 {
				_, err := fmt.Fprintf(io.MultiWriter(e, &expected), "data: %s\n\n", strings.Repeat("word ", i*i*10))
				testenv.RequireNoError(t, errors.Join(err, e.Flush()))
				for chunk := range slices.Chunk(encoded.Next(encoded.Len()), size) {
					testenv.RequireNoError(t, d.Push(chunk))
				}
				if actual.String() != expected.String() {
					t.Fatalf("%s, event %d: decoded %d of %d bytes", name, i, actual.Len(), expected.Len())
				}
			}
			testenv.RequireNoError(t, errors.Join(e.Close(), d.Push(encoded.Bytes()), d.Close()))
			if !memory.Reserve(32 << 20) {
				t.Errorf("%s did not release its memory after Close", name)
			}
		}
	}
}

func TestPushReservesLargeWindowInAdvance(t *testing.T) {
	for _, name := range []string{"br", "zstd"} {
		var encoded, actual bytes.Buffer
		e, d := encoders[name](&encoded), newBufferDecoder(t, name, memlimit.NewLimiter(1<<20), &actual)
		defer d.Close()
		_, err := io.WriteString(e, "data: a\n\n")
		testenv.RequireNoError(t, errors.Join(err, e.Flush()))
		if err := d.Push(encoded.Bytes()); !errors.Is(err, memlimit.ErrExhausted) {
			t.Errorf("%s with a limit of 1 MiB: error = %v, expected ErrExhausted", name, err)
		}
	}
}

func TestPushDecodesPartialFlush(t *testing.T) {
	// zlib's output for "data: a\n\n" and Z_PARTIAL_FLUSH.
	encoded := []byte("\x78\x9c\x4a\x49\x2c\x49\xb4\x52\x48\xe4\xe2\x02\x08")
	var actual bytes.Buffer
	d := newBufferDecoder(t, "deflate", nil, &actual)
	defer d.Close()
	testenv.RequireNoError(t, d.Push(encoded))
	if actual.String() != "data: a\n\n" {
		t.Errorf("decoded %q", actual.String())
	}
}

func TestDecoderConcatenatesGzipMembers(t *testing.T) {
	var actual bytes.Buffer
	d := newBufferDecoder(t, "gzip", nil, &actual)
	testenv.RequireNoError(t, errors.Join(d.Push(encodeBody(t, "gzip", []byte("a"))), d.Push(encodeBody(t, "gzip", []byte("b"))), d.Close()))
	if actual.String() != "ab" {
		t.Errorf("decoded %q", actual.String())
	}
}

func TestDecoderRejectsTruncatedBody(t *testing.T) {
	for name := range encoders {
		encoded := encodeBody(t, name, []byte("some text that is long enough to truncate"))
		d := newBufferDecoder(t, name, nil, new(bytes.Buffer))
		if errors.Join(d.Push(encoded[:len(encoded)-3]), d.Close()) == nil {
			t.Errorf("%s: a truncated body decoded without an error", name)
		}
	}
}

func TestDecoderStopsAtExpansionLimit(t *testing.T) {
	decoded := 0
	d, err := NewDecoder("zstd", nil, func(p []byte) error { decoded += len(p); return nil })
	testenv.RequireNoError(t, err)
	defer d.Close()
	bomb := bytes.Repeat(encodeBody(t, "zstd", make([]byte, 1<<20)), 1000)
	if err := d.Push(bomb); !errors.Is(err, ErrBomb) || decoded > minExpansionLimit {
		t.Errorf("error %v after %d bytes", err, decoded)
	}
}
