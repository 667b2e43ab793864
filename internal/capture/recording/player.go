package recording

import (
	"cmp"
	"container/heap"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// Epoch is the start time of a scenario that contains no absolute time.
var Epoch = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

// PlaybackSummary summarizes the exchanges that a Player has replayed.
type PlaybackSummary struct {
	Exchanges int
	// Unfinished counts the exchanges whose last line is missing. They end as traffic.Aborted.
	Unfinished int
	// Orphaned counts the exchanges that were skipped because their first line is missing.
	Orphaned int
	// Last is the latest timestamp.
	Last time.Time
}

// Player replays exchanges to an Observer without real-time delays. It merges overlapping exchanges by timestamp,
// so an effect never precedes its cause, and retains only the lines with pending steps.
type Player struct {
	observer traffic.Observer
	epoch    time.Time
	pending  exchangeHeap
	// open holds the exchanges that expect another line. The value is nil for an orphaned exchange.
	open    map[string]*exchangeState
	summary PlaybackSummary
}

// NewPlayer returns a Player that calls observer from the caller's goroutine.
func NewPlayer(observer traffic.Observer) *Player {
	return &Player{observer: observer, open: map[string]*exchangeState{}}
}

// Add queues the line x and replays all steps up to its first timestamp. If x starts an exchange, name becomes its
// Request.ID.
func (p *Player) Add(name string, x *Exchange) {
	e, known := p.open[x.ID]
	if !x.Continues {
		e = &exchangeState{request: x.newRequest(name, p.getStartTime(x)), index: p.summary.Exchanges}
		p.summary.Exchanges++
		if earlier := p.open[x.ID]; earlier != nil {
			p.abortExchange(earlier)
		}
	} else if !known {
		p.summary.Orphaned++
	}
	if x.Response.End == "" {
		p.open[x.ID] = e
	} else {
		delete(p.open, x.ID)
	}
	if e == nil {
		return
	}
	if steps := e.buildSteps(x); len(steps) > 0 {
		p.enqueueSteps(e, steps)
		p.playUntil(e.toTimestamp(steps[0].at))
	}
}

// Finish replays the pending steps, and aborts the exchanges that are still open.
func (p *Player) Finish() PlaybackSummary {
	open := slices.DeleteFunc(slices.Collect(maps.Values(p.open)), func(e *exchangeState) bool { return e == nil })
	slices.SortFunc(open, func(a, b *exchangeState) int { return cmp.Compare(a.index, b.index) })
	clear(p.open)
	for len(p.pending) > 0 {
		p.playNextStep()
	}
	for _, e := range open {
		p.abortExchange(e)
		p.playNextStep()
	}
	return p.summary
}

func (p *Player) abortExchange(e *exchangeState) {
	p.summary.Unfinished++
	p.enqueueSteps(e, []step{{kind: stepEnd, at: e.latest, response: &Response{End: traffic.Aborted}}})
}

// getStartTime returns the absolute start time of x. A file without absolute times derives them from its first
// Date header.
func (p *Player) getStartTime(x *Exchange) time.Time {
	if !x.Time.IsZero() {
		return x.Time
	}
	if p.epoch.IsZero() {
		p.epoch = Epoch
		if date, err := http.ParseTime(x.Response.Headers.Get("Date")); err == nil {
			p.epoch = date.Add(-(x.Start + x.Response.HeadersAt).ToDuration())
		}
	}
	return p.epoch.Add(x.Start.ToDuration())
}

func (p *Player) enqueueSteps(e *exchangeState, steps []step) {
	if len(e.steps) > 0 {
		e.steps = append(e.steps, steps...)
		return
	}
	e.steps, e.nextTime = steps, e.toTimestamp(steps[0].at)
	heap.Push(&p.pending, e)
}

func (p *Player) playUntil(t time.Time) {
	for len(p.pending) > 0 && !p.pending[0].nextTime.After(t) {
		p.playNextStep()
	}
}

func (p *Player) playNextStep() {
	e := p.pending[0]
	if e.nextTime.After(p.summary.Last) {
		p.summary.Last = e.nextTime
	}
	e.playStep(p.observer, &e.steps[0])
	if e.steps = e.steps[1:]; len(e.steps) == 0 {
		e.steps = nil
		heap.Pop(&p.pending)
		return
	}
	e.nextTime = e.toTimestamp(e.steps[0].at)
	heap.Fix(&p.pending, 0)
}

// exchangeHeap is a min-heap of exchanges, ordered by next timestamp and then by index.
type exchangeHeap []*exchangeState

func (s exchangeHeap) Len() int { return len(s) }

func (s exchangeHeap) Swap(i, j int) { s[i], s[j] = s[j], s[i] }

func (s *exchangeHeap) Push(e any) { *s = append(*s, e.(*exchangeState)) }

func (s exchangeHeap) Less(i, j int) bool {
	return cmp.Or(s[i].nextTime.Compare(s[j].nextTime), cmp.Compare(s[i].index, s[j].index)) < 0
}

func (s *exchangeHeap) Pop() any {
	last := len(*s) - 1
	e := (*s)[last]
	*s = slices.Delete(*s, last, last+1)
	return e
}
