package playback

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"net/http"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/internal/wire/sse"
)

// A taskState is a recorded Response object.
type taskState struct {
	id, sessionID string
	// isStored is false if the task was sent with "store": false.
	isStored bool
	status   uhp.Status
	response jsontext.Value
	// version is the UHP-Version header that came with it.
	version string
}

func (t *taskState) isTerminal() bool {
	return t != nil && (t.status == uhp.Completed || t.status == uhp.Incomplete || t.status == uhp.Failed || t.status == uhp.Cancelled)
}

// readTask returns the first terminal state of the task id, or else its last state, or nil if it has none.
func (r *Recording) readTask(id string) (state *taskState) {
	for _, x := range r.taskExchanges[id] {
		if last := r.readLastState(x); last != nil && last.id == id {
			if state = last; state.isTerminal() {
				break
			}
		}
	}
	return state
}

// readLastState returns the last Response in the body of x, or nil.
func (r *Recording) readLastState(x *exchange) (last *taskState) {
	scanTaskStates(r.readLines(x), func(state *taskState) bool {
		last = state
		return !state.isTerminal()
	})
	return last
}

// readFirstState returns the first Response in a body, or nil.
func readFirstState(lines lineSequence) (first *taskState) {
	scanTaskStates(lines, func(state *taskState) bool {
		first = state
		return false
	})
	return first
}

// scanTaskStates passes each Response of a JSON body or an event stream to yield, until that returns false. It
// stops at the first error, because a recorded body can be broken in any way.
func scanTaskStates(lines lineSequence, yield func(*taskState) bool) {
	scanner := &stateScanner{yield: yield}
	parser := sse.NewParser(scanner, maxBodySize, nil)
	defer parser.Close()
	var decoder bodyDecoder
	var document []byte
	for line, err := range lines {
		if err == nil && decoder == nil && line.Response.Status != 0 {
			header := line.Response.Headers.ToHTTPHeader()
			scanner.version = header.Get(uhp.VersionHeader)
			isJSON := strings.Contains(strings.ToLower(header.Get("Content-Type")), "json")
			decoder, err = newDecoder(contentencoding.ParseHeader(header), func(data []byte) error {
				if isJSON {
					return appendBounded(&document, data)
				} else if scanner.isDone {
					return errors.New("the scan is done")
				}
				return parser.Push(data)
			})
		}
		if err != nil {
			return
		}
		for i := 0; decoder != nil && err == nil && i < len(line.Response.Chunks); i++ {
			err = decoder.Push(line.Response.Chunks[i].Data)
		}
		if err != nil || scanner.isDone {
			break
		}
	}
	if decoder != nil {
		_ = decoder.Close() // the output up to an error is valid
	}
	scanner.yieldResponse(document)
}

type stateScanner struct {
	yield   func(*taskState) bool
	version string
	isDone  bool
}

var lenientJSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// OnEvent implements sse.Handler.
func (s *stateScanner) OnEvent(data []byte) {
	var event struct {
		Response jsontext.Value `json:"response"`
	}
	if !s.isDone && bytes.Contains(data, []byte(`"response"`)) && json.Unmarshal(data, &event, lenientJSON) == nil {
		s.yieldResponse(event.Response)
	}
}

// OnComment implements sse.Handler.
func (*stateScanner) OnComment() {}

func (s *stateScanner) yieldResponse(response jsontext.Value) {
	var members struct {
		ID       string         `json:"id"`
		Status   uhp.Status     `json:"status"`
		Store    any            `json:"store"`
		Metadata map[string]any `json:"metadata"`
	}
	if !s.isDone && json.Unmarshal(response, &members, lenientJSON) == nil && members.ID != "" {
		sessionID, _ := members.Metadata["session_id"].(string)
		s.isDone = !s.yield(&taskState{
			id: members.ID, sessionID: sessionID, isStored: members.Store != false, status: members.Status, response: response, version: s.version,
		})
	}
}

// newSessionAnswer returns the answer to a cancel of the session of t.
func (t *taskState) newSessionAnswer() answer {
	status := uhp.Cancelled
	if t.isTerminal() {
		status = t.status
	}
	body, _ := json.Marshal(map[string]any{"id": t.sessionID, "status": status}, lenientJSON, json.Deterministic(true)) // both are strings
	return answer{status: http.StatusOK, version: t.version, body: body}
}

// newAnswer returns the Response as the body of a 200. If isCancelled is set, a task that the recording does not
// show to end has the status "cancelled".
func (t *taskState) newAnswer(isCancelled bool) answer {
	body := t.response
	var members map[string]jsontext.Value
	if isCancelled && !t.isTerminal() && json.Unmarshal(body, &members, lenientJSON) == nil {
		members["status"] = jsontext.Value(`"` + uhp.Cancelled + `"`)
		body, _ = json.Marshal(members, lenientJSON, json.Deterministic(true)) // every member is valid JSON
	}
	return answer{status: http.StatusOK, version: t.version, body: body}
}
