package diagnose

import (
	"net/http"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/wire/advice"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// newFaultySegment attributes the anomaly of affected to the segment from outer to inner, where baseline was
// observed. If inner is nil, the segment extends to the server.
func newFaultySegment(kind symptom, outer *point, affected *stream, inner *point, baseline *stream) FaultySegment {
	f := kind.getAnomaly(affected)
	c := FaultySegment{Verdict: kind.verdict, Between: Segment{Outer: outer.name}, Cause: f.cause, Evidence: []string{"At " + outer.name + ": " + f.evidence}}
	if inner == nil {
		c.Fix = formatUpstreamFix(c.Cause, affected.getEvidence())
		return c
	}
	if c.Cause == streamtiming.Compression && baseline.isCompressed() {
		// The compressor is upstream of inner, and it flushes.
		c.Cause = affected.getBufferingCause(false)
	}
	c.Between.Inner = inner.name
	c.Fix, c.Products = advice.FormatHopFix(getAdviceCause(c.Cause), affected.getEvidence(), selectAddedHeaders(outer.selectHeader(affected), baseline.header))
	return c
}

func (s *stream) getEvidence() advice.Evidence {
	return advice.Evidence{
		Status: s.status, Header: s.header, IsTask: true, IsStream: true,
		HeaderDelay: s.headerAt, FinalSilence: s.silenceAtTruncation, HasKeepAlives: len(s.keepAlives) > 0,
	}
}

func getAdviceCause(cause streamtiming.Cause) streamtiming.Cause {
	return selectValue(cause == endedEarly, streamtiming.Reset, cause)
}

// formatUpstreamFix returns the fix for a segment that includes the server. For buffering, it names an intermediary
// only if that is the likelier source.
func formatUpstreamFix(cause streamtiming.Cause, e advice.Evidence) string {
	cause = getAdviceCause(cause)
	isTimeout := cause == streamtiming.IdleTimeout || cause == streamtiming.TotalDeadline || cause == streamtiming.FirstByteDeadline
	if isTimeout || advice.IsIntermediaryLikely(cause, e.Header) || advice.IsIntermediaryLikely(streamtiming.FixedBlocks, e.Header) {
		return advice.FormatFix(cause, e)
	}
	return advice.FormatServerFix(cause, e)
}

// selectHeader returns the response headers of the HTTP/1.1 equivalent of s if there is one, because HTTP/2 has no
// Connection header.
func (p *point) selectHeader(s *stream) http.Header {
	if other := p.findClosestStream(variant{acceptsCompression: s.acceptsCompression}); s.isHTTP2 && other != nil && other.header != nil {
		return other.header
	}
	return s.header
}

// selectAddedHeaders returns the response headers that the hops between outer and inner added.
func selectAddedHeaders(outer, inner http.Header) http.Header {
	added := http.Header{}
	for name, values := range outer {
		switch {
		case name == "Server" || name == "Via":
			newValues := splitHeaderList(values)
			for _, old := range splitHeaderList(inner[name]) {
				if i := slices.Index(newValues, old); i >= 0 {
					newValues = slices.Delete(newValues, i, i+1)
				}
			}
			added[name] = newValues
		case inner[name] == nil:
			added[name] = values
		}
	}
	// The Server header is the same whether a second nginx rewrote it or another hop forwarded it. Connection is
	// always set by the nearest hop: nginx sends keep-alive, Node adds Keep-Alive, and HAProxy and Caddy send
	// neither.
	if strings.EqualFold(outer.Get("Connection"), "keep-alive") && outer["Keep-Alive"] == nil &&
		slices.ContainsFunc(advice.DetectProducts(http.Header{"Server": outer["Server"]}), advice.IsNginx) {
		added["Server"] = outer["Server"]
	}
	return added
}

func splitHeaderList(values []string) []string {
	var items []string
	for item := range strings.SplitSeq(strings.Join(values, ","), ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

// forwardsRequestUnchanged reports whether the hop between outer and inner is known to preserve the variant. Other
// hops may request compression or HTTP/2 themselves, and so trigger a fault that a plain request does not.
func forwardsRequestUnchanged(outer, inner *point) bool {
	between := advice.DetectProducts(selectAddedHeaders(outer.streams[0].header, inner.streams[0].header))
	return len(between) == 1 && advice.IsNginx(between[0])
}
