package recording

import (
	"cmp"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// exchangeState is the state of one exchange in a Player.
type exchangeState struct {
	request *traffic.Request
	index   int
	tap     traffic.Tap
	steps   []step
	// nextTime is the timestamp of steps[0].
	nextTime time.Time
	// latest is the time of the last step built so far.
	latest       Millis
	requestEnded bool
	hasHeader    bool
}

// step is one call to an Observer or its Tap.
type step struct {
	kind     stepKind
	at       Millis
	data     []byte
	response *Response
}

type stepKind uint8

const (
	stepObserve stepKind = iota
	stepRequestBody
	stepRequestEnd
	stepHeader
	stepBody
	stepResume
	stepEnd
)

func (x *Exchange) newRequest(name string, start time.Time) *traffic.Request {
	r := &x.Request
	header := r.Headers.ToHTTPHeader()
	host := cmp.Or(r.Host, header.Get("Host"))
	header.Del("Host") // as net/http does with a live request
	return &traffic.Request{
		ID: name, RecordedID: x.ID, Start: start, Method: r.Method, Scheme: cmp.Or(r.Scheme, "http"), Host: host, Target: r.Target,
		Proto: r.Proto, Header: header, Probe: r.Probe, HiddenCredentials: r.HiddenCredentials, Untimed: r.Untimed,
		Masked: r.Masked, Fingerprint: r.Fingerprint, IsDurationUnknown: r.IsDurationUnknown,
	}
}

// buildSteps returns the steps of the line x in order. For any input, time is monotonic within an exchange and the
// traffic.Tap contract holds.
func (e *exchangeState) buildSteps(x *Exchange) []step {
	res := &x.Response
	steps := make([]step, 0, len(res.Chunks)+5)
	earliest := e.latest
	addStep := func(s step) {
		e.latest = max(e.latest, s.at)
		s.at = e.latest
		steps = append(steps, s)
	}
	addResume := func(at Millis) {
		if at > 0 && e.hasHeader {
			addStep(step{kind: stepResume, at: at})
		}
	}

	if !x.Continues {
		addStep(step{kind: stepObserve})
	}
	first := len(steps)
	if res.Status != 0 && !e.hasHeader {
		if x.Request.Resume > 0 {
			addStep(step{kind: stepResume, at: x.Request.Resume})
		}
		e.hasHeader = true
		addStep(step{kind: stepHeader, at: res.HeadersAt, response: res})
	}
	addResume(res.Resume)
	for _, c := range res.Chunks {
		if e.hasHeader && len(c.Data) > 0 {
			addStep(step{kind: stepBody, at: c.At, data: c.Data})
		}
		addResume(c.Resume)
	}

	// The request body may arrive at any point of the response.
	if body := e.buildRequestSteps(x, max(earliest, x.Request.BodyAt)); len(body) > 0 {
		i, _ := slices.BinarySearchFunc(steps[first:], body[0].at, func(s step, at Millis) int { return cmp.Compare(s.at, at) })
		steps = slices.Insert(steps, first+i, body...)
		e.latest = max(e.latest, body[0].at)
	}

	if res.End != "" {
		end := step{kind: stepEnd, response: res}
		if res.EndAt != nil {
			end.at = *res.EndAt
		}
		addStep(end)
	}
	return steps
}

func (e *exchangeState) buildRequestSteps(x *Exchange, at Millis) []step {
	r := &x.Request
	hasNoRequestData := x.Continues && r.BodyAt == 0 && len(r.Body) == 0
	if e.requestEnded || hasNoRequestData {
		return nil
	}
	var steps []step
	if len(r.Body) > 0 {
		steps = append(steps, step{kind: stepRequestBody, at: at, data: r.Body})
	}
	if !r.Unfinished {
		e.requestEnded = true
		steps = append(steps, step{kind: stepRequestEnd, at: at})
	}
	return steps
}

func (e *exchangeState) toTimestamp(at Millis) time.Time { return e.request.Start.Add(at.ToDuration()) }

func (e *exchangeState) playStep(observer traffic.Observer, s *step) {
	switch res := s.response; s.kind {
	case stepObserve:
		e.tap = observer.Observe(e.request)
	case stepRequestBody:
		e.tap.OnRequestChunk(traffic.Chunk{At: e.nextTime, Data: s.data})
	case stepRequestEnd:
		e.tap.OnRequestEnd()
	case stepHeader:
		e.tap.OnResponseHeader(&traffic.ResponseHeader{At: e.nextTime, Status: res.Status, Header: res.Headers.ToHTTPHeader()})
	case stepBody:
		e.tap.OnResponseChunk(traffic.Chunk{At: e.nextTime, Data: s.data})
	case stepResume:
		e.tap.OnResume(e.nextTime)
	case stepEnd:
		e.tap.OnEnd(traffic.End{At: e.nextTime, Ending: res.End, Untimed: res.EndAt == nil, Cause: res.Cause, Injections: e.convertInjections(res.Injections)})
	}
}
