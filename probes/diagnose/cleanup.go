package diagnose

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/uhp-probe/uhp-probe/probes/client"
)

// deleteResources cancels the task if it may still be running, and deletes it and its session.
func (t *task) deleteResources(ctx context.Context) {
	if t.responseID == "" && t.errorMessage == "" {
		t.recoverID(ctx)
	}
	if t.responseID == "" {
		if t.errorMessage == "" {
			t.cleanupError = fmt.Sprintf("The id of a task at %s never arrived, so it could not be cancelled or deleted. The server was told to stop it after %s.",
				t.address.name, t.options.getServerTimeout())
		}
		return
	}
	send := func(method, path string) *client.HTTPResponse {
		response, _ := t.options.callEndpoint(ctx, t.address, method, path) // nil is reported as a failure
		return response
	}
	mayBeRunning := !t.hasTerminalEvent && t.errorMessage == ""
	if mayBeRunning && !send(http.MethodPost, "/v1/responses/"+url.PathEscape(t.responseID)+"/cancel").IsSuccess() {
		// Deleting the task would not stop it, and would make a later cancel impossible.
		t.cleanupError = fmt.Sprintf("Task %.80q could not be cancelled, and may still be running.", t.responseID)
		return
	}
	sendDelete := func(path string) *client.HTTPResponse { return send(http.MethodDelete, path) }
	switch isTaskDeleted, isSessionDeleted := client.DeleteTask(sendDelete, t.responseID, t.sessionID); {
	case isSessionDeleted:
	case !isTaskDeleted:
		t.cleanupError = fmt.Sprintf("Task %.80q could not be deleted.", t.responseID)
	case t.sessionID != "":
		t.isSessionUndeleted = true
	}
}

// addCleanupNotes reports undeleted sessions in one note, because a server below class Full may be unable to
// delete any.
func (r *Result) addCleanupNotes(tasks []*task) {
	var sessions []string
	for _, t := range tasks {
		if t.cleanupError != "" {
			r.addNote("%s", t.cleanupError)
		}
		if t.isSessionUndeleted {
			sessions = append(sessions, fmt.Sprintf("%.80q", t.sessionID))
		}
	}
	if sessions != nil {
		r.addNote("%s could not be deleted: %s.", formatCount(len(sessions), "session"), strings.Join(sessions, ", "))
	}
}

// recoverID gets the ID of a task whose events an intermediary buffered, by repeating the request at the origin. A
// server that declares idempotency returns the original task and runs no other.
func (t *task) recoverID(ctx context.Context) {
	discovery, err := t.options.callEndpoint(ctx, t.origin, http.MethodGet, "/v1/uhp")
	if err != nil || !discovery.ParseJSON().Get("capabilities").Get("idempotency").IsTrue() {
		return
	}
	r := t.buildRequest(t.origin)
	r.OnEvent = func(e client.Event) bool {
		t.recordIDs(e.ParseJSON().Get("response"))
		return t.responseID == ""
	}
	_, _ = t.options.sendRequest(ctx, r) // a failure leaves the ID unknown, which is reported
}
