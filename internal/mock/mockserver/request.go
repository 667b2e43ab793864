package mockserver

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A taskRequest is the body of POST /v1/responses.
type taskRequest struct {
	Input              any    `json:"input"`
	Model              string `json:"model"`
	Metadata           object `json:"metadata"`
	PreviousResponseID string `json:"previous_response_id"`
	Stream             bool   `json:"stream"`
	Background         bool   `json:"background"`
	Store              *bool  `json:"store"`
	MaxOutputTokens    *int   `json:"max_output_tokens"`
	MaxStep            *int   `json:"max_step"`
	TimeoutSeconds     *int   `json:"timeout_seconds"`
	Tools              []any  `json:"tools"`
	Include            []any  `json:"include"`
}

func (s *Server) createTask(c *requestContext) *httpResponse {
	var req taskRequest
	if err := json.Unmarshal(c.body, &req); err != nil {
		return newInvalidInputResponse("The body is not a valid task.")
	}
	if s.hasFault(taskUnknownField) && (req.getIgnoredFields() != nil || json.Unmarshal(c.body, &req, json.RejectUnknownMembers(true)) != nil) {
		return newInvalidInputResponse("Unknown fields, tools and include are not accepted.")
	}
	key := c.Header.Get("Idempotency-Key")
	t, firstEvent := c.principal.tasksByKey[key], 0
	if t != nil && !s.hasFault(taskIdempotency) {
		firstEvent = s.getResumeIndex(c, t)
	} else {
		var rejection *httpResponse
		if t, rejection = s.newTask(c, &req); rejection != nil {
			return rejection
		}
		if key != "" {
			t.idempotencyKey, c.principal.tasksByKey[key] = key, t
		}
		s.startTask(t, s.planSteps(c, t))
	}

	switch {
	case req.Stream && !s.hasFault(streamAsJSON):
		return s.streamTask(c, t, firstEvent)
	case req.Background && !s.hasFault(taskBackground), !req.Stream && s.hasFault(taskBlockingTerminal):
		return newJSONResponse(t.buildDoc())
	}
	return &httpResponse{deferred: func() *httpResponse {
		select {
		case <-t.done:
		case <-c.Context().Done():
		}
		return s.runLocked(func() *httpResponse { return newJSONResponse(t.buildDoc()) })
	}}
}

// newTask validates req and returns either a task that has not started or an error response.
func (s *Server) newTask(c *requestContext, req *taskRequest) (*task, *httpResponse) {
	prompt, rejection := s.readInput(c, req)
	if rejection != nil {
		return nil, rejection
	}
	sess, rejection := s.findPreviousSession(c, req)
	if rejection != nil {
		return nil, rejection
	}
	h, rejection := s.selectHarness(c, req, sess)
	if rejection != nil {
		return nil, rejection
	}
	size := taskBytes + len(c.body)
	if isClosed(s.closed) || s.memory.runningBytes+size > maxRunningBytes {
		return nil, newErrorResponse(http.StatusServiceUnavailable, "harness_unavailable", "The lab has no room for another task.")
	}
	if sess == nil || s.hasFault(sessionContinuity) {
		sess = s.addSession(c.principal, h, fmt.Sprintf("%.60s", prompt))
	}

	req.MaxStep = cmp.Or(req.MaxStep, h.MaxStep)
	req.TimeoutSeconds = cmp.Or(req.TimeoutSeconds, h.TimeoutSeconds)
	t := &task{
		id: newID("resp_"), session: sess, request: req, prompt: prompt, size: size,
		model: h.getModel(), created: time.Now(), status: "in_progress",
		messageID: newID("msg_"), done: make(chan struct{}), progress: make(chan struct{}),
	}
	if slices.Contains(models, req.Model) {
		t.model = req.Model
	}
	if s.hasFault(taskIDPrefix) {
		t.id = newID("task_")
	}
	return t, nil
}

// findPreviousSession returns the session of previous_response_id, or nil if the task needs a new session.
func (s *Server) findPreviousSession(c *requestContext, req *taskRequest) (*session, *httpResponse) {
	if req.PreviousResponseID == "" {
		return nil, nil
	}
	previous := s.findTask(c, req.PreviousResponseID)
	switch {
	case previous == nil && s.hasFault(taskUnknownPrevious):
		return nil, nil
	case previous == nil:
		return nil, newNotFoundResponse("response")
	case s.sessions[previous.session.id] == nil:
		return nil, newNotFoundResponse("session")
	}
	sess := previous.session
	if requested := req.getHarnessID(); requested != "" && requested != sess.harnessID && !s.hasFault(sessionHarnessMismatch) {
		return nil, newErrorResponse(http.StatusConflict, "harness_mismatch", "The session belongs to another harness.")
	}
	if slices.ContainsFunc(sess.tasks, (*task).isRunning) && !s.hasFault(sessionBusy) {
		return nil, newErrorResponse(http.StatusConflict, "session_busy", "A task is already running in this session.")
	}
	return sess, nil
}

func (s *Server) selectHarness(c *requestContext, req *taskRequest, sess *session) (*harness, *httpResponse) {
	id := req.getHarnessID()
	if sess != nil {
		id = sess.harnessID
	}
	if h := s.findHarness(c, id); h != nil {
		return h, nil
	}
	if id == "" || s.hasFault(taskUnknownHarness) {
		if visible := s.getVisibleHarnesses(c); len(visible) > 0 {
			return visible[0], nil
		}
	}
	return nil, newNotFoundResponse("harness")
}

// readInput returns the text of the last message, and validates the file ids in all messages.
func (s *Server) readInput(c *requestContext, req *taskRequest) (string, *httpResponse) {
	items, valid := req.getItems()
	if !valid {
		return "", newInvalidInputResponse("The input must be a string or an array of items.")
	}
	var prompt []string
	for _, item := range items {
		if item["role"] != nil {
			prompt = nil
		}
		for _, part := range getParts(item) {
			switch part["type"] {
			case "input_text":
				text, _ := part["text"].(string)
				prompt = append(prompt, text)
			case "input_file", "input_image":
				if s.hasFault(artifactInput) {
					return "", newInvalidInputResponse("Files are not accepted as input.")
				}
				if id, _ := part["file_id"].(string); id != "" && (s.uploads[id] == nil || !s.canAccess(c, s.uploads[id])) {
					return "", newNotFoundResponse("file")
				}
			case "resume", "input_response":
				return "", newInvalidInputResponse("The lab neither resumes tasks nor asks questions.")
			}
		}
	}
	return strings.Join(prompt, "\n"), nil
}

// getItems returns Input as an array of items. A string becomes one user message.
func (req *taskRequest) getItems() (items []object, valid bool) {
	switch input := req.Input.(type) {
	case string:
		return []object{{"type": "message", "role": "user", "content": []any{newTextPart(input)}}}, true
	case []any:
		items = filterObjects(input)
		return items, len(items) == len(input)
	}
	return nil, false
}

// getParts returns the content parts of a message, or item itself if it has no content.
func getParts(item object) []object {
	switch content := item["content"].(type) {
	case string:
		return []object{newTextPart(content)}
	case []any:
		return filterObjects(content)
	}
	return []object{item}
}

func newTextPart(text string) object { return object{"type": "input_text", "text": text} }

func filterObjects(values []any) []object {
	var found []object
	for _, v := range values {
		if o, isObject := v.(object); isObject {
			found = append(found, o)
		}
	}
	return found
}

func (req *taskRequest) getHarnessID() string {
	id, _ := req.Metadata["harness_id"].(string)
	return id
}

func (req *taskRequest) isStored() bool { return req.Store == nil || *req.Store }

// getIgnoredFields returns the names of the reserved fields that req sets.
func (req *taskRequest) getIgnoredFields() []string {
	var names []string
	if req.Tools != nil {
		names = append(names, "tools")
	}
	if req.Include != nil {
		names = append(names, "include")
	}
	return names
}
