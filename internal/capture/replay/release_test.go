package replay

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// TestPlayRelease1Recordings checks that files in recording format 1 remain readable. Users have such files, so do
// not regenerate the samples: add a directory for each new format.
//
// The binary of commit a3a6307 wrote them with `run --record`, without and with --record-redact, in front of its own
// `lab` with the faults healthy-gzip, stream-sequence, auth-credential-echo and cancel-wrong-status.
func TestPlayRelease1Recordings(t *testing.T) {
	for _, sample := range []struct {
		name, cancelledID, prompt, fingerprint string
		masked                                 bool
		chunkCount                             int
	}{
		{"plain.jsonl", "resp_otttpzuhwzt326pcgdpq", "Sample prompt, for 16 seconds.", "", false, 13},
		{"redacted.jsonl", "resp_t3hevcft6s6dju4kvgxl", "xxxxxxxxxxxxxxxxxxxxxxxxxxxxx.", "acb375d880169f52", true, 12}, // the player skips one empty chunk
	} {
		t.Run(sample.name, func(t *testing.T) {
			var transcript traffictest.Transcript
			var sink traffictest.Sink
			observer := traffic.NewMultiObserver(&transcript, rules.NewEngine(engine.Config{}, &sink))
			result, err := playFile(t.Context(), "testdata/release-1/"+sample.name, observer)
			testenv.RequireNoError(t, err)
			testenv.RequireNoError(t, transcript.ValidateExchanges())
			testenv.AssertEqual(t, Recording, result.Format)
			testenv.AssertEqual(t, nil, result.GetWarnings())

			var exchanges []string
			for _, x := range transcript.Exchanges {
				line := strings.TrimPrefix(x.Request.ID, sample.name+":")
				exchanges = append(exchanges, fmt.Sprintf("%s %s %s %d %s", line, x.Request.Method, x.Request.Target, x.Response.Status, x.End.Ending))
				testenv.AssertEqual(t, sample.masked, x.Request.Masked)
			}
			testenv.AssertEqual(t, []string{
				"1 GET /v1/uhp 200 eof",
				"2 POST /v1/responses 200 eof", // a gzip stream that continues in line 3
				"4 POST /v1/responses 200 eof",
				"5 POST /v1/responses/" + sample.cancelledID + "/cancel 200 eof",
				"6 GET /v1/responses/" + sample.cancelledID + " 200 eof",
			}, exchanges)
			if t.Failed() {
				return
			}

			stream := transcript.Exchanges[1]
			testenv.AssertEqual(t, `{"input":"`+sample.prompt+`","stream":true,"max_output_tokens":16}`, string(stream.RequestBody))
			testenv.AssertEqual(t, sample.fingerprint, stream.Request.Fingerprint)
			testenv.AssertEqual(t, sample.chunkCount, len(stream.Chunks))
			decompressor, err := gzip.NewReader(bytes.NewReader(stream.GetResponseBody()))
			testenv.RequireNoError(t, err)
			events, err := io.ReadAll(decompressor)
			testenv.RequireNoError(t, err)
			testenv.AssertEqual(t, 30, bytes.Count(events, []byte("data: ")))

			// The echoed token has the same pseudonym as the Authorization header.
			task := transcript.Exchanges[2]
			testenv.AssertContains(t, string(task.GetResponseBody()), uhp.GetBearerToken(task.Request.Header))

			// These are the findings that the recording binary reported for the live traffic.
			var findings []string
			for _, f := range sink.Findings {
				findings = append(findings, fmt.Sprintf("%s %s %s %s", f.Severity, f.Rule, f.Cause, f.Route))
			}
			slices.Sort(findings)
			testenv.AssertEqual(t, []string{
				"violation auth-credential-echo caller-token GET /v1/responses/{id}",
				"violation auth-credential-echo caller-token POST /v1/responses",
				"violation auth-credential-echo caller-token POST /v1/responses/{id}/cancel",
				"violation cancel-wrong-status failed POST /v1/responses/{id}/cancel",
				"violation stream-sequence gap POST /v1/responses",
			}, findings)
		})
	}
}
