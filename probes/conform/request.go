package conform

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

type jsonObject = map[string]any

// An httpResult is a complete response, or the received part of a stream. In any other case Status is 0, which a
// check handles like any other unexpected status.
type httpResult struct {
	*client.HTTPResponse
	// label names the request in failure messages. It contains no ids.
	label string
	// err is the reason that Status is 0.
	err error
}

// labelAfter returns a copy of the result whose label also names the preceding event.
func (resp *httpResult) labelAfter(event string) *httpResult {
	return &httpResult{resp.HTTPResponse, resp.label + " after " + event, resp.err}
}

func (resp *httpResult) getErrorObject() jsondoc.Value { return resp.ParseJSON().Get("error") }

// summarize returns the status and error code. It omits the error message, which may contain secrets.
func (resp *httpResult) summarize() string {
	if resp.err != nil {
		return resp.err.Error()
	}
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.Status, resp.getErrorObject().Get("code").GetText()))
}

// A requestOption modifies a request before it is sent.
type requestOption func(*client.Request)

func removeToken(r *client.Request) { r.Header.Del("Authorization") }

func withHeader(name, value string) requestOption {
	return func(r *client.Request) { r.Header.Set(name, value) }
}

func withToken(token string) requestOption { return withHeader("Authorization", "Bearer "+token) }

// withProbeID sets Request.Probe, which tells the rules the purpose of the request.
func withProbeID(probe string) requestOption { return func(r *client.Request) { r.Probe = probe } }

func withBody(mediaType string, body []byte) requestOption {
	return func(r *client.Request) {
		r.Header.Set("Content-Type", mediaType)
		r.Body = body
	}
}

func withJSON(body jsonObject) requestOption {
	text, err := json.Marshal(body, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return withBody("application/json", text)
}

// formatPath replaces each {} in template with the next of ids, escaped.
func formatPath(template string, ids ...string) string {
	for _, id := range ids {
		template = strings.Replace(template, "{}", url.PathEscape(id), 1)
	}
	return template
}

// generateRandomID returns an id with the given prefix that exists on no server.
func generateRandomID(prefix string) string { return prefix + strings.ToLower(rand.Text()[:16]) }

// sendGet follows same-origin redirects, as the official suite does. Any other redirect skips the check, so that
// the token is not sent to another origin.
func (t *checkContext) sendGet(path string, options ...requestOption) *httpResult {
	const maxRedirects = 5
	req := t.newRequest(http.MethodGet, path, options)
	resp := t.sendRequest(req)
	for range maxRedirects {
		location := resp.Header.Get("Location")
		if resp.Status/100 != 3 || location == "" {
			break
		}
		next, err := url.Parse(req.Scheme + "://" + req.Host + req.Target)
		if err == nil {
			next, err = next.Parse(location)
		}
		if err != nil {
			break
		}
		if !t.isSameOrigin(next) {
			t.skip("%s redirects to %s://%s, and uhp-probe sends requests only to the origin of the base URL", resp.label, next.Scheme, next.Host)
		}
		req.Target = next.RequestURI()
		redirected := t.sendRequest(req)
		redirected.label, resp = resp.label, redirected
	}
	return resp
}

func (r *runner) isSameOrigin(u *url.URL) bool {
	return u.Scheme == r.baseURL.Scheme && strings.EqualFold(u.Host, r.baseURL.Host)
}

func (t *checkContext) doRequest(method, path string, options ...requestOption) *httpResult {
	return t.sendRequest(t.newRequest(method, path, options))
}

func (t *checkContext) newRequest(method, path string, options []requestOption) client.Request {
	req := client.Request{
		Probe: probeid.Conform, Method: method, Scheme: t.baseURL.Scheme, Host: t.baseURL.Host,
		Target: t.baseURL.EscapedPath() + path, Header: http.Header{"Accept": {"application/json"}},
	}
	if t.opts.APIKey != "" {
		withToken(t.opts.APIKey)(&req)
	}
	maps.Copy(req.Header, t.opts.header)
	for _, apply := range options {
		apply(&req)
	}
	return req
}

// sendRequest sends req, and records the resources that it creates or deletes.
func (t *checkContext) sendRequest(req client.Request) *httpResult {
	if t.ctx.Err() != nil {
		t.abort()
	}
	route := uhp.MatchRoute(req.Method, req.Target)
	resp := &httpResult{label: route.Template}
	if route.Op <= uhp.UnknownRoute {
		resp.label = req.Method + " outside the protocol's routes"
	}
	req.ID = traffic.NewID()
	t.exchangeIDs = append(t.exchangeIDs, req.ID)
	ctx, timeout := t.ctx, t.timeout
	if isCreateOp(route.Op) {
		ctx = t.graceCtx
	}
	var cancel context.CancelFunc
	if route.Op == uhp.CreateTask {
		timeout = t.opts.TaskTimeout
		ctx, cancel = t.withTaskTimeout(ctx)
	} else {
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %s", timeout))
	}
	defer cancel()

	hasTaskID := false
	if onEvent := req.OnEvent; route.Op == uhp.CreateTask {
		req.OnEvent = func(e client.Event) bool {
			if t.created.recordTask(e.ParseJSON().Get("response")) && !hasTaskID {
				// The task can now be cancelled by id, so an interrupt may close the connection.
				hasTaskID = true
				context.AfterFunc(t.ctx, cancel)
			}
			return onEvent == nil || onEvent(e)
		}
	}
	var err error
	start := time.Now()
	resp.HTTPResponse, err = t.client.Do(ctx, req)
	t.isDelayed = t.isDelayed || time.Since(start) >= timeout || resp.HTTPResponse != nil && isTimeoutResponse(resp)
	if route.Op == uhp.CreateTask && err == nil {
		t.lastTaskEnd.Store(new(time.Now()))
	}
	switch {
	case err == nil:
		t.created.recordResponse(route, resp)
	case isCreateOp(route.Op) && !hasTaskID && ctx.Err() != nil:
		t.created.recordUnidentified(resp.label)
	}

	switch {
	case t.ctx.Err() != nil:
		t.abort()
	case err != nil && (resp.HTTPResponse == nil || len(resp.Events) == 0):
		resp.HTTPResponse, resp.err = new(client.HTTPResponse), err
	}
	t.retryIfRateLimited(route.Op, resp)
	return resp
}

// retryIfRateLimited sets t.retryDelay and aborts the attempt if the run's other requests may have caused the
// server to reject this one.
func (t *checkContext) retryIfRateLimited(op uhp.Op, resp *httpResult) {
	const maxRetryDelay = 30 * time.Second
	isRateLimited := resp.Status == http.StatusTooManyRequests
	if op == uhp.CreateTask {
		isRateLimited = isRateLimited || resp.Status == http.StatusServiceUnavailable || resp.getErrorObject().Get("code").EqualsString("session_busy")
	}
	if isRateLimited && t.canRetry {
		delay, _ := uhp.ParseRetryAfter(resp.Header)
		t.retryDelay = min(max(delay, time.Second), maxRetryDelay)
		t.abort()
	}
	t.canRetry = t.canRetry && op != uhp.CreateTask
}
