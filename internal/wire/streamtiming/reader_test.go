package streamtiming

import (
	"bytes"
	"compress/gzip"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
)

type recordingHandler struct {
	decoded []byte
	items   []string
}

func (h *recordingHandler) OnDecoded(data []byte) { h.decoded = append(h.decoded, data...) }
func (h *recordingHandler) OnEvent(data []byte)   { h.items = append(h.items, string(data)) }
func (h *recordingHandler) OnKeepAlive()          { h.items = append(h.items, "keep-alive") }

func TestReaderCountsAllEventsExceptBlankAndDone(t *testing.T) {
	const text = "data: {}\n\n: ping\n\ndata: not JSON\n\ndata: \n\ndata: [DONE]\n\ndata:unfinished"
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write([]byte(text))
	testenv.RequireNoError(t, errors.Join(err, writer.Close()))

	for encoding, body := range map[string][]byte{"": []byte(text), "gzip": compressed.Bytes()} {
		handler, memory := new(recordingHandler), memlimit.NewLimiter(1<<20)
		r := NewReader(new(Timer), encoding, memory, handler)
		for chunk := range slices.Chunk(body, 7) {
			testenv.RequireNoError(t, r.Push(chunk))
		}
		testenv.RequireNoError(t, r.FinishDecoding())
		testenv.AssertEqual(t, text, string(handler.decoded))
		testenv.AssertEqual(t, []string{"{}", "keep-alive", "not JSON"}, handler.items)
		testenv.AssertEqual(t, []int{2, 1}, []int{r.EventCount, r.CommentCount})
		testenv.AssertEqual(t, "unfinished", string(r.GetUnfinishedData()))
		if r.Close(); !memory.Reserve(1 << 20) {
			t.Errorf("encoding %q: Close did not release the memory", encoding)
		}
	}
}

func TestReaderRepeatsItsFirstError(t *testing.T) {
	r := NewReader(new(Timer), "unknown", nil, new(recordingHandler))
	defer r.Close()
	for range 2 {
		if err := r.Push([]byte("data: {}\n\n")); !errors.Is(err, contentencoding.ErrUnsupported) {
			t.Errorf("error = %v, expected ErrUnsupported", err)
		}
	}
	testenv.AssertEqual(t, 0, r.EventCount)
}

func TestTimerExcludesBlockedTimeFromSilence(t *testing.T) {
	const s = time.Second
	start, timer := time.Unix(0, 0), new(Timer)
	timer.StartWait(start)
	timer.RecordRead(start.Add(5 * s)) // the headers, which are not a gap in the stream
	defer NewReader(timer, "", nil, new(recordingHandler)).Close()
	testenv.AssertEqual(t, 3*s, timer.RecordResume(start.Add(8*s)))
	testenv.AssertEqual(t, true, timer.DetectSilence(start.Add(10*s), s))
	timer.RecordRead(start.Add(10 * s))
	testenv.AssertEqual(t, []time.Duration{2 * s, 2 * s, 3 * s}, []time.Duration{timer.Silence, timer.LongestGap, timer.BlockedDuration})

	// Until the next RecordResume, the source is blocked.
	testenv.AssertEqual(t, false, timer.DetectSilence(start.Add(20*s), s))
	timer.RecordEnd(start.Add(20*s), false)
	testenv.AssertEqual(t, 0, timer.Silence)
}
