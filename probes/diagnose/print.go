package diagnose

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/output/console"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// A row has a label, the plot and a status of up to 14 columns, for a total of 80.
const (
	labelWidth = 16
	plotWidth  = 48
)

var bars = []rune("▁▂▃▄▅▆▇█")

const (
	waitSymbol       = '·'
	keepAliveSymbol  = ':'
	truncationSymbol = '✗'
)

// WriteText writes the timelines and the diagnosis to w.
func (r *Result) WriteText(w io.Writer) error {
	out := console.NewTextWriter(w)
	r.drawTimelines(out)
	for _, c := range r.FaultySegments {
		out.WriteParagraph("", console.Red, "✗ "+c.formatSummary())
		out.WriteParagraph("  cause     ", console.Plain, string(c.Cause))
		for i, evidence := range c.Evidence {
			out.WriteParagraph(selectValue(i == 0, "  evidence  ", "            "), console.Plain, evidence)
		}
		out.WriteParagraph("  fix       ", console.Cyan, c.Fix)
	}
	if len(r.FaultySegments) == 0 {
		isHealthy := r.Verdict == VerdictUnbuffered || r.Verdict == VerdictAgentIdle
		out.WriteParagraph("", selectValue(isHealthy, console.Green, console.Yellow), selectValue(isHealthy, "✓ ", "▲ ")+r.Summary)
		if r.Fix != "" {
			out.WriteParagraph("  next      ", console.Cyan, r.Fix)
		}
	}
	for _, note := range r.Notes {
		out.WriteParagraph("  note      ", console.Plain, note)
	}
	return out.Flush()
}

func (r *Result) drawTimelines(out *console.TextWriter) {
	var span time.Duration
	for _, p := range r.points {
		for _, s := range p.streams {
			span = max(span, s.endAt)
		}
	}
	if span == 0 {
		return
	}
	for _, p := range r.points {
		out.WriteText(console.Bold, p.name).EndLine()
		for _, s := range p.streams {
			style, label := s.getStatusLabel()
			out.WriteText(console.Plain, fmt.Sprintf("  %-*s", labelWidth-2, s.variant))
			for _, cell := range s.plotEvents(span) {
				out.WriteText(selectValue(cell == waitSymbol, console.Dim, style), string(cell))
			}
			out.WriteText(style, "  "+label).EndLine()
		}
	}
	margin := strings.Repeat(" ", labelWidth)
	line, labels := formatAxis(span)
	out.WriteText(console.Dim, margin+line).EndLine()
	out.WriteText(console.Dim, margin+labels).EndLine()
	out.WriteText(console.Dim, fmt.Sprintf("%s%c few events  %c all of them  %c waiting  %c keep-alive",
		margin, bars[0], bars[len(bars)-1], waitSymbol, keepAliveSymbol)).EndLine()
	out.EndLine()
}

func getColumnIndex(at, span time.Duration) int {
	return min(max(int(float64(at)/float64(span)*plotWidth), 0), plotWidth-1)
}

// plotEvents returns one cell per column, whose bar height shows the fraction of the events in that interval.
func (s *stream) plotEvents(span time.Duration) []rune {
	cells := slices.Repeat([]rune{' '}, plotWidth)
	last := getColumnIndex(s.endAt, span)
	for i := range last + 1 {
		cells[i] = waitSymbol
	}
	for _, at := range s.keepAlives {
		cells[getColumnIndex(at, span)] = keepAliveSymbol
	}
	var events [plotWidth]float64
	for _, e := range s.events {
		events[getColumnIndex(e.at, span)]++
	}
	for i, n := range events {
		if n > 0 {
			// The square root makes a block with a tenth of the events clearly taller than a steady stream.
			height := int(math.Sqrt(n/float64(len(s.events))) * float64(len(bars)+1))
			cells[i] = bars[min(max(height, 1), len(bars))-1]
		}
	}
	if s.truncation != nil {
		cells[last] = truncationSymbol
	}
	return cells
}

func (s *stream) getStatusLabel() (console.Style, string) {
	switch {
	case s.errorMessage != "":
		return console.Yellow, "failed"
	case s.truncation != nil:
		return console.Red, "cut at " + sanitize.RoundDuration(s.endAt).String()
	case s.buffering != nil && s.getEventSpan() <= streamtiming.EventBatchWindow:
		return console.Red, "held to end"
	case s.buffering != nil:
		return console.Red, selectValue(s.getBufferingCause(false) == streamtiming.FixedBlocks, "held in blocks", "held")
	case s.hasIdlePeriod():
		return console.Green, "quiet"
	case s.isUnbuffered():
		return console.Green, "flows"
	}
	return console.Yellow, "cannot tell"
}

// formatAxis returns the time axis, with ticks at round times, and the line of tick labels.
func formatAxis(span time.Duration) (line, labels string) {
	const maxTickCount = 6
	step := time.Millisecond
	for i := 0; span/step >= maxTickCount; i++ {
		step = step * []time.Duration{4, 5, 4}[i%3] / 2 // 1, 2, 5, 10, …
	}
	cells := slices.Repeat([]rune{'─'}, plotWidth)
	for at := time.Duration(0); at <= span; at += step {
		cells[getColumnIndex(at, span)] = '┬'
		labels = fmt.Sprintf("%-*s%gs", getColumnIndex(at, span), labels, at.Seconds())
	}
	return string(cells), labels
}

// formatCount is english.Plural without thousands separators, like the other numbers in a diagnosis.
func formatCount(n int, noun string) string {
	return fmt.Sprint(n, " ", english.PluralWord(n, noun, ""))
}
