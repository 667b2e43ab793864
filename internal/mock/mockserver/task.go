package mockserver

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// A task is one run of the simulated agent. On the wire it is a Response object.
type task struct {
	id             string
	idempotencyKey string
	session        *session
	request        *taskRequest
	prompt         string
	model          string
	size           int // bytes counted in memoryTracker
	created        time.Time

	ended            time.Time
	status           string
	incompleteReason string
	errorObject      object

	output        []object // finished items, which are immutable
	messageID     string
	isMessageOpen bool
	text          strings.Builder
	annotations   []object

	frames   []frame       // every event so far
	sequence int           // the next event's number
	progress chan struct{} // closed and replaced at each event
	done     chan struct{}
}

func (t *task) isRunning() bool { return !isClosed(t.done) }

func (t *task) buildDoc() object {
	output := t.output
	if t.isMessageOpen {
		status := "in_progress"
		if t.status != status {
			status = "incomplete"
		}
		output = append(slices.Clip(output), t.buildMessage(status))
	}
	doc := object{
		"id": t.id, "object": "response", "created_at": t.created.Unix(), "status": t.status,
		"model": t.model, "output": output, "store": t.request.isStored(), "metadata": t.buildMetadata(),
		"previous_response_id": convertEmptyToNull(t.request.PreviousResponseID), "error": nil, "incomplete_details": nil, "usage": nil,
	}
	if t.errorObject != nil {
		doc["error"] = t.errorObject
	}
	if t.incompleteReason != "" {
		doc["incomplete_details"] = object{"reason": t.incompleteReason}
	}
	if t.status != "in_progress" {
		in, out := estimateTokenCount(t.prompt), estimateTokenCount(t.text.String())
		doc["usage"] = object{"input_tokens": in, "output_tokens": out, "total_tokens": in + out}
	}
	return doc
}

func (t *task) buildMetadata() object {
	metadata := object{}
	maps.Copy(metadata, t.request.Metadata)
	metadata["session_id"], metadata["harness_id"] = t.session.id, t.session.harnessID
	if requested := t.request.Model; requested != "" && requested != t.model {
		metadata["requested_model"], metadata["model_fallback"] = requested, true
		metadata["model_fallback_reason"] = "The lab does not have that model."
	}
	if ignored := t.request.getIgnoredFields(); len(ignored) > 0 {
		metadata["ignored_fields"] = ignored
	}
	return metadata
}

func (t *task) buildMessage(status string) object {
	return object{"id": t.messageID, "type": "message", "role": "assistant", "status": status, "content": []object{t.buildTextPart()}}
}

func (t *task) buildTextPart() object {
	return object{"type": "output_text", "text": t.text.String(), "annotations": t.annotations}
}

// estimateTokenCount assumes four bytes per token.
func estimateTokenCount(text string) int { return (len(text) + 3) / 4 }

func requireTask(next func(*Server, *requestContext, *task) *httpResponse) handler {
	return func(s *Server, c *requestContext) *httpResponse {
		if t := s.findTask(c, c.pathParams[0]); t != nil {
			return next(s, c, t)
		}
		return newNotFoundResponse("response")
	}
}

func (s *Server) findTask(c *requestContext, id string) *task {
	if t := s.tasks[id]; t != nil && s.canAccess(c, t.session.owner) {
		return t
	}
	return nil
}

func (s *Server) getTask(_ *requestContext, t *task) *httpResponse {
	return newJSONResponse(t.buildDoc())
}

func (s *Server) listInput(_ *requestContext, t *task) *httpResponse {
	items, _ := t.request.getItems()
	return newJSONResponse(object{"object": "list", "data": items, "has_more": false})
}

// deleteTask deletes the stored response. The task continues to run.
func (s *Server) deleteTask(_ *requestContext, t *task) *httpResponse {
	delete(s.tasks, t.id)
	return newDeletedResponse(t.id)
}

func (s *Server) cancelTask(_ *requestContext, t *task) *httpResponse {
	if !t.isRunning() && s.hasFault(cancelIdempotent) {
		return newInvalidInputResponse("The task has already ended.")
	}
	s.applyCancel(t)
	return newJSONResponse(t.buildDoc())
}

func (s *Server) applyCancel(t *task) {
	switch {
	case !t.isRunning(), s.hasFault(cancelIgnored):
		return
	case s.hasFault(cancelWrongStatus):
		s.failTask(t, "cancelled", "The task was cancelled.")
	default:
		s.finishTask(t, "cancelled")
	}
	if s.hasFault(cancelSessionLost) {
		delete(s.sessions, t.session.id)
	}
}
