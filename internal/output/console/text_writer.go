package console

import "io"

// TextWriter is a buffered writer of styled text, for a command's own output. It escapes control characters.
type TextWriter struct {
	w      io.Writer
	layout layout
	buffer []byte
}

// NewTextWriter returns a TextWriter that writes to w at each Flush.
func NewTextWriter(w io.Writer) *TextWriter {
	w, s := detectLayout(w)
	return &TextWriter{w: w, layout: s}
}

// WriteText appends text to the current line.
func (s *TextWriter) WriteText(style Style, text string) *TextWriter {
	s.buffer = append(s.buffer, s.layout.applyStyle(style, text)...)
	return s
}

// EndLine appends a newline.
func (s *TextWriter) EndLine() { s.buffer = append(s.buffer, '\n') }

// WriteParagraph appends label, which must be ASCII, and text with a hanging indent. On a terminal, text is wrapped.
func (s *TextWriter) WriteParagraph(label string, style Style, text string) {
	prefix := ""
	if label != "" {
		prefix = s.layout.applyStyle(Dim, label)
	}
	s.buffer = s.layout.appendIndented(s.buffer, prefix, len(label), style, text)
}

// Flush writes the buffered text.
func (s *TextWriter) Flush() error {
	_, err := s.w.Write(s.buffer)
	s.buffer = s.buffer[:0]
	return err
}

// A Colorizer applies the console's styles, for a command that does its own layout. Its zero value adds no color.
type Colorizer struct{ HasColor bool }

// NewColorizer returns a wrapper of w that supports ANSI colors, and the Colorizer for it.
func NewColorizer(w io.Writer) (io.Writer, Colorizer) {
	w, s := detectLayout(w)
	return w, Colorizer{HasColor: s.hasColor}
}

// ApplyStyle returns text in the given style, with control characters escaped.
func (p Colorizer) ApplyStyle(style Style, text string) string {
	return layout{hasColor: p.HasColor}.applyStyle(style, text)
}
