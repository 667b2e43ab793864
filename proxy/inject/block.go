package inject

import (
	"bytes"
	"encoding/json/jsontext"
	"net/http"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/proxy"
)

const (
	// maxBlockSize limits the memory for one event. The faults that count or edit events skip a larger one.
	maxBlockSize = 16 << 20
	bom          = "\xef\xbb\xbf"
)

// A blockSplitter divides an event stream into blocks: the lines up to and including a blank line. It removes the BOM
// and converts line endings to LF, so that the faults handle one syntax.
//
// It also emits fragments: the pieces of a block above maxBlockSize, and an unfinished block at the end of the stream.
// A fragment never ends with a blank line; the LF that completes one is a chunk of its own.
type blockSplitter struct {
	proxy.ClientWriter
	pending []byte
	// isInLine is set if the current line is not empty.
	isInLine, isAfterCR, isOversized, isPastBOM bool
}

func (w *blockSplitter) WriteChunk(data []byte) error {
	for _, c := range data {
		isSecondOfCRLF := w.isAfterCR && c == '\n'
		if w.isAfterCR = c == '\r'; isSecondOfCRLF {
			continue
		}
		if w.isAfterCR {
			c = '\n'
		}
		isBlankLine := c == '\n' && !w.isInLine
		if w.isInLine = c != '\n'; isBlankLine && w.isOversized || len(w.pending) >= maxBlockSize {
			if err := w.flushPending(); err != nil {
				return err
			}
			w.isOversized = true
		}
		w.pending = append(w.pending, c)
		if !w.isPastBOM && len(w.pending) == len(bom) {
			if w.isPastBOM = true; string(w.pending) == bom {
				w.pending, w.isInLine = w.pending[:0], false
			}
		}
		if isBlankLine {
			w.isOversized = false
			if err := w.flushPending(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *blockSplitter) flushPending() error {
	if len(w.pending) == 0 {
		return nil
	}
	block := w.pending
	w.pending, w.isPastBOM = block[:0], true
	return w.ClientWriter.WriteChunk(block)
}

func (w *blockSplitter) End(trailer http.Header) error {
	if err := w.flushPending(); err != nil {
		return err
	}
	return w.ClientWriter.End(trailer)
}

func (w *blockSplitter) Abort() {
	_ = w.flushPending() // the response is aborted in any case
	w.ClientWriter.Abort()
}

// An event is a block that has a data field.
type event struct {
	// otherLines has the comments and the other fields, each with its LF.
	otherLines []byte
	data       []byte
}

// parseEvent returns false if block is a fragment or has no data field.
func parseEvent(block []byte) (e event, isEvent bool) {
	if !bytes.HasSuffix(block, []byte("\n\n")) {
		return e, false
	}
	for line := range bytes.Lines(block[:len(block)-1]) {
		name, value, _ := bytes.Cut(line[:len(line)-1], []byte(":"))
		if string(name) != "data" {
			e.otherLines = append(e.otherLines, line...)
			continue
		}
		if isEvent {
			e.data = append(e.data, '\n')
		}
		e.data, isEvent = append(e.data, bytes.TrimPrefix(value, []byte(" "))...), true
	}
	return e, isEvent
}

func (e event) encodeBlock() []byte {
	return slices.Concat(e.otherLines, []byte("data: "), bytes.ReplaceAll(e.data, []byte("\n"), []byte("\ndata: ")), []byte("\n\n"))
}

// lenientJSON accepts what the JSON parsers of clients accept.
var lenientJSON = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func (e event) hasObject() bool {
	return jsontext.Value(e.data).Kind() == '{' && jsontext.Value(e.data).IsValid(lenientJSON...)
}

// findMember returns the range in data of the value of a top-level member. It is empty if there is no such member.
func (e event) findMember(name string) (start, end int) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(e.data), lenientJSON...)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return 0, 0
	}
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		isMatch := err == nil && token.String() == name
		value, err := decoder.ReadValue()
		if err != nil {
			break
		}
		if isMatch {
			end = int(decoder.InputOffset())
			return end - len(value), end
		}
	}
	return 0, 0
}

// isTerminal reports whether e ends its task.
func (e event) isTerminal() bool {
	start, end := e.findMember("type")
	name, _ := jsontext.AppendUnquote(nil, e.data[start:end]) // any other value is not terminal
	return uhp.IsTerminalEventType(string(name))
}

// chunkWriter replaces the WriteChunk method of a writer.
type chunkWriter struct {
	proxy.ClientWriter
	writeChunk func(data []byte) error
}

func (w chunkWriter) WriteChunk(data []byte) error { return w.writeChunk(data) }

// An eventEditor is a fault that replaces each event with the bytes that it returns. It returns nil to keep the event.
type eventEditor func(e event) []byte

func (edit eventEditor) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return chunkWriter{next, func(block []byte) error {
		if e, isEvent := parseEvent(block); isEvent {
			if edited := edit(e); edited != nil {
				x.recordModification()
				block = edited
			}
		}
		return next.WriteChunk(block)
	}}
}
