package facts

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"slices"

	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// uploadEdgeSize is the number of bytes that are retained at each end of a form.
const uploadEdgeSize = 4 << 10

// uploadForm retains the start and the end of a multipart form, which is enough to measure a file of any size in
// it.
type uploadForm struct {
	boundary    string
	edges       []byte
	droppedSize int64
	// isUnmeasurable is set if the body is not a form, or a part begins in the dropped bytes.
	isUnmeasurable bool
}

func recordUploadChunk(_ *engine.Check, x *engine.Exchange, chunk []byte) {
	form := x.GetState[uploadForm]()
	if form == nil {
		media, params, _ := mime.ParseMediaType(engine.GetHeaderValue(x.Request.Header, "Content-Type"))
		form = &uploadForm{boundary: params["boundary"]}
		form.isUnmeasurable = media != "multipart/form-data" || form.boundary == "" || len(form.boundary) > uploadEdgeSize/2
		x.SetState(form)
	}
	for slice := range slices.Chunk(chunk, 4*uploadEdgeSize) {
		form.appendChunk(slice)
	}
}

func (f *uploadForm) appendChunk(chunk []byte) {
	if f.isUnmeasurable {
		return
	}
	f.edges = append(f.edges, chunk...)
	if tail := len(f.edges) - uploadEdgeSize; tail > uploadEdgeSize {
		delimiter := []byte("\r\n--" + f.boundary)
		f.isUnmeasurable = bytes.Contains(f.edges[uploadEdgeSize-len(delimiter):tail+len(delimiter)], delimiter)
		f.droppedSize += int64(tail - uploadEdgeSize)
		f.edges = slices.Delete(f.edges, uploadEdgeSize, tail)
	}
}

// GetUploadSize returns the size of the uploaded file. ok is false unless the body is a valid form with exactly
// one file.
func GetUploadSize(x *engine.Exchange) (size int64, ok bool) {
	form := x.GetState[uploadForm]()
	if form == nil || form.isUnmeasurable || !x.RequestBody.IsComplete {
		return 0, false
	}
	// The marker identifies the part that contained the dropped bytes.
	text, marker := form.edges, []byte("\x00dropped here\x00")
	if form.droppedSize > 0 {
		text = slices.Concat(text[:uploadEdgeSize], marker, text[uploadEdgeSize:])
	}
	fileCount := 0
	for parts := multipart.NewReader(bytes.NewReader(text), form.boundary); ; {
		part, err := parts.NextRawPart()
		if err != nil {
			return size, err == io.EOF && fileCount == 1 //nolint:errorlint // A wrapped EOF means that the form is truncated.
		}
		if part.FormName() != "file" {
			continue
		}
		content, err := io.ReadAll(part)
		if err != nil || part.FileName() == "" || part.Header.Get("Content-Transfer-Encoding") == "base64" {
			return 0, false
		}
		fileCount++
		if size = int64(len(content)); form.droppedSize > 0 && bytes.Contains(content, marker) {
			size += form.droppedSize - int64(len(marker))
		}
	}
}
