package proxy

import (
	"crypto/tls"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// An errorResponse is an error response of the proxy itself. The prefix of its code distinguishes it from the server's.
// The message is constant, because UHP hides internal host names from clients; the details go to the log.
type errorResponse struct {
	status                   int
	errorType, code, message string
}

var (
	badRequest = errorResponse{http.StatusBadRequest, "invalid_request_error", "uhp_probe_bad_request",
		"uhp-probe refused a request that is malformed or has ambiguous framing; its log names the cause."}
	plainTextToTLS = errorResponse{http.StatusBadRequest, "invalid_request_error", "uhp_probe_bad_request",
		"uhp-probe serves this port over TLS; use https://."}
	headerTooLarge = errorResponse{http.StatusRequestHeaderFieldsTooLarge, "invalid_request_error", "uhp_probe_header_too_large",
		"uhp-probe accepts a request header of at most 64 KiB."}
	badTarget = errorResponse{http.StatusBadRequest, "invalid_request_error", "uhp_probe_bad_target",
		"uhp-probe takes one CONNECT to HOST:PORT, or an http:// or https:// URL."}
	forbidden = errorResponse{http.StatusForbidden, "permission_error", "uhp_probe_host_not_allowed",
		"uhp-probe reaches only the hosts that its operator named."}
	noUpstream = errorResponse{http.StatusBadGateway, "server_error", "uhp_probe_no_upstream",
		"uhp-probe has no upstream, and serves only as a forward proxy."}
	unreachable = errorResponse{http.StatusBadGateway, "server_error", "uhp_probe_upstream_unreachable",
		"uhp-probe got no response from the server; its log names the cause."}
	untrusted = errorResponse{http.StatusBadGateway, "server_error", "uhp_probe_upstream_untrusted",
		"uhp-probe does not trust the server's certificate; its log names the cause."}
	overloaded = errorResponse{http.StatusServiceUnavailable, "server_error", "uhp_probe_overloaded",
		"uhp-probe is at its limit of open requests."}
	looped = errorResponse{http.StatusLoopDetected, "server_error", "uhp_probe_loop",
		"uhp-probe refused a request that loops back into it."}
)

// write ignores errors, which mean that the client has disconnected.
func (e errorResponse) write(w ClientWriter) {
	body, _ := json.Marshal(map[string]any{"error": map[string]any{
		"type": e.errorType, "code": e.code, "message": e.message, "param": nil, "detail": nil,
	}}, json.Deterministic(true))
	_ = w.WriteHeader(e.status, http.Header{
		"Content-Type":           {"application/json"},
		"Content-Length":         {strconv.Itoa(len(body))},
		"Date":                   {time.Now().UTC().Format(http.TimeFormat)},
		"X-Content-Type-Options": {"nosniff"},
	})
	_ = w.WriteChunk(body)
	_ = w.End(nil)
}

// rejectRequest rejects a request of net/http that no observer has seen.
func (p *Proxy) rejectRequest(w http.ResponseWriter, r *http.Request, rejected *rejection) {
	p.noticef("%s", rejected.cause)
	if r.ProtoMajor == 1 {
		// The following bytes were meant for the tunnel.
		w.Header().Set("Connection", "close")
	}
	rejected.response.write(&handlerWriter{ResponseWriter: w, deferFlush: true})
}

// describeUnreachable returns the response and the log line for a server that sent no response.
func describeUnreachable(server string, err error) (errorResponse, string) {
	if errors.Is(err, errLoop) {
		return looped, fmt.Sprintf("refused to reach %s: %v", server, errLoop)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return untrusted, server + " is not trusted: " + upstream.DescribeError(err)
	}
	return unreachable, fmt.Sprintf("no response from %s: %s", server, upstream.DescribeError(err))
}

func (p *Proxy) noticef(format string, args ...any) {
	if p.opts.Notice != nil {
		p.opts.Notice(upstream.SanitizeFirstLine(fmt.Sprintf(format, args...)))
	}
}

// serverLog converts the log of the http.Server into notices.
type serverLog struct{ proxy *Proxy }

func (l serverLog) Write(entry []byte) (int, error) {
	// What net/http quotes came from the wire.
	line, _, _ := strings.Cut(string(entry), `"`)
	l.proxy.noticef("%s", line)
	return len(entry), nil
}
