package har

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

type entry struct {
	Started   time.Time `json:"startedDateTime"`
	Time      float64   `json:"time"`
	FromCache string    `json:"_fromCache"`
	FetchType string    `json:"_fetchType"`
	// WasFulfilled and WasAborted are set by Playwright if a test's route handler replaced the server.
	WasFulfilled bool `json:"_wasFulfilled"`
	WasAborted   bool `json:"_wasAborted"`
	Request      struct {
		Method   string  `json:"method"`
		URL      string  `json:"url"`
		Version  string  `json:"httpVersion"`
		Headers  headers `json:"headers"`
		BodySize int     `json:"bodySize"`
		PostData content `json:"postData"`
	} `json:"request"`
	Response struct {
		Status        int     `json:"status"`
		Headers       headers `json:"headers"`
		BodySize      int     `json:"bodySize"`
		Content       content `json:"content"`
		Error         string  `json:"_error"`
		FailureText   string  `json:"_failureText"`
		TransferSize  *int    `json:"_transferSize"`
		ServiceWorker bool    `json:"_fetchedViaServiceWorker"`
	} `json:"response"`
	Timings struct {
		Wait    float64 `json:"wait"`
		Receive float64 `json:"receive"`
	} `json:"timings"`
}

type headers []struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// toRecordingHeaders omits pseudo-headers, and splits the values that a browser joined with line feeds.
func (hs headers) toRecordingHeaders() recording.Headers {
	list := make(recording.Headers, 0, len(hs))
	for _, h := range hs {
		if strings.HasPrefix(h.Name, ":") {
			continue
		}
		for value := range strings.SplitSeq(h.Value, "\n") {
			list = append(list, [2]string{h.Name, value})
		}
	}
	return list
}

// splitURL splits the request URL without net/url, which would reject or normalize the malformed targets that the
// rules check.
func (e *entry) splitURL() (scheme, host, target string) {
	scheme, rest, _ := strings.Cut(e.Request.URL, "://")
	rest, _, _ = strings.Cut(rest, "#")
	host = rest
	if i := strings.IndexAny(rest, "/?"); i >= 0 {
		host, target = rest[:i], rest[i:]
	}
	if !strings.HasPrefix(target, "/") {
		target = "/" + target
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	return strings.ToLower(scheme), strings.Clone(strings.ToLower(host)), target
}

func (e *entry) isUHP(target string) bool {
	if e.Request.Headers.toRecordingHeaders().Get("UHP-Version") != "" || e.Response.Headers.toRecordingHeaders().Get("UHP-Version") != "" {
		return true
	}
	if path, _, _ := strings.Cut(target, "?"); !strings.HasSuffix(path, "/v1/uhp") {
		return false
	}
	body, _, _ := e.Response.Content.decodeBody(0, false)
	return strings.Contains(string(body), `"uhp.discovery"`)
}

func (e *entry) hasCredentials() bool {
	list := e.Request.Headers.toRecordingHeaders()
	return list.Get("Authorization") != "" || list.Get("Cookie") != ""
}

// isServedLocally reports whether a cache, a service worker or a mock handled the request instead of the server.
func (e *entry) isServedLocally() bool {
	return e.FromCache != "" || e.Response.ServiceWorker || e.WasFulfilled || e.WasAborted || e.FetchType != "" && e.FetchType != "Network Load"
}

// getCacheHitExporter returns the exporter that writes a cache hit as e is written, or "".
func (e *entry) getCacheHitExporter() string {
	switch res := &e.Response; {
	case res.Status < 100:
	case res.TransferSize != nil && *res.TransferSize == 0 && res.BodySize < 0 && res.FailureText == "":
		return playwright
	case e.Time == 0:
		return firefox
	}
	return ""
}

// toExchange converts e. lacksBody is set if the export lacks a body that the rules would inspect.
func (e *entry) toExchange(creator string) (x *recording.Exchange, lacksBody bool, err error) {
	const day = 24 * 60 * 60 * 1000
	total := min(max(e.Time, 0), day)
	headerAt := recording.Millis(total - min(max(e.Timings.Receive, 0), total))
	endAt := recording.Millis(total)

	x = &recording.Exchange{Time: e.Started}
	req, res := &x.Request, &x.Response
	req.Scheme, req.Host, req.Target = e.splitURL()
	req.Method, req.Proto, req.Untimed = e.Request.Method, normalizeProtocol(e.Request.Version), true
	req.Headers = e.Request.Headers.toRecordingHeaders()
	op := uhp.MatchRoute(req.Method, req.Target).Op
	sent, complete, err := e.decodeRequestBody(req.Headers, op == uhp.CreateTask)
	if err != nil {
		return nil, false, err
	}
	req.Body, req.Unfinished, req.Headers = sent, !complete, removeEncodingHeaders(req.Headers)

	failure := cmp.Or(e.Response.FailureText, e.Response.Error)
	res.End, res.EndAt = cmp.Or(endingsByFailure[failure], traffic.Aborted), &endAt
	// Status 0 also denotes a request that was blocked by the browser or still pending.
	if e.Response.Status >= 100 {
		res.Status, res.HeadersAt, res.Headers = e.Response.Status, headerAt, e.Response.Headers.toRecordingHeaders()
		req.IsDurationUnknown = e.Time <= 0 || e.Timings.Wait < 0 || e.Timings.Receive < 0
		if complete, err = e.setResponseBody(res, creator); err != nil {
			return nil, false, err
		}
		isInspected := op != uhp.NonUHP && res.Status/100 != 3 && req.Method != http.MethodOptions
		lacksBody = isInspected && (!complete || req.Unfinished && op == uhp.CreateTask)
	}
	if res.End == traffic.Reset || res.End == traffic.Unreachable {
		res.Cause = failure
	}
	return x, lacksBody, nil
}

// setResponseBody sets the body of res, and corrects its ending by it. It reports whether the export has the whole body.
func (e *entry) setResponseBody(res *recording.Response, creator string) (bool, error) {
	received, complete, err := e.decodeResponseBody(res.Headers)
	isEndKnown := complete
	if creator == firefox && complete {
		received, isEndKnown = e.checkFirefoxBody(received, res.Headers)
		complete = e.Response.Content.Size < firefoxMaxBodySize || isEndKnown
	}
	res.Headers = removeEncodingHeaders(res.Headers)
	// The body gets the end timestamp, so that none of its events precedes its cause.
	res.Chunks = []recording.Chunk{{At: *res.EndAt, Data: received}}
	switch {
	case e.Response.FailureText != "" && !e.hasNoBody(): // Playwright never has the body of a failed request
	case !isEndKnown:
		res.End = traffic.Aborted
	case e.Response.Error == "" || e.hasNoBody():
		res.End = traffic.Complete
	}
	return complete, err
}

// endingsByFailure has the network errors of Chromium that show which side ended an exchange.
var endingsByFailure = map[string]traffic.Ending{
	"net::ERR_ABORTED":                     traffic.ClientClosed,
	"net::ERR_CONNECTION_REFUSED":          traffic.Unreachable,
	"net::ERR_NAME_NOT_RESOLVED":           traffic.Unreachable,
	"net::ERR_CONNECTION_CLOSED":           traffic.Reset,
	"net::ERR_CONNECTION_RESET":            traffic.Reset,
	"net::ERR_CONTENT_LENGTH_MISMATCH":     traffic.Reset,
	"net::ERR_EMPTY_RESPONSE":              traffic.Reset,
	"net::ERR_HTTP2_PROTOCOL_ERROR":        traffic.Reset,
	"net::ERR_INCOMPLETE_CHUNKED_ENCODING": traffic.Reset,
}

func (e *entry) hasNoBody() bool {
	status := e.Response.Status
	return e.Request.Method == http.MethodHead || status < 200 || status == http.StatusNoContent || status == http.StatusNotModified
}

func normalizeProtocol(version string) string {
	switch version = strings.ToUpper(version); version {
	case "HTTP/1.0", "HTTP/1.1":
		return version
	case "H2", "HTTP/2", "HTTP/2.0":
		return "HTTP/2.0"
	case "H3", "HTTP/3", "HTTP/3.0":
		return "HTTP/3.0"
	}
	return ""
}

// removeEncodingHeaders removes the headers that are invalid for a body that the exporter has decompressed.
func removeEncodingHeaders(hs recording.Headers) recording.Headers {
	if hs.Get("Content-Encoding") == "" {
		return hs
	}
	return slices.DeleteFunc(hs, func(h [2]string) bool {
		return strings.EqualFold(h[0], "Content-Encoding") || strings.EqualFold(h[0], "Content-Length")
	})
}
