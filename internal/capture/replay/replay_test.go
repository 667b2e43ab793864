package replay

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
)

var samples = map[Format]string{
	Recording: `{"start_ms":0,"request":{"method":"GET","target":"/é"},"response":{"status":200,"chunks":[{"ms":1,"b64":"YQpiCg=="}],"end":"eof"}}` + "\n",
	Fixture:   "# A comment.\nexchanges:\n  - request: GET /é\n    response:\n      text: |\n        a\n        b\n",
	HAR: `{"log": {"entries": [
{"startedDateTime": "2027-01-02T10:00:00Z", "time": 1, "request": {"method": "GET", "url": "http://h/é"},
 "response": {"status": 200, "headers": [{"name": "uhp-version", "value": "1"}], "content": {"size": 4, "text": "a\nb\n"}}}]}}`,
}

func writeTempFile(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	testenv.RequireNoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func playFile(ctx context.Context, path string, observer traffic.Observer) (Result, error) {
	source, err := Open(path)
	if err != nil {
		return Result{}, err
	}
	defer source.Close()
	return source.Play(ctx, observer, Options{})
}

// playText replays a file that contains text.
func playText(t *testing.T, text string) ([]*traffictest.Exchange, Result, error) {
	t.Helper()
	var transcript traffictest.Transcript
	result, err := playFile(t.Context(), writeTempFile(t, text), &transcript)
	return transcript.Exchanges, result, err
}

func TestPlayIgnoresTextEncodingAndLineEndings(t *testing.T) {
	for format, text := range samples {
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		for variant, content := range map[string]string{"clean": text, "BOM": "\ufeff" + text, "CRLF": crlf, "LE": little, "BE": big, "blank": "\n" + text + "\n \n"} {
			x, result, err := playText(t, content)
			if err != nil || len(x) != 1 {
				t.Fatalf("%s, %s: %d exchanges, %v", format, variant, len(x), err)
			}
			actual := []any{result.Format, result.TruncatedLine, x[0].Request.Target, string(x[0].Chunks[0].Data), x[0].End.Ending}
			if diff := cmp.Diff([]any{format, 0, "/é", "a\nb\n", traffic.Complete}, actual); diff != "" {
				t.Errorf("%s, %s: %s", format, variant, diff)
			}
		}
	}
}

func TestPlayErrorsIncludeFileAndLine(t *testing.T) {
	for text, expected := range map[string]string{
		" \n":                                            "file: the file is empty",
		"a,b\n1,2\n":                                     "file: not a recording",
		"{\n\"format\": 1, \"rules\": []\n}":             "file: not a recording",
		`{"format":1,"suite_version":"1"}`:               "file: this is a report",
		`{"exchanges":{"uhp":1},"format":1}`:             "file: this is a report",
		"<!doctype html>\n  exchanges: []":               "file: not a recording",
		"\x1f\x8b\x08":                                   "file: the file is compressed",
		`{"format":7,"new":1}`:                           "file:1: recording format 7 is newer",
		samples[Recording] + "oops\n":                    "file:2: not valid JSON",
		samples[Fixture] + "extra: 1\n":                  `file:8: unknown member "extra"`,
		samples[HAR][:150]:                               "file:3: the HAR file is truncated",
		strings.Replace(samples[HAR], "200", `"200"`, 1): `file:3: the value at "/log/entries/0/response/status"`,
	} {
		if _, _, err := playText(t, text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %s", err, expected)
		}
	}
}

func TestPlayTruncatedRecording(t *testing.T) {
	line := samples[Recording]
	for completeCount := range 2 {
		for length := 1; length < len(line)-1; length++ {
			x, result, err := playText(t, strings.Repeat(line, completeCount)+line[:length])
			if err != nil || len(x) != completeCount || result.TruncatedLine != completeCount+1 || !strings.Contains(result.GetWarnings()[0], "truncated") {
				t.Fatalf("truncated after %q: %+v, %v", line[:length], result, err)
			}
		}
	}
}

func TestPlayStopsOnCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	const lines = 20_000
	result, err := playFile(ctx, writeTempFile(t, strings.Repeat(samples[Recording], lines)), nopObserver{})
	if !errors.Is(err, context.Canceled) || result.Exchanges == lines {
		t.Errorf("played %d exchanges, %v", result.Exchanges, err)
	}
}

type nopObserver struct{}

func (nopObserver) Observe(*traffic.Request) traffic.Tap { return traffic.NopTap }

func BenchmarkRecording(b *testing.B) {
	suite, err := os.ReadFile(testenv.GetSharedPath(b, "recordings", "gateway-pi-suite.jsonl"))
	testenv.RequireNoError(b, err)
	text := bytes.Repeat(suite, 100)
	path := writeTempFile(b, string(text))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := playFile(b.Context(), path, nopObserver{}); err != nil {
			b.Fatal(err)
		}
	}
}
