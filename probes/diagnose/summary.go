package diagnose

import (
	"cmp"
	"fmt"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/advice"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// setSummary sets the verdict, from the first faulty segment if there is one.
func (r *Result) setSummary() {
	var idle, unbuffered, undecided, failed *stream
	for i, p := range r.points {
		for _, s := range p.streams {
			switch {
			case s.errorMessage != "":
				failed = s
				r.addNote("%s (%s): %s.", p.name, s.variant, s.errorMessage)
			case i > 0:
			case s.hasIdlePeriod():
				idle = cmp.Or(idle, s)
			case s.isUnbuffered():
				unbuffered = cmp.Or(unbuffered, s)
			default:
				undecided = cmp.Or(undecided, s)
			}
		}
	}
	for _, p := range r.points {
		r.addStartDelayNote(p, p.streams[0])
	}
	switch {
	case len(r.FaultySegments) > 0:
		r.reportFirstSegment()
	case failed != nil:
		r.Verdict, r.Summary = VerdictFailed, "Not every task produced a stream to evaluate."
	case undecided != nil:
		r.Verdict, r.Summary = VerdictUndecided, fmt.Sprintf("Cannot tell from the %s task at %s: %s.", undecided.variant, r.points[0].name, undecided.undecidedReason)
		r.Fix = undecided.getNextStep()
	case idle != nil:
		r.reportIdleAgent(idle)
	default:
		r.Verdict, r.Summary = VerdictUnbuffered, "No hop holds the stream. "+unbuffered.describeTiming(bufferingSymptom)
		r.addNote("Only the hops from %s inwards were tested. If users still wait, look in front of it, or at how the client reads the stream.", r.points[0].name)
	}
}

// addStartDelayNote reports a long wait for the first event of a stream that was not buffered.
func (r *Result) addStartDelayNote(p *point, s *stream) {
	if delay := s.getStartDelay(); s.isUnbuffered() && delay >= 2*minReportedDelay {
		r.addNote("At %s, %s after %s. That time goes to a gateway, a queue or a cold start, before the agent writes anything.", p.name,
			selectValue(s.headerAt > delay/2, "even the response headers came only", "the stream began only"), sanitize.RoundDuration(delay))
	}
}

func (r *Result) reportIdleAgent(s *stream) {
	const maxWholeMessageBursts = 4
	detail, fix := "", "No proxy setting helps. The time goes to the agent's start, its reasoning or a tool call."
	if len(s.listBursts()) <= maxWholeMessageBursts {
		detail, fix = ", and may send only whole messages", advice.FormatServerFix(streamtiming.WithheldEvents, s.getEvidence())
	}
	r.Verdict, r.Fix = VerdictAgentIdle, fix
	r.Summary = fmt.Sprintf("No hop holds the stream: the agent itself was quiet for %s%s. %s", sanitize.RoundDuration(s.getLongestEventGap()), detail, s.describeTiming(bufferingSymptom))
}

// getNextStep returns the advice for a stream that is undecided.
func (s *stream) getNextStep() string {
	switch {
	case s.receivedNoData():
		return "Run it again with a longer --timeout, and with an address nearer the server."
	case s.hasDelayedStart:
		return "Run it again. If the same address starts late, look for a queue, a rate limit or a slow connect in that hop; if not, the server queued the task."
	case s.truncation != nil:
		return "Look in the server's log for a crash, and run it again."
	}
	return "Run it again with a --prompt that makes the agent write for five seconds or more."
}
