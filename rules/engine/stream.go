package engine

import (
	"bytes"
	"errors"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// EventStreamMediaType is the media type of Server-Sent Events.
const EventStreamMediaType = "text/event-stream"

// Stream is the state of one event stream. It retains counts and hashes, never text.
type Stream struct {
	// Stats is the read-only part of reader.
	*streamtiming.Stats
	exchange      *Exchange
	reader        *streamtiming.Reader
	doc           *jsondoc.Doc
	timeline      *timeline.Timeline
	entryCount    int
	reservedBytes int
	// isIdentified is set once the registry and the sink know the task of the stream.
	isIdentified bool
	// isEvaluatingEvent is set while event is valid.
	isEvaluatingEvent bool

	// HasStreamMediaType is set if the media type is EventStreamMediaType.
	HasStreamMediaType bool
	// IsTaskStream is false for streams whose events the protocol does not specify, such as the harness feed.
	IsTaskStream bool
	// IsResumed is set if the request has Last-Event-ID or starting_after.
	IsResumed bool
	// IsReplay is set when the events may have happened before the request.
	IsReplay bool

	event           Event
	firstEventDelay time.Duration
	// NextSequence is the expected sequence number, or -1 if any is valid.
	NextSequence int64
	// HasGap is set once an event may be missing or was unreadable.
	HasGap bool
	// SkipReason is why an event was not inspected, or "".
	SkipReason string
	// IsLastEventUnreadable is set if the latest event had no type or was not inspected.
	IsLastEventUnreadable bool
	// Terminal is the type of the terminal event, or nil before it.
	Terminal *uhp.EventType
	Items    ItemTracker
	progress
}

// progress is the state of a running task according to its stream.
type progress struct {
	// LastRunningAt is the latest time at which the task is known to have been running.
	LastRunningAt time.Time
	// TextSize and DoneItemCount measure the output so far.
	TextSize, DoneItemCount int
}

// Event is the stream's current event.
type Event struct {
	*uhp.EventType
	// Data is the event's data. JSON is missing if that is not JSON.
	Data []byte
	JSON jsondoc.Value
	// Sequence is -1 if the event has no valid sequence_number.
	Sequence int64
	// Content is the decoded payload of a uhp.RoleDelta or uhp.RoleTextDone event.
	Content []byte
	// Item is the output item that the event refers to, or nil.
	Item *Item
}

func newStream(x *Exchange) *Stream {
	s := &Stream{exchange: x, timeline: new(timeline.Timeline), HasStreamMediaType: x.MediaType == EventStreamMediaType}
	s.reader = streamtiming.NewReader(&x.timer, x.ResponseBody.ContentEncoding, x.engine.config.Memory, streamHandler{s})
	s.Stats = &s.reader.Stats
	s.Items.memory = x.engine.config.Memory
	s.IsTaskStream = x.Route.Op == uhp.CreateTask || x.Route.Op == uhp.GetTask
	_, rawQuery, _ := strings.Cut(x.Request.Target, "?")
	query, _ := url.ParseQuery(rawQuery)
	s.IsResumed = GetHeaderValue(x.Request.Header, "Last-Event-Id") != "" || query.Has("starting_after")
	s.IsReplay = s.IsResumed || x.IsRetry || x.Route.Op == uhp.GetTask
	return s
}

func (s *Stream) readChunk(chunk []byte) {
	x := s.exchange
	s.addTimelineEntry(timeline.Chunk, x.Now, len(chunk))
	x.ResponseBody.WireSize += int64(len(chunk))
	if err := s.reader.Push(chunk); err != nil && x.ResponseBody.SkipReason == "" {
		x.ResponseBody.stopInspection(err)
	}
	s.releaseDoc()
	if s.IsTaskStream {
		x.runPhase(phaseStreamRead)
	}
}

func (s *Stream) releaseDoc() {
	if s.doc != nil {
		s.doc.Release()
		s.doc, s.event = nil, Event{}
	}
}

func (s *Stream) addTimelineEntry(kind timeline.Kind, at time.Time, size int) {
	const entriesPerReservation, bytesPerEntry = 1 << 10, 16
	if s.entryCount > 0 && s.entryCount%entriesPerReservation == 0 && s.entryCount < timeline.MaxEntries {
		if !s.exchange.engine.config.Memory.Reserve(entriesPerReservation * bytesPerEntry) {
			s.timeline.CountDropped()
			return
		}
		s.reservedBytes += entriesPerReservation * bytesPerEntry
	}
	s.entryCount++
	s.timeline.Add(timeline.Entry{Kind: kind, Offset: at.Sub(s.exchange.Request.Start), Size: uint32(min(int64(size), math.MaxUint32))})
}

func (s *Stream) recordRunning() {
	// If the client is slow, the data that was just read may be up to BlockedDuration old.
	if s.Terminal == nil {
		s.LastRunningAt = s.exchange.Now.Add(-s.exchange.BlockedDuration)
	}
}

// streamHandler implements streamtiming.Handler. It is a separate type so that hooks cannot call its methods.
type streamHandler struct{ *Stream }

func (s streamHandler) OnDecoded(data []byte) {
	s.exchange.ResponseBody.Size += int64(len(data))
	s.exchange.ResponseBody.runChunkHooks(data)
}

func (s streamHandler) OnKeepAlive() {
	s.addTimelineEntry(timeline.KeepAlive, s.exchange.Now, 0)
	s.recordRunning()
}

func (s streamHandler) OnEvent(data []byte) {
	kind := timeline.Event
	if s.IsTaskStream {
		s.isEvaluatingEvent = true
		kind = s.evaluateEvent(data)
		s.isEvaluatingEvent = false
	}
	s.addTimelineEntry(kind, s.exchange.Now, len(data))
	if s.EventCount == 0 {
		s.firstEventDelay = s.exchange.Now.Sub(s.exchange.Request.Start)
	}
}

func (s *Stream) evaluateEvent(data []byte) timeline.Kind {
	if s.doc == nil {
		s.doc = jsondoc.AcquireDoc(s.exchange.engine.config.Memory)
	}
	json, err := s.doc.Parse(data)
	if err != nil && !errors.Is(err, jsondoc.ErrSyntax) {
		s.skipEvent(err)
		return timeline.Event
	}
	x, e := s.exchange, &s.event
	*e = Event{EventType: uhp.GetEventType(json), Data: data, JSON: json, Sequence: -1}
	if n, ok := json.Get("sequence_number").GetInt(); ok && n >= 0 {
		e.Sequence = n
		s.HasGap = s.HasGap || n != s.NextSequence && s.NextSequence >= 0
	}
	if e.Role == uhp.RoleDelta || e.Role == uhp.RoleTextDone {
		e.Content = json.Get(e.Payload).Bytes()
	}
	e.Item = s.Items.findItem(e)

	switch e.Role {
	case uhp.RoleCreated, uhp.RoleProgress, uhp.RoleTerminal:
		if response := json.Get("response"); response.IsObject() {
			s.reader.RecordCreation(response, x.Response.Header)
			x.inspectResponse(response)
		}
	case uhp.RoleError:
		x.inspectError(json)
	}
	if e.Role == uhp.RoleCreated {
		x.detectReplayedStream(e)
	}
	x.check.runHooks(x.engine.dispatch.byRole[e.Role])
	return s.applyEvent(e)
}

// skipEvent records an event that exceeds an inspection limit.
func (s *Stream) skipEvent(err error) {
	var lossReason string
	lossReason, s.SkipReason = describeLimit(err)
	s.exchange.engine.config.Losses.Add(lossReason, 1)
	s.HasGap, s.IsLastEventUnreadable, s.NextSequence = true, true, -1
}

// applyEvent updates the stream's state after the OnEvent hooks have run.
func (s *Stream) applyEvent(e *Event) timeline.Kind {
	s.NextSequence = -1
	if e.Sequence >= 0 {
		s.NextSequence = e.Sequence + 1
	}
	s.IsLastEventUnreadable = !e.IsReadable()
	s.HasGap = s.HasGap || s.IsLastEventUnreadable
	if s.Items.applyEvent(e); s.Items.isFull {
		s.SkipReason = "the stream had too many items to track"
	}

	if e.Role == uhp.RoleTerminal {
		s.Terminal = e.EventType
		return timeline.Terminal
	}
	s.recordRunning()
	switch {
	case e.Role == uhp.RoleItemDone:
		s.DoneItemCount++
	case e.Role == uhp.RoleDelta && e.Channel == "text":
		s.TextSize += len(e.Content)
		return timeline.Text
	case e.Role == uhp.RoleTextDone && e.Channel == "text":
		return timeline.Text
	}
	return timeline.Event
}

// IsOutputMissing reports whether response is completed with an empty output, although the stream had done items.
// A separate rule covers the output of failed and cancelled tasks.
func (s *Stream) IsOutputMissing(response jsondoc.Value) bool {
	output := response.Get("output")
	return s.DoneItemCount > 0 && uhp.GetStatus(response) == uhp.Completed && output.GetKind() == jsondoc.Array && output.Len() == 0
}

// IsReadable reports whether the event is a JSON object with a string in its type member.
func (e *Event) IsReadable() bool {
	return e.Role != uhp.RoleUnknown || e.JSON.Get("type").GetKind() == jsondoc.String
}

func (s *Stream) release() {
	s.reader.Close()
	s.releaseDoc()
	s.exchange.engine.config.Memory.Release(s.reservedBytes + s.Items.reservedBytes)

	losses := s.exchange.engine.config.Losses
	if _, dropped := s.timeline.GetEntries(); dropped > 0 {
		losses.Add("inspection-timeline-limit", 1)
	}
	if s.Items.isFull {
		losses.Add("inspection-item-limit", 1)
	}
}

// Describe returns the subject for a summary. It omits an unknown type, which is text from the wire.
func (e *Event) Describe() string {
	if e.Role == uhp.RoleUnknown {
		return "An event"
	}
	return "The event " + e.Name
}

// GetUnfinishedEventType returns the type of the event that lacks its final blank line. It never returns nil.
func (s *Stream) GetUnfinishedEventType() *uhp.EventType {
	doc := jsondoc.AcquireDoc(s.exchange.engine.config.Memory)
	defer doc.Release()
	event, _ := doc.Parse(bytes.TrimSpace(s.reader.GetUnfinishedData()))
	return uhp.GetEventType(event)
}
