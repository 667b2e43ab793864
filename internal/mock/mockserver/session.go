package mockserver

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"
)

const maxPageSize = 100

type session struct {
	id          string
	containerID string
	harnessID   string
	shareID     string
	owner       *principal
	title       string
	serial      int
	created     time.Time
	tasks       []*task // oldest first
	artifacts   []*artifact
}

func (sess *session) buildDoc() object {
	status, updated := "idle", sess.created
	for _, t := range sess.tasks {
		status, updated = t.status, cmp.Or(t.ended, t.created)
	}
	return object{
		"id": sess.id, "object": "session", "harness_id": sess.harnessID, "title": sess.title,
		"status": status, "created_at": sess.created.Unix(), "updated_at": updated.Unix(),
	}
}

func (s *Server) buildTurns(sess *session) []object {
	var turns []object
	for _, t := range sess.tasks {
		if s.tasks[t.id] == nil {
			continue
		}
		turn := object{
			"id": t.id, "status": t.status, "user": t.prompt, "assistant": t.text.String(),
			"created_at": t.created.Unix(), "completed_at": nil,
		}
		if !t.isRunning() {
			turn["completed_at"] = t.ended.Unix()
		}
		turns = append(turns, turn)
	}
	return turns
}

func requireSession(next func(*Server, *requestContext, *session) *httpResponse) handler {
	return func(s *Server, c *requestContext) *httpResponse {
		if sess := s.sessions[c.pathParams[0]]; sess != nil && s.canAccess(c, sess.owner) {
			return next(s, c, sess)
		}
		return newNotFoundResponse("session")
	}
}

func (s *Server) addSession(owner *principal, h *harness, title string) *session {
	sess := &session{
		id: newID("hsess_"), containerID: newID("cntr_"), harnessID: h.id,
		owner: owner, title: title, serial: s.allocateSerial(), created: time.Now(),
	}
	s.sessions[sess.id] = sess
	return sess
}

// listSessions paginates from newest to oldest. A cursor is the serial of the last session of a page, so it
// remains valid when sessions are created or deleted.
func (s *Server) listSessions(c *requestContext) *httpResponse {
	query := c.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "20"))
	if err != nil || limit < 1 {
		return newInvalidInputResponse("The limit must be a positive number.")
	}
	limit = min(limit, maxPageSize)
	before, err := strconv.Atoi(cmp.Or(query.Get("cursor"), strconv.Itoa(math.MaxInt)))
	if err != nil {
		return newInvalidInputResponse("The cursor does not come from this server.")
	}

	harnessID := query.Get("harness")
	list := slices.SortedFunc(maps.Values(s.sessions), func(resp, b *session) int { return b.serial - resp.serial })
	list = slices.DeleteFunc(list, func(sess *session) bool {
		return !s.canAccess(c, sess.owner) || sess.serial >= before || harnessID != "" && sess.harnessID != harnessID
	})
	var next string
	if len(list) > limit {
		list, next = list[:limit], strconv.Itoa(list[limit-1].serial)
	}
	var docs []object
	for _, sess := range list {
		docs = append(docs, sess.buildDoc())
	}
	return newJSONResponse(object{"sessions": docs, "next_cursor": convertEmptyToNull(next)})
}

func (s *Server) getSession(_ *requestContext, sess *session) *httpResponse {
	return newJSONResponse(sess.buildDoc())
}

func (s *Server) listTurns(_ *requestContext, sess *session) *httpResponse {
	return newJSONResponse(object{"turns": s.buildTurns(sess)})
}

func (s *Server) cancelSession(_ *requestContext, sess *session) *httpResponse {
	if !s.hasFault(cancelSessionIgnored) {
		// Iterate over a copy, because finishing a task can evict others from sess.tasks.
		for _, t := range slices.Clone(sess.tasks) {
			s.applyCancel(t)
		}
	}
	return newJSONResponse(object{"id": sess.id, "status": sess.buildDoc()["status"]})
}

func (s *Server) deleteSession(_ *requestContext, sess *session) *httpResponse {
	if s.hasFault(sessionDeleteIgnored) {
		return newDeletedResponse(sess.id)
	}
	for _, t := range slices.Clone(sess.tasks) {
		s.finishTask(t, "cancelled")
		delete(s.tasks, t.id)
		delete(sess.owner.tasksByKey, t.idempotencyKey)
	}
	delete(s.sessions, sess.id)
	if !s.hasFault(shareOutlivesSession) {
		delete(s.shares, sess.shareID)
	}
	return newDeletedResponse(sess.id)
}
