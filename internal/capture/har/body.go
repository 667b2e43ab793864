package har

import (
	"encoding/base64"
	"errors"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
)

type content struct {
	Text        *string `json:"text"`
	Encoding    string  `json:"encoding"`
	Size        int     `json:"size"`
	Compression int     `json:"compression"`
	// File is the path of the body relative to the HAR file, in Playwright's attach mode.
	File string `json:"_file"`
	// attachment is the content of File, once loaded.
	attachment []byte
}

// decodeBody returns the body, whose expected length is size, and whether it is complete. declared is set if size
// comes from a Content-Length header.
func (c *content) decodeBody(size int, declared bool) (body []byte, complete bool, err error) {
	switch {
	case c.File != "":
		return c.attachment, c.attachment != nil && len(c.attachment) >= size, nil
	case c.Text == nil:
		return nil, false, nil
	case c.Encoding == "base64":
		if body, err = base64.StdEncoding.DecodeString(*c.Text); err != nil {
			return nil, false, errors.New("a body marked as base64 is not base64")
		}
	case len(*c.Text) != size && utf8.RuneCountInString(*c.Text) == size:
		// Without a declared length, size can be a character count of correctly decoded text.
		if body = undoLatin1(*c.Text); !declared && !utf8.Valid(body) {
			body = []byte(*c.Text)
		}
	default:
		body = []byte(*c.Text)
	}
	// A body can grow: Chrome writes U+FFFD for each byte of an upload that is not UTF-8.
	corrupted := declared && len(body) > size
	return body, len(body) >= size && !corrupted && len(body) != firefoxMaxBodySize && size != firefoxMaxBodySize, nil
}

// undoLatin1 recovers a body that the exporter decoded as one character per byte. Without a charset, which event
// streams often lack, Chrome assumes Windows-1252 and mitmproxy ISO 8859-1.
func undoLatin1(text string) []byte {
	body := make([]byte, 0, len(text))
	for _, r := range text {
		b, ok := byte(r), r <= 0xFF
		if !ok {
			b, ok = charmap.Windows1252.EncodeRune(r)
		}
		if !ok {
			return []byte(text)
		}
		body = append(body, b)
	}
	return body
}

// getDeclaredLength returns the length of the decoded body according to hs, or -1 if it is unknown.
func getDeclaredLength(hs recording.Headers) int {
	length, err := strconv.Atoi(hs.Get("Content-Length"))
	if err != nil || length > 0 && hs.Get("Content-Encoding") != "" {
		return -1
	}
	return length
}

func (e *entry) decodeRequestBody(hs recording.Headers, requiresBody bool) ([]byte, bool, error) {
	size := getDeclaredLength(hs)
	declared := size >= 0
	if !declared {
		size = e.Request.BodySize
	}
	if c := &e.Request.PostData; c.File == "" && (c.Text == nil || *c.Text == "") {
		isUnknown := size < 0 && (requiresBody || hs.Get("Content-Type") != "")
		return nil, size <= 0 && !isUnknown, nil
	}
	return e.Request.PostData.decodeBody(size, declared)
}

func (e *entry) decodeResponseBody(hs recording.Headers) ([]byte, bool, error) {
	c, declaredLength := &e.Response.Content, getDeclaredLength(hs)
	// For a 304, a browser exports its cached body.
	if e.hasNoBody() || declaredLength == 0 {
		return nil, true, nil
	}
	// For a redirect, Firefox exports the body of the destination.
	if hs.Get("Location") != "" && e.Response.Status/100 == 3 && c.Size != declaredLength {
		return nil, false, nil
	}
	size := c.Size // negative if unknown
	if size == e.Response.BodySize {
		size += c.Compression // mitmproxy gives the size on the wire
	}
	body, complete, err := c.decodeBody(max(size, declaredLength), declaredLength >= max(size, 0))
	// mitmproxy exports an empty text for a body that was truncated or streamed.
	return body, complete && len(body) > 0, err
}
