package recording

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
)

func playText(text string) (*traffictest.Transcript, PlaybackSummary, error) {
	var transcript traffictest.Transcript
	reader, player := NewReader(strings.NewReader(text)), NewPlayer(&transcript)
	x, err := reader.Next()
	for ; err == nil; x, err = reader.Next() {
		player.Add("x", x)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	summary := player.Finish()
	return &transcript, summary, err
}

const singleLine = `{"start_ms":0,"request":{"method":"GET","target":"/a","headers":[["Host","h:1"]],"body_b64":""},` +
	`"response":{"status":200,"headers_ms":1,"chunks":[{"ms":2,"b64":"eA=="},{"ms":20,"b64":"eQ=="}],"end":"eof"}}` + "\n"

const interleavedLines = singleLine +
	`{"id":"b","start_ms":5,"request":{"method":"GET","target":"/b"},"response":{"status":200,"headers_ms":1}}
{"id":"orphan","continues":true,"start_ms":0,"response":{"chunks":[{"ms":9,"b64":"eA=="}]}}
{"id":"b","continues":true,"start_ms":5,"response":{"resume_ms":5,"chunks":[{"ms":30,"b64":"eg=="}]}}
{"id":"orphan","continues":true,"start_ms":0,"response":{"end":"eof"}}
{"id":"b","contin`

func TestPlayerMergesOverlappingAndMultilineExchanges(t *testing.T) {
	transcript, summary, err := playText(interleavedLines)
	testenv.RequireNoError(t, err)
	expected := []string{
		"GET /a: 0s start", "GET /a: sent all", "GET /a: 1ms head 200", "GET /a: 2ms body x",
		"GET /b: 5ms start", "GET /b: sent all", "GET /b: 6ms head 200", "GET /b: 10ms resume",
		"GET /a: 20ms body y", "GET /a: 20ms untimed eof", "GET /b: 35ms body z", "GET /b: 35ms untimed cut",
	}
	testenv.AssertEqual(t, expected, transcript.Lines)
	if summary.Exchanges != 2 || summary.Unfinished != 1 || summary.Orphaned != 1 || transcript.Exchanges[0].Request.Host != "h:1" {
		t.Errorf("played %+v on host %q", summary, transcript.Exchanges[0].Request.Host)
	}
}

func TestPlayerRetainsOnlyOverlappingExchanges(t *testing.T) {
	player := NewPlayer(&traffictest.Transcript{})
	player.Add("feed", &Exchange{ID: "feed"})
	for i := range 1000 {
		player.Add("x", &Exchange{Start: Millis(i), Response: Response{Status: 200, HeadersAt: 2, End: "eof"}})
		if len(player.pending) > 3 {
			t.Fatalf("%d exchanges are pending", len(player.pending))
		}
	}
}

func TestReaderErrorsIncludeLineAndCause(t *testing.T) {
	for line, expected := range map[string]string{
		`{"format":2,"request":"changed"}`: "line 2: recording format 2 is newer",
		`{"start_ms":` + "\n" + singleLine: "line 2: the JSON value does not end on this line",
		`{}`:                               "line 2: not an exchange",
		strings.Replace(singleLine, "eof", "done", 1):       `line 2: response.end is "done"`,
		strings.Replace(singleLine, `"ms":2`, `"ms":-2`, 1): "line 2: the time -2 ms is out of range",
		strings.Replace(singleLine, "eA==", "sk-!", 1):      `line 2: the value at "/response/chunks/0/b64" has an invalid type or format`,
	} {
		if _, _, err := playText(singleLine + line); err == nil || !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("actual %v, expected %s", err, expected)
		}
	}
}

func FuzzPlay(f *testing.F) {
	f.Add(interleavedLines)
	f.Add(strings.Repeat(`{"id":"a","start_ms":1,"request":{"method":"GET","target":"/","body_ms":4,"unfinished":true}}`+"\n", 2))
	f.Fuzz(func(t *testing.T, text string) {
		transcript, _, _ := playText(text) // every started exchange must end, even after an error
		testenv.RequireNoError(t, transcript.ValidateExchanges())
	})
}
