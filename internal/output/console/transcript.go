package console

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/transcript"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// TranscriptWriter prints saved exchanges. Every line from the wire is escaped and indented, so it can neither control
// the terminal nor imitate a heading.
type TranscriptWriter struct {
	out    *bufio.Writer
	layout layout
	// idWidth is the width of the first column of a list, or 0 before the first row.
	idWidth int
}

// NewTranscriptWriter returns a TranscriptWriter to w. The caller must Flush it.
func NewTranscriptWriter(w io.Writer) *TranscriptWriter {
	w, l := detectLayout(w)
	return &TranscriptWriter{out: bufio.NewWriter(w), layout: l}
}

// Flush writes the buffered output.
func (w *TranscriptWriter) Flush() error { return w.out.Flush() }

// writeLine writes prefix as it is, and text escaped. A bufio.Writer returns its first error from every later call.
func (w *TranscriptWriter) writeLine(prefix string, style Style, text string) error {
	_, err := w.out.WriteString(prefix + w.layout.applyStyle(style, text) + "\n")
	return err
}

// WriteRow writes x as one row of a list, after the column titles if it is the first.
func (w *TranscriptWriter) WriteRow(x *transcript.Exchange) error {
	const format = "%-*s  %-24s  %6s  %9s  %9s  %s"
	id := x.ID
	if x.RecordedID != "" {
		id += " " + x.RecordedID
	}
	if w.idWidth == 0 {
		w.idWidth = len(id) + 4 // later rows have larger numbers
		_ = w.writeLine("", Dim, fmt.Sprintf(format, w.idWidth, "EXCHANGE", "START", "STATUS", "DURATION", "BYTES", "REQUEST"))
	}
	status, style, request := "-", Plain, x.Method+" "+x.Target
	if x.Status != 0 {
		status = strconv.Itoa(x.Status)
	}
	if x.Ending != traffic.Complete {
		request += " (" + string(x.Ending) + ")"
	}
	if x.Status >= http.StatusBadRequest || x.Ending != traffic.Complete {
		style = Yellow
	}
	size := strconv.FormatInt(x.Response.WireSize, 10)
	return w.writeLine("", style, fmt.Sprintf(format, w.idWidth, id, formatStartTime(x), status, sanitize.RoundDuration(x.Duration), size, request))
}

func formatStartTime(x *transcript.Exchange) string {
	return x.Start.UTC().Format("2006-01-02T15:04:05.000Z")
}

func formatOffset(d time.Duration) string { return fmt.Sprintf("+%.3fs", d.Seconds()) }

// WriteExchange writes the headers, bodies and events of x.
func (w *TranscriptWriter) WriteExchange(x *transcript.Exchange) error {
	_ = w.writeLine("", Dim, strings.TrimSpace(x.ID+" "+x.RecordedID)+" · "+formatStartTime(x))
	_ = w.writeLine("\n", Bold, x.Method+" "+x.Origin+x.Target)
	w.writeMessage(&x.Request, false, false)
	if x.Status != 0 {
		_ = w.writeLine("\n", Bold, strings.TrimSpace(fmt.Sprintf("%d %s", x.Status, http.StatusText(x.Status)))+" at "+formatOffset(x.HeaderLatency))
		w.writeMessage(&x.Response, x.Response.IsStream(), !x.Untimed)
	}
	ending := string(x.Ending) + " at " + formatOffset(x.Duration)
	if x.Cause != "" {
		ending += ": " + x.Cause
	}
	return w.writeLine("\n", Dim, "ended: "+ending)
}

func (w *TranscriptWriter) writeMessage(m *transcript.Message, isStream, hasTimes bool) {
	for _, h := range m.Headers {
		_ = w.writeLine("  "+w.layout.applyStyle(Cyan, h[0])+": ", Plain, h[1])
	}
	switch {
	case len(m.Body) == 0:
	case isStream:
		w.writeEvents(m, hasTimes)
	case m.IsBinary():
		_ = w.writeLine("\n", Dim, fmt.Sprintf("(%d bytes of binary data)", len(m.Body)))
	default:
		_ = w.out.WriteByte('\n')
		for line := range strings.Lines(string(transcript.IndentJSON(m.Body))) {
			_ = w.writeLine("  ", Plain, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
		}
	}
	if m.Omission != "" {
		_ = w.writeLine("\n", Yellow, "(incomplete: "+m.Omission+")")
	}
}

func (w *TranscriptWriter) writeEvents(m *transcript.Message, hasTimes bool) {
	_ = w.out.WriteByte('\n')
	for event := range m.Events() {
		label := ""
		if event.Number > 0 {
			label = "#" + strconv.Itoa(event.Number)
		}
		if label = fmt.Sprintf("%6s  ", label); hasTimes {
			label += fmt.Sprintf("%9s  ", formatOffset(event.At))
		}
		lines := event.Lines
		if event.Data != nil {
			for line := range strings.SplitSeq(string(event.Data), "\n") {
				lines = append(lines, "data: "+line)
			}
		}
		prefix := w.layout.applyStyle(Dim, label)
		for _, line := range lines {
			_ = w.writeLine(prefix, Plain, line)
			prefix = strings.Repeat(" ", len(label))
		}
	}
}
