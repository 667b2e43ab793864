package mockclient

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const pollInterval = 300 * time.Millisecond

type object = map[string]any

type client struct {
	ctx     context.Context
	abort   context.CancelCauseFunc
	http    *http.Client
	baseURL string
	token   string
}

// A header overrides a default request header, or removes it if value is empty.
type header struct{ name, value string }

func newBearerHeader(token string) header { return header{"Authorization", "Bearer " + token} }

func newIdempotencyKey() header { return header{"Idempotency-Key", rand.Text()} }

var noToken = header{name: "Authorization"}

// sendRequest sends a request whose body is nil, a []byte or a value to encode as JSON. On failure it aborts the
// scenario and returns nil.
func (c *client) sendRequest(method, path string, body any, headers []header) *http.Response {
	req, err := c.newRequest(method, path, body)
	if err != nil {
		c.abort(err)
		return nil
	}
	for _, h := range headers {
		req.Header.Del(h.name)
		if h.value != "" {
			req.Header.Set(h.name, h.value)
		}
	}
	resp, err := c.http.Do(req)
	if err != nil {
		c.abort(err)
		return nil
	}
	return resp
}

func (c *client) newRequest(method, path string, body any) (*http.Request, error) {
	data, isRaw := body.([]byte)
	if body != nil && !isRaw {
		var err error
		if data, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(c.ctx, method, c.baseURL+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+c.token)
	req.Header.Set("User-Agent", "uhp-demo-client")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return req, nil
}

// fetchJSON sends a request and returns the response body regardless of the status, or nil if the body is not a
// JSON object.
func (c *client) fetchJSON(method, path string, body any, headers ...header) object {
	resp := c.sendRequest(method, path, body, headers)
	if resp == nil {
		return nil
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		c.abort(fmt.Errorf("%s %s: %w", method, path, err))
	}
	return parseObject(data)
}

func (c *client) sendGet(path string, headers ...header) object {
	return c.fetchJSON(http.MethodGet, path, nil, headers...)
}

func (c *client) sendPost(path string, body any, headers ...header) object {
	return c.fetchJSON(http.MethodPost, path, body, headers...)
}

func (c *client) sendDelete(path string) { c.fetchJSON(http.MethodDelete, path, nil) }

// createTask posts task with an Idempotency-Key, which a client that may retry must send.
func (c *client) createTask(task object) object {
	return c.sendPost("/v1/responses", task, newIdempotencyKey())
}

const noEventLimit = -1

// readStream runs a streamed task and returns its first event. It disconnects after eventLimit events.
func (c *client) readStream(prompt string, eventLimit int, headers ...header) object {
	headers = append([]header{newIdempotencyKey(), {"Accept-Encoding", "gzip"}}, headers...)
	resp := c.sendRequest(http.MethodPost, "/v1/responses", object{"input": prompt, "stream": true}, headers)
	if resp == nil {
		return nil
	}
	defer resp.Body.Close()
	var body io.Reader = resp.Body
	if resp.Header.Get("Content-Encoding") == "gzip" {
		var err error
		if body, err = gzip.NewReader(body); err != nil {
			c.abort(err)
			return nil
		}
	}
	var first object
	// The scanner's error is ignored, because reporting a truncated stream is the proxy's job.
	for lines := bufio.NewScanner(body); eventLimit != 0 && lines.Scan(); {
		if data, isEvent := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isEvent {
			if first == nil {
				first = parseObject(data)
			}
			eventLimit--
		}
	}
	return first
}

// pollTask fetches taskPath until the task ends or timeout expires.
func (c *client) pollTask(taskPath string, timeout time.Duration) {
	for deadline := time.Now().Add(timeout); ; c.waitFor(pollInterval) {
		timedOut := time.Now().After(deadline)
		if c.sendGet(taskPath)["status"] != "in_progress" || timedOut {
			return
		}
	}
}

func (c *client) waitFor(d time.Duration) {
	select {
	case <-time.After(d):
	case <-c.ctx.Done():
	}
}

// requireString returns the string at a dotted path in doc, and aborts the scenario if there is none. In an array,
// it selects the first element.
func (c *client) requireString(doc object, path string) string {
	var value any = doc
	for key := range strings.SplitSeq(path, ".") {
		if list, isList := value.([]any); isList && len(list) > 0 {
			value = list[0]
		}
		parent, _ := value.(object)
		value = parent[key]
	}
	text, _ := value.(string)
	if text == "" {
		message := "the response has no field " + path
		if errorObject, isError := doc["error"].(object); isError {
			message += fmt.Sprintf("; its error code is %q", errorObject["code"])
		}
		c.abort(errors.New(message))
	}
	return text
}

func (c *client) getTaskPath(response object) string {
	return "/v1/responses/" + c.requireString(response, "id")
}

func (c *client) getSessionPath(response object) string {
	return "/v1/sessions/" + c.requireString(response, "metadata.session_id")
}

func parseObject(data []byte) object {
	var doc object
	if json.Unmarshal(data, &doc) != nil {
		return nil
	}
	return doc
}
