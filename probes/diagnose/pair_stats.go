package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// pairStats aggregates, in constant space, the streams that two recordings share.
type pairStats struct {
	pairCount int
	// totalLag is the sum of each pair's meanLag.
	totalLag time.Duration
	// buffered and truncated are anomalies between the two points. The other two are already present at the inner
	// point.
	buffered, truncated, bufferedUpstream, truncatedUpstream anomalyStats
	// longest has the longest event span, and minLatency and maxLatency the extreme latencies.
	longest, minLatency, maxLatency *streamPair
}

// anomalyStats counts the streams with one anomaly, and retains the best example.
type anomalyStats struct {
	count                int
	example              *streamPair
	affected, unaffected []variant
}

func (c *anomalyStats) addPair(p *streamPair, isAffected, isUnaffected bool) {
	addVariant := func(variants *[]variant) {
		if !slices.Contains(*variants, p.outer.variant) {
			*variants = append(*variants, p.outer.variant)
		}
	}
	if !isAffected {
		if isUnaffected {
			addVariant(&c.unaffected)
		}
		return
	}
	c.count++
	addVariant(&c.affected)
	// An uncompressed example is preferred, because it rules out compression as the cause.
	if e := c.example; e == nil || e.outer.isCompressed() && !p.outer.isCompressed() || e.outer.isCompressed() == p.outer.isCompressed() && p.longestWait > e.longestWait {
		c.example = p
	}
}

func (t *pairStats) addPair(p *streamPair) {
	if !p.isPlausible() {
		return
	}
	t.pairCount++
	t.totalLag += p.meanLag
	t.buffered.addPair(p, p.isBuffered(), p.inner.getEventSpan() >= minReportedDelay)
	t.truncated.addPair(p, p.isTruncated(), false)
	t.bufferedUpstream.addPair(p, p.inner.buffering != nil, p.inner.isUnbuffered())
	t.truncatedUpstream.addPair(p, p.inner.truncation != nil, false)
	if t.pairCount == 1 {
		t.longest, t.minLatency, t.maxLatency = p, p, p
	}
	if p.inner.getEventSpan() > t.longest.inner.getEventSpan() {
		t.longest = p
	}
	if p.latency < t.minLatency.latency {
		t.minLatency = p
	}
	if p.latency > t.maxLatency.latency {
		t.maxLatency = p
	}
}

// isMorePlausibleThan reports whether the timestamps support the file order of t rather than that of other.
func (t *pairStats) isMorePlausibleThan(other *pairStats) bool {
	if t.pairCount != other.pairCount {
		return t.pairCount > other.pairCount
	}
	// Only the outer point can lack a terminal event that the other point has.
	if (t.truncated.count > 0) != (other.truncated.count > 0) {
		return t.truncated.count > 0
	}
	return t.totalLag > time.Duration(t.pairCount)*timingTolerance
}

func (t *pairStats) writeResult(r *Result, outerName, innerName string) {
	if t.pairCount == 0 {
		r.Verdict, r.Summary = VerdictFailed, "The two files share no stream: no response id has events in both."
		r.Fix = "Record at both points at once, and send a streamed task through the outer one."
		return
	}
	newPoints := func(p *streamPair) (outer, inner *point) {
		return &point{name: outerName, streams: []*stream{p.outer}}, &point{name: innerName, streams: []*stream{p.inner}}
	}
	addSegment := func(c *anomalyStats, segment FaultySegment, evidence ...string) {
		segment.Condition = describeCondition(c.affected, c.unaffected)
		segment.Evidence = slices.Concat(segment.Evidence, evidence, []string{fmt.Sprintf("Seen in %d of %s.", c.count, formatCount(t.pairCount, "shared stream"))})
		r.FaultySegments = append(r.FaultySegments, segment)
	}
	if p := t.truncatedUpstream.example; p != nil {
		_, inner := newPoints(p)
		addSegment(&t.truncatedUpstream, newFaultySegment(truncationSymptom, inner, p.inner, nil, nil))
	}
	if p := t.bufferedUpstream.example; p != nil {
		_, inner := newPoints(p)
		addSegment(&t.bufferedUpstream, newFaultySegment(bufferingSymptom, inner, p.inner, nil, nil))
	}
	upstreamCount := len(r.FaultySegments)
	if p := t.truncated.example; p != nil {
		p.outer.reclassifyTruncation(p.inner)
		outer, inner := newPoints(p)
		addSegment(&t.truncated, newFaultySegment(truncationSymptom, outer, p.outer, inner, p.inner),
			"At "+innerName+": "+selectValue(p.inner.hasTerminalEvent, "The stream reached its terminal event.", "The outer hop disconnected from a stream that was still open."))
	}
	if p := t.buffered.example; p != nil {
		p.outer.buffering = cmp.Or(p.outer.buffering, &anomaly{p.outer.getBufferingCause(p.outer.isCompressed()), p.outer.describeTiming(bufferingSymptom)})
		outer, inner := newPoints(p)
		addSegment(&t.buffered, newFaultySegment(bufferingSymptom, outer, p.outer, inner, p.inner), "At "+innerName+": "+p.inner.describeTiming(bufferingSymptom), p.describeWaits())
	}

	example := cmp.Or(t.buffered.example, t.truncated.example, t.bufferedUpstream.example, t.truncatedUpstream.example, selectValue(t.maxLatency.latency >= 4*minReportedDelay, t.maxLatency, t.longest))
	// A rare upstream anomaly must not be listed before a hop that affects far more streams.
	if 2*max(t.bufferedUpstream.count, t.truncatedUpstream.count) < max(t.buffered.count, t.truncated.count) {
		r.FaultySegments = slices.Concat(r.FaultySegments[upstreamCount:], r.FaultySegments[:upstreamCount])
	}
	outer, inner := newPoints(example)
	r.points = []*point{outer, inner}
	t.setSummary(r, example)
	r.addNote("The timelines are of %.80q.", example.outer.responseID)
	if offset := t.minLatency.getClockOffset(); offset.Abs() >= streamtiming.MinBurstGap {
		r.addNote("According to the events, the clock of %s is %s %s that of %s. The comparison corrects for this.",
			outerName, sanitize.RoundDuration(offset.Abs()), selectValue(offset < 0, "behind", "ahead of"), innerName)
	}
}

func (t *pairStats) setSummary(r *Result, example *streamPair) {
	const recordLongerTaskFix = "Record a task that makes the agent write for five seconds or more."
	switch {
	case len(r.FaultySegments) > 0:
		r.reportFirstSegment()
	case example.latency >= 4*minReportedDelay:
		r.Verdict, r.Summary = VerdictUndecided, fmt.Sprintf(
			"Cannot tell: %s are lost between the two points, but evenly, so the request may have waited and not the stream.", sanitize.RoundDuration(example.latency))
		r.Fix = "Look for a queue, a rate limit or a slow connect in the hop between them, and record a task that streams for longer."
	case example.inner.undecidedReason != "" && example.inner.getStartDelay() >= minReportedDelay:
		r.Verdict, r.Summary, r.Fix = VerdictUndecided, "Cannot tell: "+example.inner.undecidedReason+".", recordLongerTaskFix
	case example.inner.getEventSpan() < minReportedDelay:
		r.Verdict, r.Summary = VerdictUndecided, "Cannot tell: every stream in both files was over too soon."
		r.Fix = recordLongerTaskFix
	case example.inner.hasIdlePeriod():
		r.reportIdleAgent(example.inner)
	default:
		r.Verdict, r.Summary = VerdictUnbuffered, fmt.Sprintf("No hop holds the stream between the two points, in %s.", formatCount(t.pairCount, "shared stream"))
	}
}
