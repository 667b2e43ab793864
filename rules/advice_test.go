package rules_test

import (
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// Unlike the golden files, these expectations are not generated.
func TestFixMatchesEvidence(t *testing.T) {
	expectationsByFixture := map[string]struct{ expected, unexpected string }{
		"cancel-not-terminal/completion-overwrites-cancelled":    {"let nothing overwrite it", ""},
		"cancel-not-terminal/refused-by-another-worker":          {"several workers", "process group"},
		"error-envelope/cloudflare-firewall-403":                 {"WAF rule", "last-resort handler"},
		"error-envelope/cloudfront-504":                          {"OriginReadTimeout", ""},
		"error-envelope/immediate-500-without-content-type":      {"last-resort handler", "Next.js"},
		"error-envelope/immediate-504":                           {"can connect", "proxy_read_timeout"},
		"error-envelope/kong-504-for-a-stream":                   {"`read_timeout`", "Stream the task"},
		"error-envelope/load-balancer-reuses-closed-connection":  {"server's keep-alive timeout", ""},
		"error-envelope/nginx-413":                               {"client_max_body_size", ""},
		"error-envelope/rewrite-timeout-500":                     {"experimental.proxyTimeout", ""},
		"error-envelope/sync-worker-500":                         {"gunicorn", "Next.js"},
		"stream-event-shape/keep-alive-inside-a-data-line":       {"keep-alive only after the blank line", "sequence_number"},
		"stream-event-shape/newline-inside-a-data-line":          {"newlines escaped", "keep-alive"},
		"stream-terminal-response/id-differs-from-created":       {"Assign the id once", ""},
		"stream-terminal/function-duration-limit":                {"maxDuration", ""},
		"stream-terminal/go-write-timeout":                       {"`WriteTimeout`", "crash"},
		"stream-terminal/idle-timeout-below-keep-alive-interval": {"every 6s", "30 s"},
		"stream-terminal/retried-inside-the-stream":              {"Do not retry", ""},
		"stream-terminal/sync-worker-killed":                     {"--worker-class gthread", ""},
		"stream-terminal/upstream-error-not-translated":          {"response.failed", "timeout"},
	}
	forEachFixture(t, func(t *testing.T, _ string, f *fixture.Fixture) {
		_, name, _ := strings.Cut(t.Name(), "/")
		c, ok := expectationsByFixture[name]
		if !ok {
			return
		}
		sink, _ := playFixture(f, nil)
		var fixes strings.Builder
		for _, found := range sink.Findings {
			fixes.WriteString(found.Fix + "\n")
		}
		testenv.AssertContains(t, fixes.String(), c.expected)
		if c.unexpected != "" {
			testenv.AssertNotContains(t, fixes.String(), c.unexpected)
		}
		delete(expectationsByFixture, name)
	})
	for name := range expectationsByFixture {
		t.Errorf("fixture %s does not exist", name)
	}
}
