// Package console logs a run to stderr, as text or JSON lines, without blocking traffic.
package console

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"go.uber.org/zap/zapcore"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/queue"
)

// batchInterval is imperceptible, and long enough to combine most writes of a busy proxy.
const batchInterval = 25 * time.Millisecond

// An entryKind selects an entry's quota. All kinds share one queue to preserve their order, and each has a quota
// so that one kind cannot fill the queue.
type entryKind int

const (
	kindExchange entryKind = iota
	kindFinding
	kindRepeat
	kindNotice
	kindSummary
	kindCount
)

var queueQuotas = [kindCount]struct {
	capacity   int64
	lossReason string
}{
	kindExchange: {8192, "log-exchange-dropped"},
	kindFinding:  {4096, "log-finding-dropped"},
	kindRepeat:   {8192, "log-repeat-dropped"},
	kindNotice:   {1024, "log-notice-dropped"},
	kindSummary:  {8, "log-summary-dropped"},
}

// An entry holds either an exchange, which avoids the allocation of a closure on the hot path, or an appendTo function for
// the less frequent kinds.
type entry struct {
	kind     entryKind
	exchange *finding.Exchange
	isStream bool
	appendTo func(formatter, []byte) []byte
}

// A formatter appends entries to a batch. Only the queue's goroutine uses it.
type formatter interface {
	appendExchange(b []byte, x *finding.Exchange, isStream bool) []byte
	appendFinding(b []byte, f *finding.Finding) []byte
	appendRepeat(b []byte, f *finding.Finding, count int64) []byte
	appendNotice(b []byte, at time.Time, level zapcore.Level, text string) []byte
	appendSummary(b []byte, r *report.Report) []byte
}

// Options configure a Console.
type Options struct {
	// JSON writes every line as a JSON object, and logs every repeat of a finding.
	JSON bool
	// Quiet omits the line per exchange, unless the upstream was unreachable.
	Quiet  bool
	Losses *loss.Counter
}

// Console is a finding.Sink that writes a log. Only Close blocks.
type Console struct {
	finding.NopSink
	options       Options
	out           io.Writer
	formatter     formatter
	queue         *queue.Queue[entry]
	pendingCounts [kindCount]atomic.Int64
	repeats       *repeatCounter
	batch         []byte
}

// New starts a console that writes to w.
func New(w io.Writer, o Options) *Console {
	c := &Console{options: o, out: w, formatter: newJSONFormatter(), repeats: newRepeatCounter()}
	if !o.JSON {
		var outputLayout layout
		c.out, outputLayout = detectLayout(w)
		c.formatter = &textFormatter{layout: outputLayout, lastPrintedByRule: map[string]*finding.Finding{}}
	}
	capacity := 0
	for _, quota := range queueQuotas {
		capacity += int(quota.capacity)
	}
	c.queue = queue.New(capacity, batchInterval, c.writeBatch)
	return c
}

// OnStreamOpen implements finding.Sink.
func (c *Console) OnStreamOpen(x *finding.Exchange) { c.OnExchangeEnd(x) }

// OnExchangeEnd implements finding.Sink.
func (c *Console) OnExchangeEnd(x *finding.Exchange) {
	if c.options.Quiet && x.Ending != traffic.Unreachable {
		return
	}
	e := entry{kind: kindExchange, exchange: x, isStream: x.Timeline != nil}
	if e.isStream {
		// A blocked stderr must not retain thousands of timelines in the queue.
		e.exchange = new(*x)
		e.exchange.Timeline = nil
	}
	c.enqueueEntry(&e)
}

// OnFinding implements finding.Sink.
func (c *Console) OnFinding(f *finding.Finding) {
	appendDetails := func(out formatter, b []byte) []byte { return out.appendFinding(b, f) }
	switch count, isReminderDue := c.repeats.add(f); {
	case count == 1:
		if !c.enqueueEntry(&entry{kind: kindFinding, appendTo: appendDetails}) {
			c.repeats.remove(f)
		}
	case isReminderDue || c.options.JSON:
		c.enqueueEntry(&entry{kind: kindRepeat, appendTo: func(out formatter, b []byte) []byte { return out.appendRepeat(b, f, count) }})
	}
}

// Infof logs a notice from another component.
func (c *Console) Infof(format string, args ...any) { c.logNotice(zapcore.InfoLevel, format, args...) }

// Warnf logs a failure that does not stop the run.
func (c *Console) Warnf(format string, args ...any) { c.logNotice(zapcore.WarnLevel, format, args...) }

// Errorf logs a fatal error or a recovered panic.
func (c *Console) Errorf(format string, args ...any) {
	c.logNotice(zapcore.ErrorLevel, format, args...)
}

func (c *Console) logNotice(level zapcore.Level, template string, args ...any) {
	at, message := time.Now(), fmt.Sprintf(template, args...)
	c.enqueueEntry(&entry{kind: kindNotice, appendTo: func(out formatter, b []byte) []byte { return out.appendNotice(b, at, level, message) }})
}

// LogSummary logs the result of the run, after all earlier entries.
func (c *Console) LogSummary(r *report.Report) {
	c.enqueueEntry(&entry{kind: kindSummary, appendTo: func(out formatter, b []byte) []byte { return out.appendSummary(b, r) }})
}

// Close flushes the queue. It returns early if ctx is done, because stderr may be blocked.
func (c *Console) Close(ctx context.Context) error { return c.queue.Close(ctx) }

func (c *Console) enqueueEntry(e *entry) bool {
	if c.pendingCounts[e.kind].Add(1) <= queueQuotas[e.kind].capacity && c.queue.Push(*e) {
		return true
	}
	c.pendingCounts[e.kind].Add(-1)
	c.options.Losses.Add(queueQuotas[e.kind].lossReason, 1)
	return false
}

func (c *Console) writeBatch(entries []entry) {
	var dequeuedCounts [kindCount]int64
	c.batch = c.batch[:0]
	for i := range entries {
		e := &entries[i]
		dequeuedCounts[e.kind]++
		if e.appendTo != nil {
			c.batch = e.appendTo(c.formatter, c.batch)
		} else {
			c.batch = c.formatter.appendExchange(c.batch, e.exchange, e.isStream)
		}
	}
	for kind, count := range dequeuedCounts {
		c.pendingCounts[kind].Add(-count)
	}
	if _, err := c.out.Write(c.batch); err != nil {
		c.options.Losses.Add("log-write-failed", len(entries))
	}
}
