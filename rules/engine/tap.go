package engine

import (
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// tap is the only writer of an Exchange. It is a separate type so that hooks cannot call its methods.
type tap struct{ *Exchange }

// Observe implements traffic.Observer.
func (e *Engine) Observe(req *traffic.Request) traffic.Tap {
	x := &Exchange{engine: e, Request: req, Route: e.matchRoute(req), secrets: uhp.ExtractCredentials(req.Header, req.Target)}
	x.check, x.outcomes = Check{engine: e, exchange: x}, make([]outcome, len(e.rules))
	x.Times, x.bearerToken = &x.timer.Times, uhp.GetBearerToken(req.Header)
	x.timer.StartWait(req.Start)
	x.Source = factstore.Source{
		Exchange: sanitize.CleanText(req.ID, 2*sanitize.MaxValueLength, nil),
		Host:     sanitize.CleanText(req.Host, sanitize.MaxValueLength, nil),
		Op:       x.Route.Op,
		Route:    x.Route.Template,
		Method:   sanitize.CleanText(req.Method, sanitize.MaxValueLength, nil),
		Path:     redactPath(req.Target, x.Route, x.secrets),
		Probe:    sanitize.CleanText(req.Probe, sanitize.MaxValueLength, nil),
		Masked:   req.Masked,
		Caller:   hashCredentials(req.Header, x.secrets),
	}
	x.rerouteTraversalProbe()
	if op := x.Route.Op; op == uhp.CancelTask || op == uhp.CancelSession {
		x.addCancelToTimelines()
	}
	x.matchShareLink()
	x.runPhase(phaseStart)
	e.openExchanges.addExchange(x)
	return tap{x}
}

// OnRequestChunk implements traffic.Tap.
func (x tap) OnRequestChunk(chunk traffic.Chunk) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.Response == nil {
		x.timer.StartWait(chunk.At)
	}
	x.openRequestBody()
	x.RequestBody.pushChunk(chunk.Data)
}

func (x *Exchange) openRequestBody() {
	if x.RequestBody.exchange != nil {
		return
	}
	mode := retainNothing
	if op := x.Route.Op; op == uhp.CreateTask || op == uhp.CreateHarness || op == uhp.UpdateHarness {
		mode = retainAll
	}
	x.RequestBody.initialize(x, x.Request.Header, mode)
}

// OnRequestEnd implements traffic.Tap.
func (x tap) OnRequestEnd() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.openRequestBody()
	x.RequestBody.finishBody()
	if x.Route.Op == uhp.CreateTask {
		x.Task = parseTaskRequest(x.Exchange)
	}
	x.runPhase(phaseRequest)
	if x.Response == nil && (x.Task != nil && x.Task.IsStream || x.Route.Op == uhp.HarnessFeed) {
		x.addToRegistry(openStream{})
	}
}

func (x *Exchange) addToRegistry(s openStream) {
	x.isRegistered = true
	x.engine.openStreams.registerStream(x, s)
}

// OnResponseHeader implements traffic.Tap.
func (x tap) OnResponseHeader(header *traffic.ResponseHeader) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.timer.RecordRead(header.At)
	x.runSilenceHooks()
	x.Response = header
	x.Source.Status, x.Source.Version = header.Status, parseVersionHeader(header.Header)
	// A response outside /v1/ need not name a version, so that of the Share applies.
	if x.ShareLink != nil && x.Route.Op == uhp.NonUHP && x.Source.Version == "" {
		x.Source.Version = x.ShareLink.version
	}
	x.recordBasePath()
	mediaType, _, _ := strings.Cut(x.GetHeader("Content-Type"), ";")
	x.MediaType = strings.ToLower(strings.TrimSpace(mediaType))

	switch {
	case x.isStream():
		x.ResponseBody.initialize(x.Exchange, header.Header, parseEvents)
		x.Stream = newStream(x.Exchange)
		x.addToRegistry(openStream{})
		x.engine.sink.OnStreamOpen(x.buildSummary())
	case x.Route.Op == uhp.NonUHP || x.IsSuccess() && (x.Route.ReturnsFile || x.Route.Op == uhp.UnknownRoute):
		x.ResponseBody.initialize(x.Exchange, header.Header, retainPrefix)
	default:
		x.ResponseBody.initialize(x.Exchange, header.Header, retainAll)
	}
	x.runPhase(phaseResponseHeader)
	if x.Stream != nil {
		// A stream may last for hours, and x.Task has all that the rules need of the request.
		x.RequestBody.release()
	}
}

func (x *Exchange) isStream() bool {
	if !x.IsSuccess() || x.HasNoBody() || x.Route.ReturnsFile || x.Route.Op == uhp.NonUHP {
		return false
	}
	// A requested stream is evaluated even if its media type is wrong.
	return x.MediaType == EventStreamMediaType || x.Task != nil && x.Task.IsStream && !IsJSONMediaType(x.MediaType)
}

// OnResponseChunk implements traffic.Tap.
func (x tap) OnResponseChunk(chunk traffic.Chunk) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.timer.RecordRead(chunk.At)
	x.runSilenceHooks()
	if x.Stream != nil {
		x.Stream.readChunk(chunk.Data)
	} else {
		x.ResponseBody.pushChunk(chunk.Data)
	}
}

// OnResume implements traffic.Tap.
func (x tap) OnResume(at time.Time) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if duration := x.timer.RecordResume(at); duration >= time.Millisecond && x.Stream != nil {
		x.Stream.addTimelineEntry(timeline.Blocked, at.Add(-duration), int(duration.Microseconds()))
	}
}

func (x *Exchange) runSilenceHooks() {
	isAwaitingEvents := x.Stream != nil || x.isRegistered && x.Response == nil
	if x.Silence >= streamtiming.MinBurstGap && isAwaitingEvents && !x.Request.Untimed {
		x.runPhase(phaseSilence)
	}
}

func (x *Exchange) checkSilence(now time.Time) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.End.Ending == "" && x.timer.DetectSilence(now, x.engine.config.MaxSilence) {
		x.runSilenceHooks()
	}
}

// OnEnd implements traffic.Tap.
func (x tap) OnEnd(end traffic.End) {
	x.mu.Lock()
	defer x.mu.Unlock()
	defer x.engine.openExchanges.removeExchange(x.Exchange)
	x.End = end
	x.timer.RecordEnd(end.At, end.Ending == traffic.Reset)
	x.runSilenceHooks()
	if x.isRegistered {
		x.engine.openStreams.removeStream(x.Exchange)
	}
	if x.Response != nil {
		x.finishResponse()
	}
	x.runPhase(phaseEnd)
	x.engine.sink.OnExchangeEnd(x.buildSummary())

	x.RequestBody.release()
	x.ResponseBody.release()
	if x.Stream != nil {
		x.Stream.release()
	}
}

func (x *Exchange) finishResponse() {
	if x.End.Ending != traffic.Complete {
		x.ResponseBody.markIncomplete("the body was truncated")
		return
	}
	x.ResponseBody.finishBody()
	body := x.ResponseBody.JSON
	switch {
	case x.HasNoBody() || !body.Exists():
	case x.IsError():
		x.inspectError(x.GetErrorObject())
	case !x.IsErrorInSuccess():
		if x.Route.SuccessSchema == uhp.ResponseSchema {
			x.inspectResponse(body)
		}
		if x.Route.Op == uhp.Discover {
			x.recordDiscovery(body)
		}
		x.currentValue = body
		x.runPhase(phaseSuccess)
		if x.Route.Op == uhp.CreateShare || x.Route.Op == uhp.GetShare {
			x.recordShareLink(body)
		}
	}
}

func (x *Exchange) inspectResponse(response jsondoc.Value) {
	if x.TaskID == "" {
		x.TaskID = x.redactToken(GetID(response.Get("id")))
		x.detectRetryAcrossReplicas(response)
	}
	if x.SessionID == "" {
		x.SessionID = x.redactToken(GetID(response.Get("metadata").Get("session_id")))
	}
	x.identifyStream(response)
	x.currentValue = response
	x.runPhase(phaseResponseObject)
	x.inspectError(response.Get("error"))
}

func (x *Exchange) inspectError(errorObject jsondoc.Value) {
	if errorObject.IsObject() {
		x.currentValue = errorObject
		x.runPhase(phaseErrorObject)
	}
}

func (x *Exchange) buildSummary() *finding.Exchange {
	s := &finding.Exchange{
		ID: x.Source.Exchange, Start: x.Request.Start, Method: x.Source.Method, Host: x.Source.Host,
		Path: x.Source.Path, Route: x.Source.Route, IsUHP: x.Route.Op != uhp.NonUHP, Probe: x.Source.Probe,
		TraceParent: sanitize.CleanText(GetHeaderValue(x.Request.Header, "Traceparent"), sanitize.MaxValueLength, x.secrets),
		Status:      x.GetStatus(), ResponseID: sanitize.CleanText(x.GetResponseID(), sanitize.MaxValueLength, x.secrets), Capabilities: x.capabilities,
		BlockedDuration: x.BlockedDuration, WireSize: x.ResponseBody.WireSize, Untimed: x.Request.Untimed,
		Ending: x.End.Ending, Cause: sanitize.CleanText(x.End.Cause, sanitize.MaxSentenceLength, x.secrets),
	}
	if x.Response != nil {
		s.HeaderLatency, s.IsGatewayError = x.Response.At.Sub(x.Request.Start), x.isGatewayError()
		if s.Cause == "" && s.IsUHP && x.isRedirectOutsideAPI() {
			s.Cause = finding.CauseRedirectOutsideAPI
		}
	}
	for _, injection := range x.End.Injections {
		// A recording can contain any text.
		injection.Specification = sanitize.CleanText(injection.Specification, sanitize.MaxSentenceLength, x.secrets)
		s.Injections = append(s.Injections, injection)
	}
	if x.End.Ending != "" {
		s.Duration = x.End.At.Sub(x.Request.Start)
	}
	if x.Stream != nil {
		s.Timeline, s.EventCount, s.FirstEventLatency = x.Stream.timeline, x.Stream.EventCount, x.Stream.firstEventDelay
		s.LongestGap = max(x.LongestGap, x.Silence)
	}
	return s
}
