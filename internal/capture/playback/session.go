package playback

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
)

const (
	// maxListedRequests limits Result.Unmatched.
	maxListedRequests  = 100
	maxIdempotencyKeys = 1 << 16
)

// Result is what the clients of one Server have done.
type Result struct {
	// Unmatched lists the first unmatched requests, and UnmatchedCount counts all of them.
	Unmatched      []UnmatchedRequest
	UnmatchedCount int
	// RepeatedTaskCount counts the task runs that a real server would have started beyond those of the recording,
	// because a request was sent again without the same Idempotency-Key.
	RepeatedTaskCount int
}

// An answer is a recorded exchange or, if exchange is nil, a JSON response that playback has built.
type answer struct {
	exchange *exchange
	// start is the time to which the recorded times are relative.
	start time.Time
	// cancelled is closed when playback answers a cancel of the task itself. It is nil if exchange starts no task.
	cancelled <-chan struct{}

	status  int
	version string
	body    []byte
}

// A session selects the answer to each request. It holds all the state of a Server.
type session struct {
	recording *Recording

	mu sync.Mutex
	// servedCounts has the index of the next exchange of each group.
	servedCounts map[*group]int
	// accepted has the successful answer to each Idempotency-Key.
	accepted *lru.Cache[acceptedKey, answer]
	// taskRuns has the last run of each task that was started.
	taskRuns map[string]taskRun
	// taskActions has the last cancel or deletion of each task.
	taskActions map[string]uhp.Op
	result      Result
}

// A taskRun is shared by the request that started a task and its repeats with the same Idempotency-Key.
type taskRun struct {
	cancelled <-chan struct{}
	cancel    context.CancelFunc
}

type acceptedKey struct {
	group          *group
	idempotencyKey uint64
}

func newSession(r *Recording) *session {
	return &session{
		recording: r, servedCounts: map[*group]int{}, accepted: lrucache.New[acceptedKey, answer](maxIdempotencyKeys),
		taskRuns: map[string]taskRun{}, taskActions: map[string]uhp.Op{},
	}
}

// selectAnswer returns false if the recording has no answer to request.
func (s *session) selectAnswer(request *liveRequest) (answer, bool) {
	r := s.recording
	g := r.findGroup(request)
	switch op, id := request.route.Op, uhp.UnescapeID(request.route.ID); {
	case (op == uhp.GetTask || op == uhp.CancelTask || op == uhp.DeleteTask) && r.taskExchanges[id] != nil:
		if action, isRecorded := s.applyTaskRequest(op, id, g); !isRecorded && action != uhp.DeleteTask {
			if task := r.readTask(id); task != nil && (task.isStored || op == uhp.CancelTask) {
				return task.newAnswer(action == uhp.CancelTask), true
			}
		}
	case g == nil && op == uhp.CancelSession && r.lastTasks[id] != nil:
		if task := r.readTask(r.lastTasks[id].taskID); task != nil {
			s.applyTaskRequest(uhp.CancelTask, task.id, nil)
			return task.newSessionAnswer(), true
		}
	case g == nil && op == uhp.CreateTask:
		// After a broken stream, a client may repeat its key in a blocking request.
		if first, ok := s.accepted.Get(acceptedKey{r.findStreamedGroup(request), hashIdempotencyKey(request.method, request.header)}); ok {
			if task := r.readTask(first.exchange.taskID); task.isTerminal() {
				return task.newAnswer(false), true
			}
		}
	}
	return s.takeExchange(g, request)
}

// applyTaskRequest returns the last cancel or deletion of the task id, including op, and whether g, which may be
// nil, has the answer to op.
func (s *session) applyTaskRequest(op uhp.Op, id string, g *group) (action uhp.Op, isRecorded bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if op != uhp.GetTask && s.taskActions[id] != uhp.DeleteTask {
		s.taskActions[id] = op
	}
	if g == nil {
		// The answer says that the task has ended, so its response must end too.
		if run, isStarted := s.taskRuns[id]; isStarted && op == uhp.CancelTask {
			run.cancel()
		}
		return s.taskActions[id], false
	}
	index := s.servedCounts[g]
	if g.exchanges[min(index, len(g.exchanges)-1)].status == http.StatusNotFound {
		// An additional GET must not get the 404 that follows a recorded deletion.
		return s.taskActions[id], !s.recording.deletedTaskIDs[id]
	}
	return s.taskActions[id], index < len(g.exchanges)
}

// takeExchange returns the next exchange of g, or its last one again. It returns false if g is nil.
func (s *session) takeExchange(g *group, request *liveRequest) (answer, bool) {
	if g == nil {
		return answer{}, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := acceptedKey{g, hashIdempotencyKey(request.method, request.header)}
	first, isRepeat := s.accepted.Get(key)
	index := s.servedCounts[g]
	// A repeat gets the recorded repeat if there is one, and never starts another task.
	if isRepeat && (index == len(g.exchanges) || !g.exchanges[index].isRepeatOf(first.exchange)) {
		return first, true
	}
	for !isRepeat && 0 < index && index < len(g.exchanges) && g.exchanges[index].isRepeatOf(g.exchanges[index-1]) {
		index++ // this client has not repeated its request
	}
	index = min(index, len(g.exchanges)-1)
	s.servedCounts[g] = index + 1
	selected := answer{exchange: g.exchanges[index], start: request.start}
	if x := selected.exchange; x.isSuccess() {
		if x.taskID != "" && !isRepeat {
			s.startTaskRun(x.taskID)
		}
		selected.cancelled = s.taskRuns[x.taskID].cancelled
		if key.idempotencyKey != 0 {
			s.accepted.Add(key, selected)
		}
	}
	return selected, true
}

// startTaskRun discards the cancel or deletion of an earlier run of the task id. The caller holds s.mu.
func (s *session) startTaskRun(id string) {
	if _, isRepeated := s.taskRuns[id]; isRepeated {
		s.result.RepeatedTaskCount++
	}
	delete(s.taskActions, id)
	ctx, cancel := context.WithCancel(context.Background())
	s.taskRuns[id] = taskRun{ctx.Done(), cancel}
}

// isRepeatOf reports whether x has the Idempotency-Key of the successful exchange earlier.
func (x *exchange) isRepeatOf(earlier *exchange) bool {
	return earlier.isSuccess() && x.idempotencyKey != 0 && x.idempotencyKey == earlier.idempotencyKey
}

// rejectRequest records mismatch and returns its error envelope. SDKs do not retry the status 400.
func (s *session) rejectRequest(mismatch UnmatchedRequest) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.result.UnmatchedCount++; len(s.result.Unmatched) < maxListedRequests {
		s.result.Unmatched = append(s.result.Unmatched, mismatch)
	}
	body, _ := json.Marshal(map[string]any{"error": map[string]any{ // strings always have an encoding
		"type": "invalid_request_error", "code": "uhp_probe_playback_unmatched", "param": nil,
		"message": "uhp-probe: " + mismatch.String() + mismatch.values + ".",
		"detail":  map[string]string{"nearest": mismatch.Nearest, "difference": mismatch.Difference},
	}}, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return answer{status: http.StatusBadRequest, body: body}
}

func (s *session) getResult() Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	result := s.result
	result.Unmatched = slices.Clone(result.Unmatched)
	return result
}
