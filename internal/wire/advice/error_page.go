package advice

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// IsGatewayTimeout reports whether status is 504, or its equivalent at Cloudflare.
func IsGatewayTimeout(status int) bool {
	const cloudflareTimeout = 524
	return status == http.StatusGatewayTimeout || status == cloudflareTimeout
}

// IsFirstByteDeadline reports whether e is a gateway timeout that came late enough for a timer to have expired.
func (e Evidence) IsFirstByteDeadline() bool {
	const minTimeout = 450 * time.Millisecond
	return IsGatewayTimeout(e.Status) && e.HeaderDelay >= minTimeout
}

// isRewriteTimeout recognizes the 500 that the rewrite proxy of Next.js writes. A server's own 500 has a Content-Type.
func (e Evidence) isRewriteTimeout() bool {
	return e.Status == http.StatusInternalServerError && e.Header["Content-Type"] == nil && streamtiming.IsLongTimeout(e.HeaderDelay)
}

// IsHopResponse reports whether an intermediary generated a response whose status a server also uses. It does not read
// ErrorPage, so that a redacted recording gives the same result.
func (e Evidence) IsHopResponse() bool {
	if e.Status != http.StatusForbidden && e.Status != http.StatusTooManyRequests {
		return e.isRewriteTimeout()
	}
	return slices.ContainsFunc(products, func(p *Product) bool { return matchesAnySignature(e.Header, p.ownResponseSignatures) })
}

// ExplainErrorPage returns what the status and timing of an error response show, as a sentence or "", and the fix.
func ExplainErrorPage(e Evidence) (explanation, fix string) {
	delay := sanitize.RoundDuration(e.HeaderDelay)
	deadlineExplanation := fmt.Sprintf("It came %s after the request, which fits a timeout.", delay)
	switch {
	case e.Status == http.StatusRequestEntityTooLarge:
		return "The request body is larger than the hop accepts.", e.formatFix(bodySize)
	case e.Status < http.StatusInternalServerError:
		return "The hop rejected the request without forwarding it.", e.formatFix(rejection)
	case e.IsFirstByteDeadline():
		return deadlineExplanation, e.formatFix(firstByteDeadline)
	case IsGatewayTimeout(e.Status):
		return fmt.Sprintf("It came after %s, too soon for a read timeout.", delay), e.formatFix(upstreamFailure)
	case e.isRewriteTimeout():
		_, setting := e.formatSettings(firstByteDeadline, []*Product{nextJS}, "A 500 without a Content-Type is typical of %s: %s. In general:")
		return deadlineExplanation, joinSentences(setting, e.formatGeneralFix(firstByteDeadline))
	case streamtiming.IsLongTimeout(e.HeaderDelay):
		return deadlineExplanation, e.formatFix(upstreamTimeout)
	}
	return "", e.formatFix(upstreamFailure)
}
