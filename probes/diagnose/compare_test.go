package diagnose

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// writeRecording writes fakes as tasks whose IDs are numbered from first. With a zero start, it writes only
// relative times.
func writeRecording(t *testing.T, name string, start time.Time, first int, fakes ...fakeResponse) {
	t.Helper()
	var file bytes.Buffer
	for i, w := range fakes {
		startedAt, end := time.Duration(i)*time.Minute, recording.ToMillis(w.end)
		x := recording.Exchange{
			Start: recording.ToMillis(startedAt), Time: selectValue(start.IsZero(), start, start.Add(startedAt)),
			Request:  recording.Request{Method: "POST", Target: "/v1/responses"},
			Response: recording.Response{Status: 200, Headers: w.header, HeadersAt: recording.ToMillis(w.getHeaderTime()), End: w.ending, EndAt: &end},
		}
		if w.header.Get("Content-Encoding") != "" {
			x.Request.Headers = recording.Headers{{"Accept-Encoding", "gzip"}}
		}
		for _, p := range w.setCreatedAt(cmp.Or(start, recording.Epoch).Add(startedAt)).chunks {
			data := strings.ReplaceAll(p.data, `"resp_1"`, fmt.Sprintf(`"resp_%d"`, first+i))
			x.Response.Chunks = append(x.Response.Chunks, recording.Chunk{At: recording.ToMillis(p.at), Data: []byte(data)})
		}
		testenv.RequireNoError(t, json.MarshalWrite(&file, x))
		file.WriteByte('\n')
	}
	testenv.WriteFile(t, name, file.String())
}

func compareRecordings(t *testing.T, first, second string, memory int) *Result {
	t.Helper()
	r, err := compareFiles(t.Context(), [2]string{first, second}, memory, io.Discard)
	testenv.RequireNoError(t, err)
	return r
}

func TestCompareIgnoresClockOffsetAndFileOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	const s = time.Second
	ok, paused := newSteadyResponse(5*s), newPausingResponse()
	lostPacket := ok.mapTimes(func(at time.Duration) time.Duration { return selectValue(at > s && at < 1600*ms, 1600*ms, at) })
	for name, c := range map[string]struct {
		outer, inner responses
		expected     string
	}{
		"healthy":                 {responses{ok.delayBy(80 * ms).addNginx()}, responses{ok}, "flowing"},
		"lost packet":             {responses{lostPacket}, responses{ok}, "flowing"},
		"whole messages":          {responses{newWholeMessageResponse(5 * s).addNginx()}, responses{newWholeMessageResponse(5 * s)}, "quiet"},
		"too fast":                {responses{newSteadyResponse(100 * ms).bufferAll()}, responses{newSteadyResponse(100 * ms)}, "undecided"},
		"queued request":          {responses{ok.delayBy(3 * s)}, responses{ok}, "undecided"},
		"blocks":                  {responses{ok.splitIntoBlocks().addNginx()}, responses{ok}, "held A-B fixed-blocks [nginx]"},
		"whole body with latency": {responses{ok.bufferAll().delayBy(s).addCaddy()}, responses{ok}, "held A-B whole-body [Caddy]"},
		"brief":                   {responses{newSteadyResponse(s).bufferAll()}, responses{newSteadyResponse(s)}, "held A-B whole-body []"},
		"batches":                 {responses{ok.batchEvents(s)}, responses{ok}, "held A-B late-bursts []"},
		"compression":             {responses{ok.compressChunks().bufferAll().addNginx(), ok.addNginx()}, responses{ok, ok}, "held A-B compression [nginx] only when compression is requested"},
		"upstream buffering":      {responses{ok.bufferAll().addNginx()}, responses{ok.bufferAll()}, "held B- whole-body []"},
		"both":                    {responses{ok.splitIntoBlocks().bufferAll().addCaddy()}, responses{ok.splitIntoBlocks()}, "held B- fixed-blocks []; held A-B whole-body [Caddy]"},
		"rare crash":              {responses{ok.bufferAll(), ok.bufferAll(), ok.bufferAll(), ok.resetAt(2400 * ms)}, responses{ok, ok, ok, ok.resetAt(2400 * ms)}, "held A-B whole-body []; cut B- reset []"},
		"read timeout":            {responses{paused.resetAt(6300 * ms).addNginx()}, responses{paused.endAt(6300*ms, traffic.ClientClosed)}, "cut A-B idle-timeout [nginx]"},
	} {
		for _, clock := range []time.Time{{}, recording.Epoch.Add(7 * time.Hour), recording.Epoch.Add(-90 * s)} {
			writeRecording(t, "A", clock, 1, c.outer...)
			writeRecording(t, "B", recording.Epoch, 1, c.inner...)
			results := []*Result{compareRecordings(t, "A", "B", compareMemoryLimit)}
			if name != "upstream buffering" { // identical files are ordered only by the arguments
				results = append(results, compareRecordings(t, "B", "A", compareMemoryLimit))
			}
			for i, r := range results {
				if actual := formatAttribution(r); actual != c.expected {
					t.Errorf("%s, order %d, clock %v: actual %q, expected %q:\n%s", name, i, clock, actual, c.expected, printResult(t, r))
				}
			}
		}
	}
}

func TestCompareReportsUnmatchedStreams(t *testing.T) {
	t.Chdir(t.TempDir())
	ok := newSteadyResponse(5 * time.Second)
	writeRecording(t, "A", recording.Epoch.Add(3*time.Hour), 1, slices.Repeat(responses{ok.bufferAll()}, 10)...)
	writeRecording(t, "B", recording.Epoch, 1, slices.Repeat(responses{ok}, 10)...)
	writeRecording(t, "C", recording.Epoch, 11, ok)
	for _, c := range []struct {
		second         string
		memory, status int
		expectedText   string
	}{
		{"B", compareMemoryLimit, 1, "Seen in 10 of 10 shared streams"},
		{"B", compareMemoryLimit, 1, "is 3h0m0s ahead of"},
		{"B", 1, 1, "its last 9 streams were skipped"},
		{"C", compareMemoryLimit, 2, "share no stream"},
	} {
		r := compareRecordings(t, "A", c.second, c.memory)
		if text := printResult(t, r); r.GetExitStatus() != c.status || !strings.Contains(text, c.expectedText) {
			t.Errorf("expected status %d and %q:\n%s", c.status, c.expectedText, text)
		}
	}
}
