package contentencoding

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"slices"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// An error other than ErrTruncated is expected where fetch failed in Node.js 26 or in Chromium 156.
func TestDecoderMatchesClients(t *testing.T) {
	plain := []byte("data: {\"type\":\"response.created\"}\n\n")
	gz, zl, br, zs := encodeBody(t, "gzip", plain), encodeBody(t, "deflate", plain), encodeBody(t, "br", plain), encodeBody(t, "zstd", plain)
	flipByte := func(data []byte, offsetFromEnd int) []byte {
		data = bytes.Clone(data)
		data[len(data)-offsetFromEnd] ^= 0xFF
		return data
	}
	junk := []byte("trailing data")
	for name, c := range map[string]struct {
		encoding string
		body     []byte
		expected error
	}{
		"raw deflate":         {"deflate", zl[2 : len(zl)-4], nil},
		"two codings":         {"gzip,br", encodeBody(t, "br", gz), nil},
		"gzip padding":        {"gzip", slices.Concat(gz, []byte{0, 0, 0}), nil},
		"data after deflate":  {"deflate", slices.Concat(zl, junk), nil},
		"data after br":       {"br", slices.Concat(br, junk), nil},
		"data after gzip":     {"gzip", slices.Concat(gz, junk), ErrCorrupt},
		"data after zstd":     {"zstd", slices.Concat(zs, junk), ErrCorrupt},
		"gzip checksum":       {"gzip", flipByte(gz, 6), ErrCorrupt},
		"gzip size":           {"gzip", flipByte(gz, 2), ErrCorrupt},
		"zlib checksum":       {"deflate", flipByte(zl, 1), ErrCorrupt},
		"no gzip trailer":     {"gzip", gz[:len(gz)-8], ErrTruncated},
		"no zlib trailer":     {"deflate", zl[:len(zl)-4], ErrTruncated},
		"truncated br":        {"br", br[:len(br)-3], ErrTruncated},
		"truncated zstd":      {"zstd", zs[:len(zs)-3], ErrCorrupt},
		"text as gzip":        {"gzip", plain, ErrMislabelled},
		"short text as gzip":  {"gzip", []byte("{}"), ErrMislabelled},
		"text as deflate":     {"deflate", plain, ErrMislabelled},
		"text as br":          {"br", plain, ErrMislabelled},
		"text as zstd":        {"zstd", plain, ErrMislabelled},
		"zlib as gzip":        {"gzip", zl, ErrMislabelled},
		"gzip as deflate":     {"deflate", gz, ErrMislabelled},
		"gzip declared twice": {"gzip,gzip", gz, ErrMislabelled},
	} {
		var actual bytes.Buffer
		d := newBufferDecoder(t, c.encoding, nil, &actual)
		if err := cmp.Or(d.Push(c.body), d.Close()); !errors.Is(err, c.expected) || err == nil && !bytes.Equal(actual.Bytes(), plain) {
			t.Errorf("%s: error %v and output %q, expected error %v", name, err, actual.Bytes(), c.expected)
		}
	}
}

func TestParseHeaderIgnoresListWithUnknownCoding(t *testing.T) {
	for value, expected := range map[string]string{
		"X-GZIP": "x-gzip", "gzip, br": "gzip,br", "dcb": "dcb", "utf-8": "", "identity": "", "identity, gzip": "", "gzip,": "",
	} {
		testenv.AssertEqual(t, expected, ParseHeader(http.Header{"Content-Encoding": {value}}))
	}
}

func TestDecoderLimitsExpansionOfAllCodingsTogether(t *testing.T) {
	d, err := NewDecoder("zstd,zstd", nil, func([]byte) error { return nil })
	testenv.RequireNoError(t, err)
	defer d.Close()
	// The inner coding alone expands by less than maxExpansionRatio.
	frame := encodeBody(t, "zstd", make([]byte, 1000))
	if err := d.Push(encodeBody(t, "zstd", bytes.Repeat(frame, 40_000))); !errors.Is(err, ErrBomb) {
		t.Errorf("error = %v, expected ErrBomb", err)
	}
}
