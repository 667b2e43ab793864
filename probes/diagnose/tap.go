package diagnose

import (
	"cmp"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// streamTap is the traffic.Tap that populates a stream, live or from a recording. It retains timestamps, never text.
type streamTap struct {
	*stream
	// selectStream, if set, is called when the response ID is first known. If it returns false, reading stops.
	selectStream func() bool
	// onEnd, if set, is called at the end of a selected stream.
	onEnd func()

	timer                streamtiming.Timer
	reader               *streamtiming.Reader
	doc                  jsondoc.Doc
	isStopped, isSkipped bool
}

func newStreamTap(s *stream) *streamTap {
	t := &streamTap{stream: s}
	t.timer.StartWait(s.start)
	return t
}

func (t *streamTap) getElapsed() time.Duration { return t.timer.Now.Sub(t.start) }

func (t *streamTap) OnRequestChunk(chunk traffic.Chunk) {
	// The upload time must not count as a delay.
	if t.header == nil && chunk.At.After(t.start) {
		t.start = chunk.At
		t.timer.StartWait(chunk.At)
	}
}

func (t *streamTap) OnRequestEnd() {}

func (t *streamTap) OnResponseHeader(header *traffic.ResponseHeader) {
	t.timer.SentAt = t.start // task.streamResponse advances start when the connection is established
	t.timer.RecordRead(header.At)
	t.status, t.header, t.headerAt = header.Status, header.Header, t.getElapsed()
	t.reader = streamtiming.NewReader(&t.timer, contentencoding.ParseHeader(header.Header), nil, t)
}

func (t *streamTap) OnResponseChunk(chunk traffic.Chunk) {
	if t.isStopped {
		return
	}
	t.timer.RecordRead(chunk.At)
	if err := t.reader.Push(chunk.Data); err != nil {
		t.isStopped, t.errorMessage = true, "the stream cannot be read: "+err.Error()
	}
}

func (t *streamTap) OnResume(at time.Time) { t.timer.RecordResume(at) }

func (t *streamTap) OnEnd(end traffic.End) {
	t.timer.RecordEnd(end.At, end.Ending == traffic.Reset)
	t.endAt, t.ending, t.isEndUntimed = t.getElapsed(), end.Ending, end.Untimed
	t.longestGap, t.blockedDuration = t.timer.LongestGap, t.timer.BlockedDuration
	t.finalSilence = min(t.timer.Silence, t.endAt) // without a response, Silence includes the handshake
	if t.isStopped {
		t.ending = traffic.Aborted
	}
	if t.reader != nil {
		t.reader.Close()
		t.tracker = t.reader.Timing
	}
	if t.onEnd != nil && t.responseID != "" && !t.isSkipped {
		t.onEnd()
	}
}

// stopIfFull stops reading at timeline.MaxEntries events and keep-alives, and reports whether reading has stopped.
func (t *streamTap) stopIfFull() bool {
	t.isStopped = t.isStopped || len(t.events)+len(t.keepAlives) >= timeline.MaxEntries
	return t.isStopped
}

func (t *streamTap) OnDecoded([]byte) {}

func (t *streamTap) OnKeepAlive() {
	if !t.stopIfFull() {
		t.keepAlives = append(t.keepAlives, t.getElapsed())
	}
}

func (t *streamTap) OnEvent(data []byte) {
	if t.stopIfFull() {
		return
	}
	event, _ := t.doc.Parse(data) // an event that is not JSON still has an arrival time
	sequence, hasSequence := event.Get("sequence_number").GetInt()
	t.events = append(t.events, arrival{selectValue(hasSequence, sequence, int64(len(t.events))), t.getElapsed()})

	response, hadID := event.Get("response"), t.responseID != ""
	t.recordIDs(response)
	t.reader.RecordCreation(response, t.header)
	if !hadID && t.responseID != "" && t.selectStream != nil {
		t.isSkipped = !t.selectStream()
		t.isStopped = t.isSkipped
	}
	if uhp.GetEventType(event).Role == uhp.RoleTerminal {
		t.hasTerminalEvent = true
		if uhp.GetStatus(response) == uhp.Failed {
			t.errorCode = cmp.Or(parseErrorCode(response), "no error code")
		}
	}
}
