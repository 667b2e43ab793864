package recorder

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/replaytest"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
)

// clockAdvancer advances the synctest clock to the timestamp of each observation. It must be the first observer of
// a Tee.
type clockAdvancer struct{ latest time.Time }

func (p *clockAdvancer) advanceTo(at time.Time) {
	if !p.latest.IsZero() {
		time.Sleep(at.Sub(p.latest))
	}
	p.latest = at
}

func (p *clockAdvancer) Observe(r *traffic.Request) traffic.Tap { p.advanceTo(r.Start); return p }

func (p *clockAdvancer) OnRequestChunk(c traffic.Chunk) { p.advanceTo(c.At) }

func (p *clockAdvancer) OnRequestEnd() {}

func (p *clockAdvancer) OnResponseHeader(h *traffic.ResponseHeader) { p.advanceTo(h.At) }

func (p *clockAdvancer) OnResponseChunk(c traffic.Chunk) { p.advanceTo(c.At) }

func (p *clockAdvancer) OnResume(at time.Time) { p.advanceTo(at) }

func (p *clockAdvancer) OnEnd(e traffic.End) { p.advanceTo(e.At) }

// roundTrip holds the live observations, the recorded file and the replayed observations.
type roundTrip struct {
	live, replayed traffictest.Transcript
	file           []byte
	path           string
}

// recordAndReplay records source on a fake clock that follows its timestamps, and replays the file.
func recordAndReplay(t *testing.T, options Options, source func(traffic.Observer)) *roundTrip {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r.jsonl")
	rt := roundTrip{path: path}
	synctest.Test(t, func(t *testing.T) {
		r, err := New(path, options)
		testenv.RequireNoError(t, err)
		source(traffic.NewMultiObserver(&clockAdvancer{}, &rt.live, r))
		testenv.RequireNoError(t, r.Close(t.Context()))
	})
	result := replaytest.ReplayFile(t, path, &rt.replayed)
	testenv.AssertEqual(t, []string(nil), result.GetWarnings())
	var err error
	rt.file, err = os.ReadFile(path)
	testenv.RequireNoError(t, err)
	return &rt
}

func parseScenario(t *testing.T, yaml string) func(traffic.Observer) {
	t.Helper()
	f, err := fixture.Read(strings.NewReader(yaml))
	testenv.RequireNoError(t, err)
	return func(o traffic.Observer) { f.Play("f", o) }
}

// decodeChunks returns the decoded text of each response read, and whether the body decoded without error.
func decodeChunks(t *testing.T, x *traffictest.Exchange) ([]string, bool) {
	t.Helper()
	texts := make([]string, len(x.Chunks))
	if x.Response == nil || contentencoding.ParseHeader(x.Response.Header) == "" {
		for i, c := range x.Chunks {
			texts[i] = string(c.Data)
		}
		return texts, true
	}
	var out bytes.Buffer
	d, err := contentencoding.NewDecoder(contentencoding.ParseHeader(x.Response.Header), nil, func(p []byte) error { out.Write(p); return nil })
	testenv.RequireNoError(t, err)
	for i, c := range x.Chunks {
		_ = d.Push(c.Data) // Close repeats the error
		texts[i] = string(out.Next(out.Len()))
	}
	return texts, d.Close() == nil
}

func decodeBody(t *testing.T, x *traffictest.Exchange) string {
	t.Helper()
	texts, _ := decodeChunks(t, x)
	return strings.Join(texts, "")
}

// getAllText returns the recording file and all of its decoded bodies.
func (rt *roundTrip) getAllText(t *testing.T) string {
	t.Helper()
	all := []string{string(rt.file)}
	for _, x := range rt.replayed.Exchanges {
		all = append(all, string(x.RequestBody), decodeBody(t, x))
	}
	return strings.Join(all, "\n")
}

func (rt *roundTrip) assertNotRecorded(t *testing.T, secrets ...string) {
	t.Helper()
	all := rt.getAllText(t)
	for _, secret := range secrets {
		if at := strings.Index(all, secret); at >= 0 {
			t.Errorf("%q is in the recording: …%s…", secret, all[max(0, at-60):at+len(secret)])
		}
	}
}

func countLines(t *testing.T, file []byte) int {
	t.Helper()
	reader := recording.NewReader(bytes.NewReader(file))
	for {
		if _, err := reader.Next(); errors.Is(err, io.EOF) {
			return reader.GetLineNumber()
		} else if err != nil {
			t.Fatal(err)
		}
	}
}
