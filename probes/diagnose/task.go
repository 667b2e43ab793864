package diagnose

import (
	"context"
	"encoding/base64"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"regexp"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
	"github.com/uhp-probe/uhp-probe/internal/wire/advice"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

// task is one paid task, from its request to its deletion.
type task struct {
	*stream
	options *Options
	// address receives the task. origin is the innermost address.
	address, origin address
	idempotencyKey  string
	// cleanupError describes the part of the task that may remain on the server.
	cleanupError       string
	isSessionUndeleted bool
}

// Observe implements traffic.Observer.
func (t *task) Observe(*traffic.Request) traffic.Tap { return newStreamTap(t.stream) }

func (t *task) run(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	*t.stream = stream{variant: t.variant, start: time.Now()}
	t.streamResponse(ctx)
	t.deleteResources(context.WithoutCancel(ctx))
}

func (t *task) streamResponse(ctx context.Context) {
	o := t.options
	c := client.New(client.Options{Observer: t, Connector: o.Connector, Protocol: selectValue(t.isHTTP2, client.HTTP2, client.HTTP1)})
	defer c.Close()
	ctx, cancel := context.WithTimeout(ctx, o.Timeout)
	defer cancel()
	// The handshake with a distant address must not count as buffering.
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { t.start = time.Now() }})

	r := t.buildRequest(t.address)
	if t.acceptsCompression {
		r.Header.Set("Accept-Encoding", "gzip, deflate, br, zstd")
	}
	r.OnEvent = func(client.Event) bool {
		if t.hasTerminalEvent {
			// A server may keep the connection open. The delay lets a recorder on the path observe a normal end.
			time.AfterFunc(minReportedDelay, cancel)
		}
		return true
	}
	switch response, err := c.Do(ctx, r); {
	case response == nil && t.ending != traffic.ClientClosed && t.endAt < time.Second-timingTolerance:
		t.errorMessage = err.Error()
	case response == nil || advice.IsGatewayTimeout(response.Status):
	case response.Status != http.StatusOK:
		t.errorMessage = o.describeRejection(response)
	case len(t.events) == 0 && response.End.Ending == traffic.Complete && response.GetMediaType() != "text/event-stream":
		t.errorMessage = "the response is not an event stream"
		t.recordIDs(response.ParseJSON())
	}
}

func (t *task) buildRequest(a address) client.Request {
	r := t.options.buildRequest(a, http.MethodPost, "/v1/responses")
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "text/event-stream")
	// Without this, a hop written in Go would request gzip itself.
	r.Header.Set("Accept-Encoding", "identity")
	r.Header.Set("Idempotency-Key", t.idempotencyKey)
	r.Body = t.options.buildTaskBody()
	return r
}

// getServerTimeout returns timeout_seconds, which stops a task that cannot be cancelled because its ID never
// arrived.
func (o *Options) getServerTimeout() time.Duration {
	return (o.Timeout + requestTimeout).Round(time.Second)
}

func (o *Options) buildTaskBody() []byte {
	fields := map[string]any{"input": o.Prompt, "stream": true, "timeout_seconds": o.getServerTimeout().Seconds()}
	if o.Model != "" {
		fields["model"] = o.Model
	}
	if o.HarnessID != "" {
		fields["metadata"] = map[string]string{"harness_id": o.HarnessID}
	}
	body, _ := json.Marshal(fields, outfile.JSONOptions) // strings and numbers always encode
	return body
}

func (o *Options) buildRequest(a address, method, path string) client.Request {
	header := http.Header{}
	if o.APIKey != "" {
		header.Set("Authorization", "Bearer "+o.APIKey)
	} else if user := a.url.User; user != nil {
		password, _ := user.Password()
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	return client.Request{Probe: "diagnose", Method: method, Scheme: a.url.Scheme, Host: a.url.Host, Target: a.buildTarget(path), Header: header}
}

// callEndpoint sends a request without a body, over HTTP/2 if TLS negotiates it.
func (o *Options) callEndpoint(ctx context.Context, a address, method, path string) (*client.HTTPResponse, error) {
	return o.sendRequest(ctx, o.buildRequest(a, method, path))
}

func (o *Options) sendRequest(ctx context.Context, r client.Request) (*client.HTTPResponse, error) {
	c := client.New(client.Options{Connector: o.Connector})
	defer c.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, requestTimeout, fmt.Errorf("nothing came in %s", requestTimeout))
	defer cancel()
	return c.Do(ctx, r)
}

// describeRejection describes an error response. It omits the server's message, which may contain the key.
func (o *Options) describeRejection(response *client.HTTPResponse) string {
	status := fmt.Sprint(response.Status)
	if code := parseErrorCode(response.ParseJSON()); code != "" {
		status += " " + code
	}
	switch {
	case response.Status == http.StatusUnauthorized && o.APIKey == "":
		return "it requires a key (" + status + "); pass --api-key or set UHP_API_KEY"
	case response.Status == http.StatusUnauthorized || response.Status == http.StatusForbidden:
		return "it rejects the key (" + status + ")"
	case response.Status/100 == 3:
		return "it redirects (" + status + "); give the address that it redirects to"
	case response.Status == http.StatusBadGateway:
		return "it cannot reach its upstream (" + status + ")"
	case response.Status/100 == 4 && response.Status != http.StatusTooManyRequests:
		return "it responds with " + status + "; check the base path, --harness-id and --model"
	}
	return "it responds with " + status
}

var errorCodePattern = regexp.MustCompile(`^[a-z_.]{1,60}$`)

// parseErrorCode returns the code of an envelope or a failed Response if it matches errorCodePattern, and
// otherwise "".
func parseErrorCode(v jsondoc.Value) string {
	return errorCodePattern.FindString(v.Get("error").Get("code").GetText())
}
