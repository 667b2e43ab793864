package recorder

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/replay"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/replaytest"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

func TestRecorderRoundTrip(t *testing.T) {
	rt := recordAndReplay(t, Options{}, parseScenario(t, `
exchanges:
  - request: POST /v1/responses
    scheme: https
    protocol: HTTP/2.0
    probe: follow-up
    hidden_credentials: true
    headers: {Authorization: null, Via: [a, b]}
    json: {input: hi}
    response:
      stream: [{event: {type: d, delta: w$n}, repeat: 40, every: 310ms, blocked: 7ms}, {comment: x, after: 2h, blocked: 9s}]
      end: client_closed
      end_after: 3s
  - {request: GET /short$n, at: 901ms, repeat: 9, every: 1003ms, response: {at: 600ms, json: {}}}
  - {request: GET /down, response: {end: unreachable}}
`))
	testenv.AssertEqual(t, rt.live.Lines, rt.replayed.Lines)
	expected, actual := *rt.live.Exchanges[0].Request, *rt.replayed.Exchanges[0].Request
	expected.ID, expected.RecordedID = "r.jsonl:1", expected.ID
	testenv.AssertEqual(t, expected, actual)
	for line := range bytes.Lines(rt.file) {
		if bytes.Contains(line, []byte("/short")) && !bytes.Contains(line, []byte(`"end":"eof"`)) {
			t.Errorf("a short exchange takes more than one line: %s", line)
		}
	}
	if n := countLines(t, rt.file); n < 20 {
		t.Errorf("the long stream was held until its end: %d lines", n)
	}
}

// openStream starts an event stream at the current time.
func openStream(o traffic.Observer, target string) traffic.Tap {
	tap := o.Observe(&traffic.Request{
		ID: traffic.NewID(), Start: time.Now(), Method: http.MethodGet, Target: target,
		Header: http.Header{"Authorization": {"Bearer " + token}},
	})
	tap.OnRequestEnd()
	tap.OnResponseHeader(&traffic.ResponseHeader{At: time.Now(), Status: 200, Header: http.Header{"Content-Type": {"text/event-stream"}}})
	return tap
}

func sendChunk(tap traffic.Tap, data string) {
	tap.OnResponseChunk(traffic.Chunk{At: time.Now(), Data: []byte(data)})
}

func endStream(tap traffic.Tap) { tap.OnEnd(traffic.End{At: time.Now(), Ending: traffic.Complete}) }

func replayFile(t *testing.T, path string) (*traffictest.Transcript, replay.Result) {
	t.Helper()
	var transcript traffictest.Transcript
	result := replaytest.ReplayFile(t, path, &transcript)
	return &transcript, result
}

func TestRecorderRequestBodyAfterResponseHeader(t *testing.T) {
	rt := recordAndReplay(t, Options{}, func(o traffic.Observer) {
		toTime := func(s time.Duration) time.Time { return time.Unix(1e9, 0).Add(s * time.Second) }
		tap := o.Observe(&traffic.Request{ID: "a", Start: toTime(0), Method: http.MethodPost, Target: "/"})
		tap.OnRequestChunk(traffic.Chunk{At: toTime(0), Data: []byte("one")})
		tap.OnResponseHeader(&traffic.ResponseHeader{At: toTime(3), Status: 413})
		tap.OnRequestChunk(traffic.Chunk{At: toTime(6), Data: []byte("two")})
		tap.OnRequestEnd()
		tap.OnEnd(traffic.End{At: toTime(9), Ending: traffic.Complete})
	})
	testenv.AssertEqual(t, rt.live.Lines, rt.replayed.Lines)
}

func TestRecorderWritesOpenStreamBeforeClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "r.jsonl")
		r, err := New(path, Options{})
		testenv.RequireNoError(t, err)
		defer r.Close(t.Context())
		sendChunk(openStream(r, "/feed"), "data: {}\n\n")
		time.Sleep(2 * time.Second)

		transcript, result := replayFile(t, path)
		testenv.AssertEqual(t, "data: {}\n\n", string(transcript.Exchanges[0].GetResponseBody()))
		testenv.AssertEqual(t, traffic.Aborted, transcript.Exchanges[0].End.Ending)
		testenv.AssertEqual(t, []int{2, 1}, []int{result.TruncatedLine, result.Unfinished})
	})
}

func TestRotationPreservesExistingFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		directory := t.TempDir()
		path := filepath.Join(directory, "r.jsonl")
		testenv.RequireNoError(t, os.WriteFile(path, []byte("yesterday"), 0o644))
		testenv.RequireNoError(t, os.WriteFile(filepath.Join(directory, "r.1.jsonl"), []byte("before"), 0o644))
		r, err := New(path, Options{MaxSize: 1000})
		testenv.RequireNoError(t, err)
		for i := range 20 {
			endStream(openStream(r, fmt.Sprint("/", i)))
		}
		testenv.RequireNoError(t, r.Close(t.Context()))

		testenv.AssertEqual(t, "r.2.jsonl", filepath.Base(r.RenamedPath))
		entries, err := os.ReadDir(directory)
		testenv.RequireNoError(t, err)
		testenv.AssertEqual(t, 2+maxRotatedFiles+1, len(entries))
		for _, entry := range entries {
			content, err := os.ReadFile(filepath.Join(directory, entry.Name()))
			testenv.RequireNoError(t, err)
			if old, ok := map[string]string{"r.1.jsonl": "before", "r.2.jsonl": "yesterday"}[entry.Name()]; ok {
				testenv.AssertEqual(t, old, string(content))
				continue
			}
			info, err := entry.Info()
			testenv.RequireNoError(t, err)
			if info.Size() > 1000 || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
				t.Errorf("%s has %d bytes and mode %v", entry.Name(), info.Size(), info.Mode())
			}
			_, result := replayFile(t, filepath.Join(directory, entry.Name()))
			testenv.AssertEqual(t, []string(nil), result.GetWarnings())
		}
		transcript, _ := replayFile(t, path)
		testenv.AssertEqual(t, "/19", transcript.Exchanges[len(transcript.Exchanges)-1].Request.Target)
	})
}

// failingOutput calls beforeWrite before each write, and fails if it returns an error.
type failingOutput struct {
	output
	beforeWrite func() error
}

func (d failingOutput) writeLines(lines []byte) error {
	if err := d.beforeWrite(); err != nil {
		return err
	}
	return d.output.writeLines(lines)
}

func newRecorderWithHook(t *testing.T, options Options, beforeWrite func() error) (*Recorder, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r.jsonl")
	out, _, err := openOutput(path, DefaultMaxSize)
	testenv.RequireNoError(t, err)
	return newRecorder(failingOutput{out, beforeWrite}, options), path
}

func TestRecorderAbortsExchangeAndResumesAfterFullDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var losses loss.Counter
		var reported []error
		startTime := time.Now()
		r, path := newRecorderWithHook(t, Options{Loss: &losses, OnError: func(err error) { reported = append(reported, err) }}, func() error {
			if since := time.Since(startTime); since > 3*time.Second && since < 6*time.Second {
				return syscall.ENOSPC
			}
			return nil
		})
		tap := openStream(r, "/long")
		for _, data := range []string{"a", "b", "c"} {
			sendChunk(tap, data)
			time.Sleep(3 * time.Second)
		}
		endStream(tap)
		endStream(openStream(r, "/later"))
		if err := r.Close(t.Context()); !errors.Is(err, syscall.ENOSPC) || len(reported) != 1 {
			t.Errorf("Close = %v, reported %v", err, reported)
		}

		transcript, _ := replayFile(t, path)
		testenv.AssertEqual(t, "a", string(transcript.Exchanges[0].GetResponseBody()))
		testenv.AssertEqual(t, []traffic.Ending{traffic.Aborted, traffic.Complete}, []traffic.Ending{transcript.Exchanges[0].End.Ending, transcript.Exchanges[1].End.Ending})
		testenv.AssertEqual(t, map[string]int64{lossWriteFailed: 1}, losses.GetCounts())
	})
}

func TestRecorderRecoversFromPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var losses loss.Counter
		r, _ := newRecorderWithHook(t, Options{Loss: &losses}, func() error { panic("bug") })
		for range 2 {
			sendChunk(openStream(r, "/"), "a")
			time.Sleep(2 * time.Second)
		}
		if err := r.Close(t.Context()); err == nil || !strings.Contains(err.Error(), "crashed") {
			t.Errorf("Close = %v", err)
		}
		testenv.AssertEqual(t, map[string]int64{lossWriteFailed: 2}, losses.GetCounts())
	})
}

func TestRecorderLimitsQueueWhenOutputBlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var losses loss.Counter
		unblock := make(chan struct{})
		r, _ := newRecorderWithHook(t, Options{Loss: &losses}, func() error { <-unblock; return errors.New("gone") })
		tap := openStream(r, "/endless")
		time.Sleep(2 * time.Second)
		megabyte := traffic.Chunk{At: time.Now(), Data: make([]byte, 1<<20)}
		for range 1024 {
			tap.OnResponseChunk(megabyte)
		}
		endStream(tap)
		testenv.AssertEqual(t, true, r.queuedSize.Load() <= int64(memlimit.GetBudgets().RecorderQueue))
		testenv.AssertEqual(t, map[string]int64{lossQueueFull: 1}, losses.GetCounts())

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		testenv.AssertEqual(t, true, errors.Is(r.Close(ctx), context.DeadlineExceeded))
		close(unblock)
	})
}

func TestRecorderAbortsOversizedBody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var losses loss.Counter
		r, path := newRecorderWithHook(t, Options{Loss: &losses}, func() error { return nil })
		tap := r.Observe(&traffic.Request{ID: "a", Start: time.Now(), Method: http.MethodGet, Target: "/v1/sessions/s/files/archive"})
		tap.OnResponseHeader(&traffic.ResponseHeader{At: time.Now(), Status: 200})
		megabyte := make([]byte, 1<<20)
		for range 1024 {
			tap.OnResponseChunk(traffic.Chunk{At: time.Now(), Data: megabyte})
			time.Sleep(10 * time.Millisecond)
		}
		endStream(tap)
		testenv.RequireNoError(t, r.Close(t.Context()))

		transcript, _ := replayFile(t, path)
		testenv.AssertEqual(t, maxBodySize, len(transcript.Exchanges[0].GetResponseBody()))
		testenv.AssertEqual(t, traffic.Aborted, transcript.Exchanges[0].End.Ending)
		testenv.AssertEqual(t, map[string]int64{lossBodyTooLong: 1}, losses.GetCounts())
	})
}

// BenchmarkEvent measures the total cost of one stream event, including the writer goroutine.
func BenchmarkEvent(b *testing.B) {
	event := []byte(`data: {"type": "response.output_text.delta", "sequence_number": 17, "item_id": "msg_` +
		strings.Repeat("5a", 16) + `", "output_index": 0, "content_index": 0, "delta": "a word "}` + "\n\n")
	for _, redact := range []bool{false, true} {
		b.Run(fmt.Sprint("redact=", redact), func(b *testing.B) {
			var losses loss.Counter
			r, err := New(filepath.Join(b.TempDir(), "r.jsonl"), Options{Redact: redact, Loss: &losses, MaxSize: 16 << 20})
			testenv.RequireNoError(b, err)
			tap := openStream(r, "/v1/responses")
			b.ReportAllocs()
			for range b.N {
				tap.OnResponseChunk(traffic.Chunk{At: time.Now(), Data: event})
				tap.OnResume(time.Now())
				for r.queuedSize.Load() > int64(memlimit.GetBudgets().RecorderQueue)/2 {
					time.Sleep(time.Millisecond)
				}
			}
			testenv.RequireNoError(b, r.Close(b.Context()))
			if len(losses.GetCounts()) > 0 {
				b.Fatal(losses.GetCounts())
			}
		})
	}
}
