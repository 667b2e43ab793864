package redact

import (
	"regexp"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/wire/filetype"
)

func maskWithX(byte) byte { return 'x' }

// opaqueScanner scans a body without structure: a file or an error page.
type opaqueScanner struct {
	body    *Body
	masked  bool
	matcher matcher
}

func newOpaqueScanner(b *Body, masked bool) *opaqueScanner {
	return &opaqueScanner{body: b, masked: masked, matcher: matcher{minLength: minAnswerLength, matchesFormats: !masked, skipsLongSecrets: true}}
}

func (o *opaqueScanner) scanChunk(data []byte, offset int64) {
	if o.masked {
		o.body.maskBytes(data, offset, maskWithX)
	}
	o.matcher.addChunk(o.body, data, offset)
}

func (o *opaqueScanner) getPendingOffset() int64 { return o.matcher.getPendingOffset(o.body) }

func (o *opaqueScanner) forceResolve(endOffset int64) { o.matcher.forceResolve(o.body, endOffset) }

// downloadScanner masks a file, then overwrites its prefix with the placeholder for its file type.
type downloadScanner struct {
	*opaqueScanner
	typeDetected bool
}

func (d *downloadScanner) scanChunk(data []byte, offset int64) {
	if d.opaqueScanner.scanChunk(data, offset); d.body.Len() >= filetype.PrefixSize {
		d.writePlaceholder()
	}
}

func (d *downloadScanner) getPendingOffset() int64 {
	if !d.typeDetected {
		return 0
	}
	return d.opaqueScanner.getPendingOffset()
}

func (d *downloadScanner) forceResolve(endOffset int64) {
	if endOffset > 0 {
		d.writePlaceholder()
	}
	d.opaqueScanner.forceResolve(endOffset)
}

func (d *downloadScanner) writePlaceholder() {
	if d.typeDetected {
		return
	}
	d.typeDetected = true
	prefix := d.body.getOriginal(0, min(d.body.Len(), filetype.PrefixSize))
	if text := filetype.GetPlaceholder(prefix); text != "" {
		d.body.writeText((text + strings.Repeat(" ", len(prefix)))[:len(prefix)], 0)
	}
}

var filenameParameter = regexp.MustCompile(`(?i)filename\*?=(utf-8'[a-z-]*')?("(\\.|[^"\r\n])*"|[^;\r\n]*)`)

// maskFilenames masks the file names in a Content-Disposition header.
func maskFilenames(header string) string {
	out := []byte(header)
	for _, index := range filenameParameter.FindAllStringSubmatchIndex(header, -1) {
		copy(out[index[4]:], maskName(header[index[4]:index[5]]))
	}
	return string(out)
}

// maskName masks a file name in a header or a URL. It preserves dots and separators, also percent-encoded ones,
// because path traversal depends on them.
func maskName(name string) string {
	out := []byte(name)
	for i := 0; i < len(out); i++ {
		switch escape := strings.ToLower(name[i:min(len(name), i+3)]); {
		case escape == "%2e" || escape == "%2f" || escape == "%5c":
			i += 2
		case strings.IndexByte(`./\"`, name[i]) < 0:
			out[i] = 'x'
		}
	}
	return string(out)
}
