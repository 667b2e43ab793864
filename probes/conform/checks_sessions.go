package conform

import (
	"net/http"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

const (
	specContinuing    = "sessions.md#1-continuing-a-session"
	specListing       = "sessions.md#2-listing-sessions"
	specInspecting    = "sessions.md#3-inspecting-a-session"
	specCancelling    = "sessions.md#4-cancelling"
	specDeleting      = "sessions.md#6-deleting"
	capabilityListing = "session_listing"
)

var sessionChecks = []*check{
	{id: "C-01", class: Core, spec: specContinuing, title: "A follow-up stays in its session", capability: "sessions",
		dependencies: dependOn(blockingTaskStep), serialGroup: sessionGroup, taskCount: 1,
		run: func(t *checkContext) string {
			previous, session := t.requireTaskID(t.blockingTask), t.requireSessionID(t.blockingTask)
			next := t.expectOK(t.startTask(jsonObject{"previous_response_id": previous}))
			t.expectText("the follow-up's session", getSessionID(next), session)
			t.expectText("previous_response_id", next.Get("previous_response_id"), previous)
			return ""
		}},
	{id: "C-02", class: Core, spec: specCancelling, title: "Cancelling a finished task changes nothing", capability: "cancellation",
		dependencies: dependOn(blockingTaskStep), serialGroup: sessionGroup,
		run: func(t *checkContext) string {
			id := t.requireTaskID(t.blockingTask)
			before := t.readTask(id).ParseJSON()
			t.expectStatus(t.cancelTask(id), http.StatusOK, http.StatusConflict)
			t.expectSameStatus("the status after the cancel", before, t.readTask(id).ParseJSON())
			return ""
		}},
	{id: "C-03", class: Core, spec: specCancelling, title: "A cancelled task ends", capability: "cancellation", taskCount: 1,
		run: func(t *checkContext) string {
			status := t.cancelRunningTask()
			t.expectText("the status "+formatSeconds(cancelGrace)+" after the cancel", status, terminalStatuses...)
			return status.GetText()
		}},

	{id: "X-01", class: Extended, spec: specListing, title: "Sessions are listed", capability: capabilityListing,
		run: func(t *checkContext) string {
			page := t.expectOK(t.listSessions())
			sessions := page.Get("sessions")
			// The official suite accepts an array under any member name.
			for member := range page.All() {
				if !sessions.Exists() && page.IsObject() && member.GetKind() == jsondoc.Array {
					sessions = member
				}
			}
			t.expectTrue(sessions.GetKind() == jsondoc.Array, "sessions", "an array", sessions.GetKind().String())
			return ""
		}},
	{id: "X-02", class: Extended, spec: specListing, title: "A page of sessions says whether more follow", capability: capabilityListing,
		run: func(t *checkContext) string {
			page := t.listSessions().ParseJSON()
			hasMarker := slices.ContainsFunc([]string{"next_cursor", "cursor", "has_more"}, func(name string) bool { return page.Get(name).Exists() })
			t.expectTrue(hasMarker, "the page", "next_cursor", "no marker")
			return ""
		}},
	{id: "X-03", class: Extended, spec: specInspecting, title: "A session can be read", capability: capabilityListing,
		dependencies: dependOn(blockingTaskStep), serialGroup: sessionGroup,
		run: func(t *checkContext) string {
			t.expectOK(t.readSession(t.requireSessionID(t.blockingTask)))
			return ""
		}},
	{id: "X-04", class: Extended, spec: specInspecting, title: "A session's turns can be read", capability: capabilityListing,
		dependencies: dependOn(blockingTaskStep), serialGroup: sessionGroup,
		run: func(t *checkContext) string {
			history := t.expectOK(t.sendGet(formatPath("/v1/sessions/{}/turns", t.requireSessionID(t.blockingTask))))
			if !t.revision.isLatest {
				return ""
			}
			t.expectSchema("the history", uhp.TurnListSchema, history)
			for turn := range history.Get("turns").All() {
				t.expectNonEmpty("a turn", turn, "id", "status")
			}
			if history.Get("turns").Len() == 0 {
				t.skip("the session has no turns")
			}
			return english.Plural(history.Get("turns").Len(), "turn", "")
		}},

	{id: "F-08", class: Full, isLatestOnly: true, spec: specDeleting, title: "A deleted session is gone", taskCount: 1,
		run: func(t *checkContext) string {
			task := t.startTask(nil)
			t.expectOK(task)
			id := t.requireSessionID(task)
			t.expectSuccess(t.doRequest(http.MethodDelete, formatPath("/v1/sessions/{}", id)))
			t.expectStatus(t.readSession(id).labelAfter("the delete"), http.StatusNotFound)
			return ""
		}},
}

func (t *checkContext) listSessions() *httpResult { return t.sendGet("/v1/sessions?limit=5") }

func (t *checkContext) readSession(id string) *httpResult {
	return t.sendGet(formatPath("/v1/sessions/{}", id))
}
