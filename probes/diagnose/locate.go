package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// symptom is buffering or truncation.
type symptom struct {
	verdict    Verdict
	getAnomaly func(*stream) *anomaly
	// isRuledOut reports whether other is known not to have the anomaly of affected.
	isRuledOut func(other, affected *stream) bool
}

var (
	bufferingSymptom  = symptom{VerdictBuffered, func(s *stream) *anomaly { return s.buffering }, func(other, _ *stream) bool { return other.isUnbuffered() }}
	truncationSymptom = symptom{VerdictTruncated, func(s *stream) *anomaly { return s.truncation }, (*stream).rulesOutTruncation}
)

func (kind symptom) listAffected(p *point) []*stream {
	return slices.DeleteFunc(slices.Clone(p.streams), func(s *stream) bool { return kind.getAnomaly(s) == nil })
}

// analyzePoints classifies the streams of points, which are ordered from the outermost to the innermost.
func analyzePoints(points []*point) *Result {
	r := &Result{points: points}
	for i, p := range slices.Backward(points) {
		for _, s := range p.streams {
			s.classifyTiming()
		}
		for _, s := range p.streams {
			if baseline := findBaseline(s, p, points[i+1:]); baseline != nil {
				s.compareWithBaseline(baseline)
				s.reclassifyTruncation(baseline)
			}
		}
		p.inferIdleTimeout()
		r.locateFault(truncationSymptom, i)
		r.locateFault(bufferingSymptom, i)
	}
	r.sortSegmentsByImpact()
	r.setSummary()
	return r
}

// findBaseline returns an unbuffered stream that differs from s only in its point or else only in its variant, or
// nil.
func findBaseline(s *stream, current *point, innerPoints []*point) *stream {
	for _, p := range innerPoints {
		if other := p.findClosestStream(s.variant); other != nil && other.isUnbuffered() {
			return other
		}
	}
	if plain := current.findClosestStream(variant{}); plain != nil && plain != s && plain.isUnbuffered() && (s.isCompressed() || s.isHTTP2) {
		return plain
	}
	return nil
}

// locateFault searches inwards from r.points[i] for the first point without the symptom.
func (r *Result) locateFault(kind symptom, i int) {
	outer := r.points[i]
	affectedStreams := kind.listAffected(outer)
	if len(affectedStreams) == 0 {
		return
	}
	// The first stream has the simplest variant, and the fix for its cause also helps the others.
	affected := affectedStreams[0]
	if kind.verdict == VerdictTruncated && mayBeCrash(affected.truncation.cause) && len(affectedStreams) < len(outer.streams) {
		const reason = "it was truncated at a time that matches no timeout, and other tasks were not"
		for _, s := range affectedStreams {
			s.undecidedReason = reason
		}
		r.addNote("A task at %s may have crashed: %s.", outer.name, reason)
		return
	}
	for _, inner := range r.points[i+1:] {
		other := inner.findClosestStream(affected.variant)
		isRuledOut := kind.isRuledOut(other, affected)
		switch isInnerAffected := len(kind.listAffected(inner)) > 0; {
		case isRuledOut && (!isInnerAffected || kind.verdict == VerdictTruncated || forwardsRequestUnchanged(outer, inner)), isInnerAffected && kind.verdict == VerdictBuffered && isBufferedLonger(affected, inner):
			r.attributeFault(kind, outer, affectedStreams, inner, other)
			return
		case isInnerAffected:
			r.addNote("%s shows it too, so the hops between it and %s cannot be ruled out until that is fixed. Run diagnose again then.", outer.name, inner.name)
			return
		}
		r.addNote("%s could not be ruled out: %s.", inner.name, other.describeInconclusive(kind))
	}
	r.attributeFault(kind, outer, affectedStreams, nil, nil)
}

// isBufferedLonger reports whether affected was delayed for longer than every stream at inner.
func isBufferedLonger(affected *stream, inner *point) bool {
	return !slices.ContainsFunc(inner.streams, func(s *stream) bool { return !affected.hasDelayedFirstBurst(s) })
}

func (s *stream) describeInconclusive(kind symptom) string {
	switch {
	case s.errorMessage != "":
		return s.errorMessage
	case kind.verdict == VerdictTruncated:
		return "its task was not as long, or as quiet, as the one that was cut"
	}
	return s.undecidedReason
}

func (r *Result) attributeFault(kind symptom, outer *point, affectedStreams []*stream, inner *point, baseline *stream) {
	affected := affectedStreams[0]
	var affectedVariants, unaffectedVariants []variant
	for _, s := range outer.streams {
		if kind.getAnomaly(s) != nil {
			affectedVariants = append(affectedVariants, s.variant)
		} else if kind.isRuledOut(s, affected) {
			unaffectedVariants = append(unaffectedVariants, s.variant)
		}
	}
	c := newFaultySegment(kind, outer, affected, inner, baseline)
	c.Condition = describeCondition(affectedVariants, unaffectedVariants)
	if c.Condition == "" && len(unaffectedVariants) > 0 {
		c.Condition = fmt.Sprintf("in %d of %d tasks", len(affectedVariants), len(outer.streams))
	}
	if inner != nil {
		c.Evidence = append(c.Evidence, "At "+inner.name+": "+baseline.describeTiming(kind))
	}
	r.FaultySegments = append(r.FaultySegments, c)
}

// describeTiming returns the measurements of s that are relevant to kind, as a sentence.
func (s *stream) describeTiming(kind symptom) string {
	if kind.verdict == VerdictTruncated {
		return fmt.Sprintf("The stream ran for %s, through a silence of %s.", sanitize.RoundDuration(s.endAt), sanitize.RoundDuration(s.getLongestSilence()))
	}
	if len(s.events) == 0 {
		return "Keep-alives came on time."
	}
	return fmt.Sprintf("The first event came after %s, and %d more over %s.",
		max(sanitize.RoundDuration(s.events[0].at), time.Millisecond), len(s.events)-1, sanitize.RoundDuration(s.getEventSpan()))
}

// describeCondition returns the property that separates the affected variants from the unaffected ones, or "".
func describeCondition(affected, unaffected []variant) string {
	first := affected[0]
	hasSameProtocol := func(v variant) bool { return v.isHTTP2 == first.isHTTP2 }
	hasSameCompression := func(v variant) bool { return v.acceptsCompression == first.acceptsCompression }
	isSameVariant := func(v variant) bool { return v == first }
	separatesVariants := func(matches func(variant) bool) bool {
		return len(unaffected) > 0 && !slices.ContainsFunc(unaffected, matches) && !slices.ContainsFunc(affected, func(v variant) bool { return !matches(v) })
	}
	protocol := selectValue(first.isHTTP2, "over HTTP/2", "over HTTP/1.1")
	compression := selectValue(first.acceptsCompression, "when compression is requested", "when compression is not requested")
	switch {
	case separatesVariants(hasSameCompression):
		return "only " + compression
	case separatesVariants(hasSameProtocol):
		return "only " + protocol
	case separatesVariants(isSameVariant):
		return "only " + protocol + " " + compression
	}
	return ""
}

// sortSegmentsByImpact moves to the end the segments whose symptom is absent at the next outer address.
func (r *Result) sortSegmentsByImpact() {
	var propagated, masked []FaultySegment
	for _, c := range r.FaultySegments {
		i := slices.IndexFunc(r.points, func(p *point) bool { return p.name == c.Between.Outer })
		if i == 0 || c.Verdict == VerdictTruncated || slices.ContainsFunc(r.points[i-1].streams, func(s *stream) bool { return !s.isUnbuffered() }) {
			propagated = append(propagated, c)
			continue
		}
		masked = append(masked, c)
		r.addNote("Streams flow at %s, which is further out than %s. Either the addresses are not in order, outermost first, or clients that use the outer address are not affected.",
			r.points[i-1].name, c.Between.Outer)
	}
	r.FaultySegments = slices.Concat(propagated, masked)
}
