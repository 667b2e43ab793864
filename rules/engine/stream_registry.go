package engine

import (
	"maps"
	"slices"
	"sync"

	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// streamRegistry has the exchanges whose event stream is open or was requested.
type streamRegistry struct {
	mu         sync.Mutex
	byExchange map[*Exchange]openStream
}

// openStream is the part of a stream that other exchanges may read. It is empty until the task ID is known.
type openStream struct {
	taskID, sessionID string
	timeline          *timeline.Timeline
}

func (r *streamRegistry) registerStream(x *Exchange, s openStream) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byExchange[x] = s
}

func (r *streamRegistry) removeStream(x *Exchange) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.byExchange, x)
}

func (r *streamRegistry) listExchanges() []*Exchange {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.AppendSeq(make([]*Exchange, 0, len(r.byExchange)), maps.Keys(r.byExchange))
}

// identifyStream announces the task of a stream at its first Response that is in progress.
func (x *Exchange) identifyStream(response jsondoc.Value) {
	if s := x.Stream; s != nil && !s.isIdentified && s.Terminal == nil && x.TaskID != "" && uhp.GetStatus(response) == uhp.InProgress {
		s.isIdentified = true
		x.addToRegistry(openStream{taskID: x.TaskID, sessionID: x.SessionID, timeline: s.timeline})
		x.engine.sink.OnStreamIdentified(x.buildSummary())
	}
}

// addCancelToTimelines adds a cancel request to the timeline of each open stream that it targets.
func (x *Exchange) addCancelToTimelines() {
	taskID, sessionID, registry := x.GetPathTaskID(), x.GetPathSessionID(), &x.engine.openStreams
	registry.mu.Lock()
	defer registry.mu.Unlock()
	for other, s := range registry.byExchange {
		if taskID != "" && taskID == s.taskID || sessionID != "" && sessionID == s.sessionID {
			s.timeline.Add(timeline.Entry{Kind: timeline.Cancel, Offset: x.Now.Sub(other.Request.Start)})
		}
	}
}

// HasStreamInOtherSession reports whether this server is streaming a task of another session. It samples only a
// few streams, because every stream that opens or ends needs the same lock.
func (x *Exchange) HasStreamInOtherSession() bool {
	remaining, registry := 16, &x.engine.openStreams
	registry.mu.Lock()
	defer registry.mu.Unlock()
	for other, s := range registry.byExchange {
		if s.sessionID != "" && s.sessionID != x.SessionID && other.Request.Host == x.Request.Host {
			return true
		}
		if remaining--; remaining == 0 {
			break
		}
	}
	return false
}
