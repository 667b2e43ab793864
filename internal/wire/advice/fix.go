package advice

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// Evidence is what was observed of one exchange. A fix recommends nothing that the evidence shows to be done or ruled
// out.
type Evidence struct {
	Status int
	Header http.Header
	// ErrorPage is the body of an error response. No fix quotes it.
	ErrorPage []byte
	// IsTask is set for a request that creates a task, and IsStream if it also requests a stream.
	IsTask, IsStream bool
	// HeaderDelay is the time from the end of the request to the response headers.
	HeaderDelay time.Duration
	// FinalSilence is the silence in which the stream was truncated, or 0 if unknown.
	FinalSilence  time.Duration
	HasKeepAlives bool
}

func (e Evidence) selectFault(cause streamtiming.Cause) fault {
	switch cause {
	case streamtiming.Compression:
		return compression
	case streamtiming.IdleTimeout:
		return idleTimeout
	case streamtiming.TotalDeadline:
		return totalDeadline
	case streamtiming.FirstByteDeadline:
		return firstByteDeadline
	case streamtiming.WithheldEvents:
		return withheldEvents
	case streamtiming.Reset:
		if e.Status >= http.StatusInternalServerError {
			return upstreamFailure
		}
		return connectionReset
	}
	return buffering
}

// FormatFix returns the fix for a stream whose cause may be in the server or in any hop.
func FormatFix(cause streamtiming.Cause, e Evidence) string { return e.formatFix(e.selectFault(cause)) }

func (e Evidence) formatFix(f fault) string {
	detected := selectProducts(func(p *Product) bool { return p.matchesResponse(e.Header, e.ErrorPage) })
	var sentences []string
	if _, productFix := e.formatSettings(f, detected, "The response passed %s: %s."); productFix != "" {
		sentences = append(sentences, productFix, "In general:")
	}
	sentences = append(sentences, e.formatGeneralFix(f))
	if len(sentences) == 1 && (e.Status < http.StatusBadRequest || !slices.ContainsFunc(detected, isIntermediary)) {
		sentences = append(sentences, e.formatUndetectableSettings(f))
	}
	return joinSentences(sentences...)
}

// FormatServerFix is FormatFix without the settings of intermediaries.
func FormatServerFix(cause streamtiming.Cause, e Evidence) string {
	f := e.selectFault(cause)
	_, productFix := e.formatSettings(f, slices.DeleteFunc(DetectProducts(e.Header), isIntermediary), "In %s, %s.")
	return joinSentences(productFix, e.formatGeneralFix(f))
}

// FormatHopFix returns the fix for a hop that is known to be at fault, and the names of the products that it has a
// setting for. addedHeader has the response headers that the hop added.
func FormatHopFix(cause streamtiming.Cause, e Evidence, addedHeader http.Header) (fix string, productNames []string) {
	f, detected := e.selectFault(cause), DetectProducts(addedHeader)
	if productNames, fix = e.formatSettings(f, detected, "In %s, %s."); fix != "" {
		return joinSentences(e.formatMediaTypeFix(f), fix), productNames
	}
	if f == connectionReset {
		// A write deadline closes the connection at the next write, which matches no timer.
		deadlineFix, _ := FormatHopFix(streamtiming.TotalDeadline, e, addedHeader)
		return joinSentences(hopFixes[f], "If the time repeats in another run, it is a deadline.", deadlineFix), nil
	}
	identity := "The headers do not say which product does it."
	if len(detected) > 0 {
		identity = "The headers name " + detected[0].Name + ", but no setting of it is known to do this."
	} else if len(addedHeader["Via"]) > 0 {
		identity = "The `Via` header names the hop."
	}
	return joinSentences(identity, e.formatMediaTypeFix(f), hopFixes[f], e.formatUndetectableSettings(f)), nil
}

// formatSettings applies format to the name and the setting of each candidate that has a setting for f.
func (e Evidence) formatSettings(f fault, candidates []*Product, format string) (productNames []string, text string) {
	for _, p := range candidates {
		setting := p.settings[f]
		if setting == "" {
			continue
		}
		if f == compression && p.honorsNoTransform && !hasHeaderText(e.Header, "Cache-Control", "no-transform") {
			setting = "send `Cache-Control: no-cache, no-transform`, or " + setting
		}
		productNames, text = append(productNames, p.Name), joinSentences(text, fmt.Sprintf(format, p.Name, setting))
	}
	return productNames, text
}

// formatUndetectableSettings returns the settings of the products that may be on the path although no header says so.
func (e Evidence) formatUndetectableSettings(f fault) string {
	candidates := selectProducts(func(p *Product) bool {
		// The error page of a product with such a signature would have identified it.
		return p.forwardsWithoutSignature && (e.Status < http.StatusBadRequest || p.ownResponseSignatures == nil)
	})
	if _, text := e.formatSettings(f, candidates, "With %s, %s."); text != "" {
		return "Some hops add no header. " + text
	}
	return ""
}

func (e Evidence) formatMediaTypeFix(f fault) string {
	if f != buffering && f != compression || hasHeaderText(e.Header, "Content-Type", "text/event-stream") {
		return ""
	}
	return "Send `Content-Type: text/event-stream`, because hops buffer and compress other types."
}

func (e Evidence) formatGeneralFix(f fault) string {
	switch {
	case f == idleTimeout:
		return e.formatIdleTimeoutFix()
	case f != firstByteDeadline && f != upstreamTimeout:
		return joinSentences(e.formatMediaTypeFix(f), generalFixes[f])
	case e.IsStream:
		return joinSentences(generalFixes[f], "Send the headers and response.created as soon as the task is accepted, and let no hop buffer them.")
	case e.IsTask:
		return joinSentences(generalFixes[f], "Stream the task or run it in the background, or raise the timeout above the duration of the longest task.")
	}
	return joinSentences(generalFixes[f], "Find out why the server took so long to answer this request, or raise the timeout.")
}

// formatIdleTimeoutFix recommends a keep-alive interval of at most half of the timeout that was observed.
func (e Evidence) formatIdleTimeoutFix() string {
	const maxInterval = 15 * time.Second
	interval := min(cmp.Or(e.FinalSilence/2, maxInterval), maxInterval)
	if interval >= time.Second {
		interval = interval.Truncate(time.Second)
	}
	action := "Send a `: keep-alive` comment"
	if e.HasKeepAlives {
		action = "The stream had keep-alives, but none in its last silence. Send them from a timer that a busy task cannot block,"
	}
	return fmt.Sprintf("%s every %s, or raise the idle timeout of the server and of each hop.", action, sanitize.RoundDuration(interval))
}

// generalFixes apply to the server and to every hop.
var generalFixes = map[fault]string{
	buffering:       "Flush after each event in the server, from response.created on, and turn response buffering off on every hop.",
	compression:     "Do not compress text/event-stream, or flush the compressor after each event.",
	totalDeadline:   "Remove the total timeout from this route, in each hop and in the server (in Go, `WriteTimeout` and `http.Client.Timeout`), and use an idle timeout instead; keep-alives do not help.",
	bodySize:        "Raise the request body limit of each hop to that of the server.",
	withheldEvents:  "Send response.created at once, and have the harness print as it goes (an agent CLI may need its flag for partial messages); no proxy setting helps.",
	connectionReset: "Look for a crash, restart or deploy of the server or a hop at that time, and end open streams with response.failed before stopping.",
	upstreamFailure: "Check that the server is running and that the hop can connect to it; the hop's error log has the reason. If only some requests fail, raise the server's keep-alive timeout above the time for which the hop reuses an idle connection.",
	upstreamTimeout: "Look for a timeout of that length in the server, such as the worker `--timeout` of gunicorn, or in a hop near it.",
	rejection:       "Exempt the API from the hop's firewall, bot and rate limit rules, which prompts with code often trigger.",
}

// hopFixes apply to one unidentified hop. They omit the server, which is ruled out.
var hopFixes = map[fault]string{
	buffering:         "Turn response buffering off for text/event-stream in the hop between these two.",
	compression:       "Take text/event-stream out of the types that the hop between these two compresses.",
	idleTimeout:       "Raise the idle or read timeout of the hop between these two above the server's keep-alive interval, which should be 30 s at most.",
	totalDeadline:     "Remove the total timeout from this route in the hop between these two; keep-alives do not help.",
	firstByteDeadline: "Raise the response timeout of the hop between these two, and have the server send its headers at once.",
	connectionReset:   "Look in the log of the hop between these two for why it ended the response.",
	upstreamFailure:   "Look in the log of the hop between these two for why it could not connect to the server.",
}

func joinSentences(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}
