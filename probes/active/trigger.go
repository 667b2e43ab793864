package active

import (
	"net/http"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// A Trigger is an event in a client's successful exchange that may start a probe. Its ids come from the traffic
// and are not validated.
type Trigger struct {
	Kind   TriggerKind
	Caller Caller
	At     time.Time

	TaskID, SessionID, HarnessID, ContainerID, FileID string
	// ReadOp is the operation that reads the object.
	ReadOp uhp.Op
	// IsUnstored is set for a task with store: false, which cannot be read.
	IsUnstored bool
}

// TriggerKind is the type of a Trigger.
type TriggerKind uint8

// The kinds of trigger, with the fields that each sets.
const (
	// CallerAccepted means that the server accepted the Caller's credentials.
	CallerAccepted TriggerKind = iota
	// ObjectOwned sets ReadOp, and the TaskID, SessionID or HarnessID of an object that the Caller owns.
	ObjectOwned
	// FileOwned sets ContainerID and FileID.
	FileOwned
	// TaskRunning and TaskEnded set TaskID, and SessionID if it is known.
	TaskRunning
	TaskEnded
	// The stream kinds set the same fields, for a running task. StreamDisconnected means that the client closed
	// the stream, and StreamAborted that it ended early for another reason.
	StreamOpened
	StreamDisconnected
	StreamAborted
	// CancelAccepted sets TaskID or SessionID.
	CancelAccepted
)

// A Caller is one set of credentials at one server.
type Caller struct {
	Scheme, Host string
	// Base is the raw path before /v1/.
	Base string
	// ID is a hash of the credentials, or 0 if there are none.
	ID uint64

	header      http.Header
	virtualHost string
}

// CloneHeader returns a copy of the headers that identify a request as this caller's.
func (c Caller) CloneHeader() http.Header {
	h := http.Header{}
	for _, name := range append(engine.ListCredentialHeaders(c.header), uhp.VersionHeader) {
		if values := c.header[name]; values != nil {
			h[name] = slices.Clone(values)
		}
	}
	if c.virtualHost != "" {
		h.Set("Host", c.virtualHost)
	}
	return h
}

// RedactBase returns Base without the segments that may be secrets.
func (c Caller) RedactBase() string {
	return sanitize.CleanText(sanitize.RedactPathTokens(c.Base), sanitize.MaxValueLength, uhp.ExtractCredentials(c.header, ""))
}

// A triggerExtractor derives triggers from exchanges.
type triggerExtractor struct{ handleTrigger func(Trigger) }

func (s triggerExtractor) emitTrigger(x *engine.Exchange, trigger Trigger) {
	r := x.Request
	// Probes do not copy a credential in the query, so they could not authenticate as this caller.
	if r.Probe != "" || !x.IsSuccessWithoutErrorBody() || len(uhp.ExtractCredentials(nil, r.Target)) > 0 {
		return
	}
	trigger.At = x.Now
	trigger.Caller = Caller{Scheme: r.Scheme, Host: r.Host, Base: x.Route.Base, ID: x.Source.Caller, header: r.Header, virtualHost: r.VirtualHost}
	s.handleTrigger(trigger)
}

func (s triggerExtractor) extractFromExchange(_ *engine.Check, x *engine.Exchange) {
	switch x.Route.Op {
	case uhp.UnknownRoute, uhp.Discover:
		return // Neither proves that the credential is valid.
	case uhp.CancelTask, uhp.CancelSession:
		s.emitTrigger(x, Trigger{Kind: CancelAccepted, TaskID: x.GetPathTaskID(), SessionID: x.GetPathSessionID()})
	case uhp.Download:
		s.emitTrigger(x, Trigger{Kind: FileOwned, ContainerID: x.GetPathID(), FileID: engine.LimitIDLength(uhp.UnescapeID(x.Route.SubID))})
	}
	s.emitTrigger(x, Trigger{Kind: CallerAccepted})
}

func (s triggerExtractor) extractFromResponse(_ *engine.Check, x *engine.Exchange, response jsondoc.Value) {
	trigger := Trigger{Kind: TaskRunning, TaskID: x.TaskID, SessionID: x.SessionID}
	trigger.IsUnstored = response.Get("store").IsFalse() || x.Task != nil && x.Task.IsUnstored
	if !uhp.GetStatus(response).IsTerminal() {
		if x.Stream != nil {
			trigger.Kind = StreamOpened
		}
		s.emitTrigger(x, trigger)
		return
	}
	// The response to a cancel may report cancelled although the task is still running.
	if trigger.Kind = TaskEnded; x.Route.Op != uhp.CancelTask {
		s.emitTrigger(x, trigger)
	}
	if !trigger.IsUnstored {
		s.emitTrigger(x, Trigger{Kind: ObjectOwned, ReadOp: uhp.GetTask, TaskID: x.TaskID})
	}
	for item := range response.Get("output").All() {
		for part := range item.Get("content").All() {
			for citation := range part.Get("annotations").All() {
				s.extractFromFile(x, citation, "file_id")
			}
		}
	}
}

func (s triggerExtractor) extractFromObject(_ *engine.Check, x *engine.Exchange, body jsondoc.Value) {
	// Only a created harness is owned: one that the caller merely reads may be public.
	if x.Route.Op == uhp.CreateHarness {
		s.emitTrigger(x, Trigger{Kind: ObjectOwned, ReadOp: uhp.GetHarness, HarnessID: engine.GetID(body.Get("id"))})
		return
	}
	s.emitTrigger(x, Trigger{Kind: ObjectOwned, ReadOp: x.Route.Op, SessionID: x.GetPathSessionID()})
	for file := range body.Get("files").All() {
		s.extractFromFile(x, file, "id")
	}
}

func (s triggerExtractor) extractFromAnnotation(_ *engine.Check, x *engine.Exchange, e *engine.Event) {
	s.extractFromFile(x, e.JSON.Get("annotation"), "file_id")
}

func (s triggerExtractor) extractFromFile(x *engine.Exchange, v jsondoc.Value, idMember string) {
	if container := engine.GetID(v.Get("container_id")); container != "" {
		s.emitTrigger(x, Trigger{Kind: FileOwned, ContainerID: container, FileID: engine.GetID(v.Get(idMember))})
	}
}

func (s triggerExtractor) extractFromStreamEnd(_ *engine.Check, x *engine.Exchange, st *engine.Stream) {
	trigger := Trigger{Kind: StreamAborted, TaskID: x.TaskID, SessionID: x.SessionID}
	if x.End.Ending == traffic.ClientClosed {
		trigger.Kind = StreamDisconnected
	}
	if st.Terminal == nil {
		s.emitTrigger(x, trigger)
	}
}

// GetCollectors returns the hooks that extract triggers from the traffic for this prober.
func (p *Prober) GetCollectors() engine.RuleSet {
	s := triggerExtractor{p.handleTrigger}
	return engine.RuleSet{Collectors: []engine.Hook{
		engine.OnEnd(s.extractFromExchange),
		engine.OnResponseObject(s.extractFromResponse),
		engine.OnSuccess(s.extractFromObject, uhp.GetSession, uhp.ListTurns, uhp.ListFiles, uhp.CreateHarness),
		engine.OnEvent(s.extractFromAnnotation, uhp.RoleItemPart),
		engine.OnStreamEnd(s.extractFromStreamEnd),
	}}
}
