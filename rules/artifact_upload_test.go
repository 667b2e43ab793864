package rules_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"slices"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// evaluateUpload uploads a file between two other form fields, in chunks, to a server that reports storedSize
// bytes.
func evaluateUpload(leadingSize, size, trailingSize, chunk, storedSize int) finding.RuleCounts {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("purpose", string(bytes.Repeat([]byte("p"), leadingSize)))
	file, _ := form.CreateFormFile("file", "a.bin")
	_, _ = file.Write(bytes.Repeat([]byte("\r\n--"), size)[:size])
	_ = form.WriteField("note", string(bytes.Repeat([]byte("n"), trailingSize)))
	_ = form.Close()

	engine := rules.NewEngine(engine.Config{}, new(traffictest.Sink))
	tap := engine.Observe(&traffic.Request{
		Method: http.MethodPost, Target: "/v1/files", Header: http.Header{"Content-Type": {form.FormDataContentType()}},
	})
	for data := range slices.Chunk(body.Bytes(), chunk) {
		tap.OnRequestChunk(traffic.Chunk{Data: data})
	}
	tap.OnRequestEnd()
	tap.OnResponseHeader(&traffic.ResponseHeader{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}, "Uhp-Version": {"2026-08-11"}}})
	tap.OnResponseChunk(traffic.Chunk{Data: fmt.Appendf(nil, `{"id":"file_1","filename":"a.bin","bytes":%d}`, storedSize)})
	tap.OnEnd(traffic.End{Ending: traffic.Complete})
	ruleCounts := engine.GetRuleCounts()
	return ruleCounts[slices.IndexFunc(ruleCounts, func(t finding.RuleCounts) bool { return t.Rule == "artifact-upload-limit" })]
}

func TestUploadSizeIsExact(t *testing.T) {
	for _, size := range []int{1, 4000, 7800, 8192, 9000, 1 << 20} {
		for _, chunk := range []int{7, 4096, 1 << 22} {
			if actual := evaluateUpload(10, size, 10, chunk, size); actual.Passed != 1 {
				t.Errorf("%d bytes in chunks of %d, all stored: %+v", size, chunk, actual)
			}
			if actual := evaluateUpload(10, size, 10, chunk, size-1); actual.Failed != 1 {
				t.Errorf("%d bytes in chunks of %d, one lost: %+v", size, chunk, actual)
			}
		}
	}
}

func TestUploadSizeExcludesOtherFormFields(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		before, size, after, chunk := random.IntN(6000), random.IntN(12000), random.IntN(6000), 1+random.IntN(9000)
		if actual := evaluateUpload(before, size, after, chunk, size); actual.Failed+actual.Errors != 0 {
			t.Fatalf("%d, %d and %d bytes in chunks of %d: %+v", before, size, after, chunk, actual)
		}
	}
}
