package advice

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// parseHeader parses "Name: value" lines that are separated by "|".
func parseHeader(lines string) http.Header {
	h := http.Header{}
	for line := range strings.SplitSeq(lines, "|") {
		name, value, _ := strings.Cut(line, ": ")
		h.Add(name, value)
	}
	return h
}

func TestDetectProducts(t *testing.T) {
	for lines, expected := range map[string]string{
		"Server: uvicorn":                           "",
		"X-Amzn-RequestId: 1":                       "",
		"X-Amzn-RequestId: 1|x-amz-apigw-id: 1":     "Amazon API Gateway",
		"Server: awselb/2.0":                        "AWS Elastic Load Balancing",
		"Via: 1.1 0a.cloudfront.net (CloudFront)":   "Amazon CloudFront",
		"Server: gunicorn|Via: 1.1 kong/3.9.0":      "Kong, gunicorn",
		"Server: openresty|X-Powered-By: Express":   "nginx, Express",
		"Server: Caddy|Via: 1.1 Caddy, 1.1 Caddy":   "Caddy",
		"X-Envoy-Upstream-Service-Time: 3":          "Envoy",
		"Apim-Request-Id: 1|Server: Microsoft-IIS/": "Azure API Management, IIS",
	} {
		var names []string
		for _, p := range DetectProducts(parseHeader(lines)) {
			names = append(names, p.Name)
		}
		testenv.AssertEqual(t, expected, strings.Join(names, ", "))
	}
}

func TestSignaturesAreNormalized(t *testing.T) {
	for _, p := range products {
		for _, s := range append(p.signatures, p.ownResponseSignatures...) {
			testenv.AssertEqual(t, signature{http.CanonicalHeaderKey(s.header), strings.ToLower(s.substring), http.CanonicalHeaderKey(s.absentHeader)}, s)
		}
	}
}

func TestFormatFix(t *testing.T) {
	const eventStream = "|Content-Type: text/event-stream"
	for name, c := range map[string]struct {
		cause                        streamtiming.Cause
		header, expected, unexpected string
	}{
		"envoy buffering":      {streamtiming.WholeBody, "Server: envoy" + eventStream, "response_body_mode", "buffer filter"},
		"media type is set":    {streamtiming.WholeBody, "Cf-Ray: 1" + eventStream, "named tunnel", "Content-Type"},
		"media type is wrong":  {streamtiming.WholeBody, "Cf-Ray: 1|Content-Type: text/plain", "Content-Type: text/event-stream", "Traefik"},
		"no-transform missing": {streamtiming.Compression, "X-Powered-By: Express" + eventStream, "no-transform", "Traefik"},
		"no-transform is set":  {streamtiming.Compression, "X-Powered-By: Express|Cache-Control: no-transform" + eventStream, "res.flush()", "no-transform"},
		"no signature":         {streamtiming.WholeBody, "Server: uvicorn" + eventStream, "With Traefik", "passed"},
		"no such setting":      {streamtiming.TotalDeadline, "Server: nginx" + eventStream, "total timeout", "nginx"},
		"server at fault":      {streamtiming.WithheldEvents, "Server: nginx" + eventStream, "no proxy setting", "nginx"},
	} {
		t.Run(name, func(t *testing.T) {
			fix := FormatFix(c.cause, Evidence{Status: http.StatusOK, Header: parseHeader(c.header)})
			testenv.AssertContains(t, fix, c.expected)
			testenv.AssertNotContains(t, fix, c.unexpected)
		})
	}
}

func TestIdleTimeoutFixUsesSilenceAndKeepAlives(t *testing.T) {
	testenv.AssertContains(t, FormatFix(streamtiming.IdleTimeout, Evidence{FinalSilence: 5 * time.Second}), "comment every 2s")
	testenv.AssertContains(t, FormatFix(streamtiming.IdleTimeout, Evidence{FinalSilence: time.Minute, HasKeepAlives: true}), "had keep-alives", "every 15s")
}

func TestHopFixForResetIncludesDeadlineSetting(t *testing.T) {
	fix, productNames := FormatHopFix(streamtiming.Reset, Evidence{Status: http.StatusOK}, parseHeader("Via: 1.1 Caddy"))
	testenv.AssertContains(t, fix, "Look in the log", "`write` timeout")
	testenv.AssertEqual(t, 0, len(productNames))
}

func TestExplainErrorPage(t *testing.T) {
	const haproxyPage = "<h1>504 Gateway Time-out</h1>\nThe server didn't respond in time.\n"
	nginxHeader := parseHeader("Server: nginx")
	for name, c := range map[string]struct {
		evidence             Evidence
		expected, unexpected string
	}{
		"504 of a read":       {Evidence{Status: 504, Header: nginxHeader, HeaderDelay: time.Minute}, "proxy_read_timeout", "task"},
		"502 after a timeout": {Evidence{Status: 502, Header: nginxHeader, HeaderDelay: 30500 * time.Millisecond}, "gunicorn", "proxy_read_timeout"},
		"502 at another time": {Evidence{Status: 502, Header: nginxHeader, HeaderDelay: 17 * time.Second}, "is running", "gunicorn"},
		"haproxy page":        {Evidence{Status: 504, ErrorPage: []byte(haproxyPage), HeaderDelay: time.Minute}, "passed HAProxy", "Traefik"},
		"anonymous 413":       {Evidence{Status: 413}, "maxRequestBodyBytes", "Lambda"},
	} {
		t.Run(name, func(t *testing.T) {
			_, fix := ExplainErrorPage(c.evidence)
			testenv.AssertContains(t, fix, c.expected)
			testenv.AssertNotContains(t, fix, c.unexpected)
		})
	}
}
