package console

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap/zapcore"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// textFormatter writes human-readable lines. Exchanges are dimmed, so that findings stand out.
type textFormatter struct {
	layout
	// cachedTime is cachedSecond formatted. Formatting a time costs more than the rest of a line.
	cachedSecond      int64
	cachedTime        string
	endsWithBlankLine bool
	// lastPrintedByRule maps a rule ID to its latest finding that was printed in full.
	lastPrintedByRule map[string]*finding.Finding
}

// timestampWidth is the width of the timestamp and the spaces after it.
const timestampWidth = len(time.TimeOnly) + 2

func (t *textFormatter) formatTime(at time.Time) string {
	if second := at.Unix(); second != t.cachedSecond || t.cachedTime == "" {
		t.cachedSecond, t.cachedTime = second, at.Local().Format(time.TimeOnly)+"  "
	}
	return t.cachedTime
}

// appendBlankLine appends a blank line, unless the last line is blank.
func (t *textFormatter) appendBlankLine(b []byte) []byte {
	if t.endsWithBlankLine {
		return b
	}
	t.endsWithBlankLine = true
	return append(b, '\n')
}

func (t *textFormatter) appendExchange(b []byte, x *finding.Exchange, isStream bool) []byte {
	t.endsWithBlankLine = false
	b = append(t.appendSGR(b, Dim), t.formatTime(x.Start.Add(max(x.HeaderLatency, x.Duration)))...)
	if x.Ending == traffic.Unreachable {
		b = t.appendSGR(t.appendReset(b), Yellow)
	}
	if x.Status == 0 {
		b = append(b, "---"...)
	} else {
		b = strconv.AppendInt(b, int64(x.Status), 10)
	}
	b = append(sanitize.AppendEscaped(append(b, ' '), x.Method), ' ')
	b = append(sanitize.AppendEscaped(b, x.Path), "  "...)

	switch x.Ending {
	case "":
		b = append(b, "stream opened"...)
	case traffic.Unreachable:
		b = append(sanitize.AppendEscaped(b, x.Host), " is unreachable"...)
	default:
		b = appendStatistics(b, x, isStream)
	}
	if x.Cause != "" {
		b = sanitize.AppendEscaped(append(b, ": "...), x.Cause)
	}
	for _, injection := range x.Injections {
		b = sanitize.AppendEscaped(append(b, " · injected "...), injection.Specification)
	}
	if x.Probe != "" {
		b = sanitize.AppendEscaped(append(b, " · probe: "...), x.Probe)
	} else if !x.IsUHP {
		b = append(b, " · not UHP"...)
	}
	return append(t.appendReset(b), '\n')
}

func appendStatistics(b []byte, x *finding.Exchange, isStream bool) []byte {
	b = append(appendDuration(b, x.Duration), " · "...)
	if !isStream {
		b = appendSize(b, x.WireSize)
	} else {
		b = append(strconv.AppendInt(b, int64(x.EventCount), 10), " event"...)
		if x.EventCount != 1 {
			b = append(b, 's')
		}
		if x.EventCount > 0 && !x.Untimed {
			b = appendDuration(append(b, ", first at "...), x.FirstEventLatency)
		}
	}
	switch x.Ending {
	case traffic.ClientClosed:
		b = append(b, " · client left"...)
	case traffic.Reset:
		b = append(b, " · reset"...)
	case traffic.Aborted:
		if traffic.FindInjectedFailure(x.Injections) == nil {
			b = append(b, " · not seen to its end"...)
		}
	}
	return b
}

func appendDuration(b []byte, d time.Duration) []byte {
	switch {
	case d < 10*time.Millisecond:
		return appendTenths(b, int64(max(d, 0)), int64(time.Millisecond), "ms")
	case d < time.Second:
		return append(strconv.AppendInt(b, d.Milliseconds(), 10), "ms"...)
	case d < time.Minute:
		return appendTenths(b, int64(d), int64(time.Second), "s")
	}
	return append(b, d.Round(time.Second).String()...)
}

func appendSize(b []byte, n int64) []byte {
	switch {
	case n < 1e3:
		return append(strconv.AppendInt(b, n, 10), " B"...)
	case n < 1e6:
		return appendTenths(b, n, 1e3, " kB")
	}
	return appendTenths(b, n, 1e6, " MB")
}

func appendTenths(b []byte, n, unit int64, suffix string) []byte {
	tenths := (n + unit/20) / (unit / 10)
	return append(append(strconv.AppendInt(b, tenths/10, 10), '.', byte('0'+tenths%10)), suffix...)
}

func (t *textFormatter) appendFinding(b []byte, f *finding.Finding) []byte {
	if isKnown(f) {
		t.endsWithBlankLine = false
		line := fmt.Sprintf("%s %s  %s  %s", knownSymbol, f.Rule, f.Route, report.NewAggregate(f).GetExemptionReason())
		return t.appendIndented(b, t.applyStyle(Dim, t.formatTime(f.Evidence.At)), timestampWidth, Dim, line)
	}
	// One defect often affects several routes, so print identical details only once.
	if e := t.lastPrintedByRule[f.Rule]; e != nil && e.Summary == f.Summary && e.Cause == f.Cause && e.Severity == f.Severity && e.Fix == f.Fix {
		return t.appendShortFinding(b, f, "as above")
	}
	t.lastPrintedByRule[f.Rule] = f
	return append(t.appendFindingBlock(t.appendBlankLine(b), f), '\n')
}

func (t *textFormatter) appendRepeat(b []byte, f *finding.Finding, count int64) []byte {
	return t.appendShortFinding(b, f, fmt.Sprintf("again, %d times so far", count))
}

func (t *textFormatter) appendShortFinding(b []byte, f *finding.Finding, suffix string) []byte {
	t.endsWithBlankLine = false
	symbol, color := getSeverityStyle(f.Severity)
	return fmt.Appendf(b, "%s%s  %s\n", t.applyStyle(Dim, t.formatTime(f.Evidence.At)),
		t.applyStyle(color, symbol+" "+f.Rule), t.applyStyle(Dim, f.Route+"  "+suffix))
}

// stackFrameBreak matches the argument list and line break between a function and its file in runtime/debug.Stack.
var stackFrameBreak = regexp.MustCompile(`(\([^()\n]*\))?\n\t`)

// appendNotice indents every line of message after the first. Log entries start in the first column,
// so a newline in wire text cannot forge one.
func (t *textFormatter) appendNotice(b []byte, at time.Time, level zapcore.Level, message string) []byte {
	t.endsWithBlankLine = false
	color, stack := Plain, ""
	switch level {
	case zapcore.WarnLevel:
		color = Yellow
	case zapcore.ErrorLevel:
		if cause, rest, hasStack := strings.Cut(message, "\ngoroutine "); hasStack {
			message, stack = cause, "goroutine "+rest
		}
		color, message = Red, "error: "+message
	}
	b = t.appendIndented(b, t.applyStyle(Dim, t.formatTime(at)), timestampWidth, color, message)
	// Print one frame per line, without wrapping.
	for frame := range strings.Lines(stackFrameBreak.ReplaceAllString(stack, "  ")) {
		b = fmt.Appendf(b, "%*s%s\n", timestampWidth, "", t.applyStyle(Dim, strings.TrimSuffix(frame, "\n")))
	}
	return b
}
