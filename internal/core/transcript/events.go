package transcript

import (
	"bytes"
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/wire/sse"
)

// Event is one block of an event stream: an event, a comment, or text that a client does not dispatch.
type Event struct {
	// At is the time of the read that completed the block.
	At time.Duration
	// Number is the 1-based number that findings refer to, or 0 for a block that the rules do not count.
	Number int
	// Lines has the lines that are not part of Data, such as "event: x" and comments.
	Lines []string
	// Data is nil if the block has no data field or is unfinished.
	Data []byte
}

var streamPrefixPattern = regexp.MustCompile(`^\x{FEFF}?\s*(data|event|id|retry|):`)

// IsStream reports whether Body is an event stream, even under another media type.
func (m *Message) IsStream() bool {
	return strings.Contains(strings.ToLower(m.GetContentType()), "text/event-stream") || streamPrefixPattern.Match(m.Body)
}

// eventCollector implements sse.Handler.
type eventCollector struct {
	data       []byte
	eventCount int
}

func (*eventCollector) OnComment() {}

func (c *eventCollector) OnEvent(data []byte) { c.data = append([]byte{}, data...) }

// Events yields the blocks of Body in order.
func (m *Message) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		var collector eventCollector
		parser := sse.NewParser(&collector, len(m.Body)+1, nil)
		defer parser.Close()
		var lines []string
		reads := m.Reads
		for offset := 0; offset < len(m.Body); {
			line, size := cutLine(m.Body[offset:])
			_ = parser.Push(m.Body[offset : offset+size]) // no event exceeds the limit
			for offset += size; len(reads) > 1 && reads[0].End < offset; {
				reads = reads[1:]
			}
			if len(line) > 0 {
				lines = append(lines, string(line))
			}
			// A comment outside an event has its own time, because a keep-alive need not end with a blank line.
			isLoneComment := len(lines) == 1 && lines[0][0] == ':'
			if len(lines) == 0 || len(line) > 0 && !isLoneComment && offset < len(m.Body) {
				continue
			}
			event := collector.takeEvent(lines)
			if lines = nil; len(reads) > 0 {
				event.At = reads[0].At
			}
			if !yield(event) {
				return
			}
		}
	}
}

// takeEvent returns the block that consists of lines, with the data that the parser dispatched for it.
func (c *eventCollector) takeEvent(lines []string) Event {
	event := Event{Data: c.data}
	c.data = nil
	for _, line := range lines {
		if event.Data == nil || !strings.HasPrefix(strings.TrimPrefix(line, "\uFEFF"), "data:") {
			event.Lines = append(event.Lines, line)
		}
	}
	if sse.IsEventData(event.Data) {
		c.eventCount++
		event.Number = c.eventCount
	}
	return event
}

// cutLine returns the first line of text, and its size including the CR, LF or CRLF.
func cutLine(text []byte) (line []byte, size int) {
	switch end := bytes.IndexAny(text, "\r\n"); {
	case end < 0:
		return text, len(text)
	case bytes.HasPrefix(text[end:], []byte("\r\n")):
		return text[:end], end + 2
	default:
		return text[:end], end + 1
	}
}
