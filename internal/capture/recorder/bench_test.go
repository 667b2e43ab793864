package recorder

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

type discardOutput struct{}

func (discardOutput) writeLines([]byte) error { return nil }
func (discardOutput) hasCapacity(int) bool    { return true }
func (discardOutput) close() error            { return nil }

// BenchmarkRecordRead records the read of a 2 KB Response. With -cpu 1, ns/op is the CPU time of the tap and the
// writer for one exchange.
func BenchmarkRecordRead(b *testing.B) {
	const batchSize = 512
	body := fmt.Appendf(nil, `{"id":"resp_0123456789abcdef","object":"response","created_at":1800000000,"status":"completed",`+
		`"model":"model-1","previous_response_id":null,"error":null,"metadata":{"session_id":"hsess0123456789","harness_id":"chrn_1"},`+
		`"output":[{"id":"msg_1","type":"message","role":"assistant","status":"completed","content":[{"type":"output_text",`+
		`"text":"%s","annotations":[]}]}],"usage":{"input_tokens":12,"output_tokens":400,"total_tokens":412}}`,
		strings.Repeat("The agent read the file, and changed two lines. ", 33))
	requestHeader := http.Header{"Authorization": {"Bearer " + token}, "Accept": {"*/*"}, "User-Agent": {"client/1.0"}, "Uhp-Version": {"2026-08-11"}}
	responseHeader := http.Header{
		"Content-Type": {"application/json"}, "Content-Length": {"2048"}, "Date": {"Sat, 02 Jan 2027 15:04:05 GMT"}, "Uhp-Version": {"2026-08-11"},
	}
	for _, redact := range []bool{false, true} {
		b.Run(fmt.Sprint("redact=", redact), func(b *testing.B) {
			b.ReportAllocs()
			r := newRecorder(discardOutput{}, Options{Redact: redact})
			for count := 1; b.Loop(); count++ {
				now := time.Now()
				tap := r.Observe(&traffic.Request{
					ID: "k3f7qa-1", Start: now, Method: "GET", Scheme: "http", Host: "127.0.0.1:8080",
					Target: "/v1/responses/resp_0123456789abcdef", Proto: "HTTP/1.1", Header: requestHeader,
				})
				tap.OnRequestEnd()
				now = now.Add(1234 * time.Microsecond)
				tap.OnResponseHeader(&traffic.ResponseHeader{At: now, Status: http.StatusOK, Header: responseHeader})
				tap.OnResponseChunk(traffic.Chunk{At: now, Data: body})
				tap.OnEnd(traffic.End{At: now, Ending: traffic.Complete})
				if count%batchSize == 0 {
					// Closing the queue processes the batch without waiting for batchInterval.
					_ = r.queue.Close(b.Context())
					r.startQueue()
				}
			}
			_ = r.Close(b.Context())
		})
	}
}
