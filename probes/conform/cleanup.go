package conform

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

// Leftover is a resource that the run created and could not delete.
type Leftover struct {
	Kind   string `json:"kind"`
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// The kinds of resource. A share is identified by its session id, because the share id grants access.
const (
	kindTask    = "task"
	kindSession = "session"
	kindShare   = "share"
	kindHarness = "harness"
	kindUpload  = "upload"
)

// createdResources tracks the resources that the run created, according to the server's responses.
type createdResources struct {
	mu           sync.Mutex
	resources    []*resource
	unidentified []Leftover
}

type resource struct {
	kind, id string
	// getSessionID and isRunning are set only for a task.
	sessionID string
	isRunning bool
	// isDeleted is set if the server accepted a DELETE request.
	isDeleted bool
}

func isCreateOp(op uhp.Op) bool {
	return op == uhp.CreateTask || op == uhp.CreateHarness || op == uhp.CreateShare || op == uhp.Upload
}

func (c *createdResources) recordResponse(route uhp.Route, resp *httpResult) {
	body, pathID := resp.ParseJSON(), uhp.UnescapeID(route.ID)
	if op := route.Op; op == uhp.CreateTask || (op == uhp.GetTask || op == uhp.CancelTask) && body.Get("id").EqualsString(pathID) {
		c.recordTask(body)
	}
	if !resp.IsSuccess() {
		return
	}
	markCreated, markDeleted := func(t *resource) { t.isDeleted = false }, func(t *resource) { t.isDeleted = true }
	switch route.Op {
	case uhp.CreateHarness:
		c.updateResource(kindHarness, body.Get("id").GetText(), markCreated)
	case uhp.Upload:
		c.updateResource(kindUpload, body.Get("id").GetText(), markCreated)
	case uhp.CreateShare:
		c.updateResource(kindShare, pathID, markCreated)
	case uhp.DeleteHarness:
		c.updateResource(kindHarness, pathID, markDeleted)
	case uhp.RevokeShare:
		c.updateResource(kindShare, pathID, markDeleted)
	case uhp.DeleteSession:
		c.updateResource(kindSession, pathID, markDeleted)
	}
}

// recordTask records the task and session of a Response object, and reports whether it has a task id.
func (c *createdResources) recordTask(response jsondoc.Value) bool {
	id, session := response.Get("id").GetText(), getSessionID(response).GetText()
	c.updateResource(kindSession, session, func(*resource) {})
	c.updateResource(kindTask, id, func(t *resource) {
		t.sessionID, t.isRunning = cmp.Or(session, t.sessionID), !uhp.GetStatus(response).IsTerminal()
	})
	return id != ""
}

func (c *createdResources) recordUnidentified(request string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unidentified = append(c.unidentified, Leftover{Kind: "unknown", Reason: request + " timed out, so the id of any resource that it created is unknown"})
}

func (c *createdResources) listRunningTaskIDs() (ids []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.resources {
		if t.isRunning {
			ids = append(ids, t.id)
		}
	}
	return ids
}

func (c *createdResources) updateResource(kind, id string, change func(*resource)) {
	if id == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.resources, func(t *resource) bool { return t.kind == kind && t.id == id })
	if i < 0 {
		i, c.resources = len(c.resources), append(c.resources, &resource{kind: kind, id: id})
	}
	change(c.resources[i])
}

// deleteResources deletes the created resources, and returns those that remain. No job may be running.
func (r *runner) deleteResources(ctx context.Context) []Leftover {
	const timeoutPerRequest, totalTimeout = 15 * time.Second, 2 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, totalTimeout)
	defer cancel()
	t := r.newCheckContext(ctx)
	t.timeout = timeoutPerRequest

	t.stopRunningTasks()
	leftovers, deletedSessions := r.created.unidentified, map[string]bool{}
	deleteAll := func(kind string, remove func(*resource) string) {
		for _, item := range r.created.resources {
			if item.kind != kind {
				continue
			}
			result := t.runWithRetry(func(*checkContext) string { return remove(item) })
			if result.Outcome != report.Pass {
				leftovers = append(leftovers, Leftover{kind, r.secrets.cleanText(item.id), cmp.Or(result.Detail, "the cleanup timed out")})
			} else if kind == kindSession {
				deletedSessions[item.id] = true
			}
		}
	}
	deleteAll(kindSession, func(session *resource) string {
		if !session.isDeleted {
			t.expectDeleted(t.deleteSession(session.id))
		}
		if t.enabledCapabilities["session_listing"] {
			t.expectUnreadable(formatPath("/v1/sessions/{}", session.id))
		}
		return ""
	})
	deleteAll(kindShare, func(share *resource) string {
		if !share.isDeleted && !deletedSessions[share.id] {
			t.expectDeleted(t.revokeShare(share.id))
		}
		return ""
	})
	deleteAll(kindTask, func(task *resource) string {
		if deletedSessions[task.sessionID] {
			return ""
		}
		// The response to a cancel may arrive before the task ends, and DELETE does not stop a task.
		for pollCount := 0; task.isRunning && uhp.GetStatus(t.readTask(task.id).ParseJSON()) == uhp.InProgress; pollCount++ {
			t.expectTrue(pollCount < 5, "after a cancel", "the task to end", "one that still runs")
			t.sleepOrAbort(time.Second)
		}
		t.expectDeleted(t.doRequest(http.MethodDelete, formatPath("/v1/responses/{}", task.id)))
		return ""
	})
	deleteAll(kindHarness, func(h *resource) string {
		if r.isPreexistingHarness(h.id) {
			return ""
		}
		if !h.isDeleted {
			t.expectDeleted(t.deleteHarness(h.id))
		}
		t.expectUnreadable(formatPath("/v1/harnesses/{}", h.id))
		return ""
	})
	deleteAll(kindUpload, func(*resource) string { return t.skip("the protocol has no way to delete an upload") })
	return leftovers
}

func (t *checkContext) stopRunningTasks() {
	for _, id := range t.created.listRunningTaskIDs() {
		t.runWithRetry(func(*checkContext) string { t.stopTask(id); return "" })
	}
}

// runWithRetry runs body, and retries it after the Retry-After delay if it was rate-limited.
func (t *checkContext) runWithRetry(body func(*checkContext) string) Result {
	const maxAttempts = 3
	for attempt := 1; ; attempt++ {
		t.canRetry, t.retryDelay = attempt < maxAttempts, 0
		if result := t.runAttempt(body); t.retryDelay == 0 || !waitForDuration(t.ctx, t.retryDelay) {
			return result
		}
	}
}

// expectDeleted fails unless deletion succeeded or has a standard *_not_found error code.
func (t *checkContext) expectDeleted(deletion *httpResult) {
	if code := deletion.getErrorObject().Get("code").GetText(); uhp.GetStatusesForCode(code) == nil || !strings.HasSuffix(code, "_not_found") {
		t.expectSuccess(deletion)
	}
}

func (t *checkContext) expectUnreadable(path string) {
	resp := t.sendGet(path).labelAfter("the delete")
	t.expectTrue(!resp.IsSuccess() && resp.err == nil, resp.label, "HTTP 404", resp.summarize())
}

func (t *checkContext) deleteSession(id string) (last *httpResult) {
	client.DeleteSession(func(path string) *client.HTTPResponse {
		last = t.doRequest(http.MethodDelete, path)
		return last.HTTPResponse
	}, id)
	return last
}
