package mockserver

import (
	"slices"
	"time"
)

// A step is an action that runs at offset from the creation of its task, with Server.mu held.
type step struct {
	offset time.Duration
	action func()
}

// startTask runs steps on a new goroutine, so that t outlives its request.
func (s *Server) startTask(t *task, steps []step) {
	s.tasks[t.id] = t
	t.session.tasks = append(t.session.tasks, t)
	s.memory.runningBytes += t.size
	s.emitEvent(t, "response.created", object{"response": t.buildDoc()})
	s.emitEvent(t, "response.in_progress", object{"response": t.buildDoc()})
	s.workers.Go(func() {
		for _, next := range steps {
			if !s.runStep(t, next) {
				return
			}
		}
	})
}

// runStep waits until next is due and runs it. It reports whether t is still running.
func (s *Server) runStep(t *task, next step) bool {
	select {
	case <-time.After(time.Until(t.created.Add(next.offset))):
	case <-t.done:
	case <-s.closed:
		next.action = func() { s.failTask(t, "harness_error", "The lab was shut down.") }
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.isRunning() {
		next.action()
	}
	return t.isRunning()
}

func (s *Server) failTask(t *task, code, message string) {
	t.errorObject = buildErrorDoc("harness_error", code, message)
	s.finishTask(t, "failed")
}

// finishIncomplete ends a task that has reached the limit named by reason.
func (s *Server) finishIncomplete(t *task, reason string) {
	t.incompleteReason = reason
	s.finishTask(t, "incomplete")
}

func (s *Server) finishTask(t *task, status string) {
	if !t.isRunning() {
		return
	}
	if status == "completed" && t.isMessageOpen {
		s.closeMessage(t)
	}
	t.status, t.ended = status, time.Now()
	terminal := "response." + status
	if status == "cancelled" {
		terminal = "response.failed" // The protocol has no response.cancelled.
	}
	s.emitEvent(t, terminal, object{"response": t.buildDoc()})
	close(t.done)

	if !t.request.isStored() {
		delete(s.tasks, t.id)
	}
	s.memory.runningBytes -= t.size
	s.memory.retain(t.size, func() { s.evictTask(t) })
}

func (s *Server) evictTask(t *task) {
	sess := t.session
	delete(s.tasks, t.id)
	if sess.owner.tasksByKey[t.idempotencyKey] == t {
		delete(sess.owner.tasksByKey, t.idempotencyKey)
	}
	sess.artifacts = slices.DeleteFunc(sess.artifacts, func(resp *artifact) bool { return resp.taskID == t.id })
	sess.tasks = slices.DeleteFunc(sess.tasks, func(other *task) bool { return other == t })
	if len(sess.tasks) == 0 {
		delete(s.sessions, sess.id)
		delete(s.shares, sess.shareID)
	}
}
