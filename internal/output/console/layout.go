package console

import (
	"io"
	"os"
	"strings"

	"github.com/mattn/go-colorable"
	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// An Style is an ANSI SGR code. Only the basic colors are used, so the terminal's theme determines the shade.
type Style string

// The available styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// maxWidth keeps lines readable on a wide terminal.
const maxWidth = 100

// layout holds the capabilities of the output device.
type layout struct {
	hasColor bool
	// width is zero if the output is not a terminal. Text is then not wrapped, so that grep can match it.
	width int
}

// detectLayout returns a wrapper of w that supports ANSI colors, and the layout of w.
func detectLayout(w io.Writer) (io.Writer, layout) {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return w, layout{}
	}
	l := layout{hasColor: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", width: maxWidth}
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		l.width = min(columns, maxWidth)
	}
	return colorable.NewColorable(file), l
}

func (l layout) appendSGR(b []byte, style Style) []byte {
	if !l.hasColor || style == Plain {
		return b
	}
	return append(append(append(b, "\x1b["...), style...), 'm')
}

func (l layout) appendReset(b []byte) []byte { return l.appendSGR(b, "0") }

// applyStyle returns text in the given style, with control characters escaped.
func (l layout) applyStyle(style Style, text string) string {
	b := sanitize.AppendEscaped(l.appendSGR(nil, style), text)
	if style != Plain {
		b = l.appendReset(b)
	}
	return string(b)
}

// wrapText splits text at newlines, escapes it, and wraps it at spaces to the width minus margin. A word longer
// than the line is not split, so that a path or URL can be copied.
func (l layout) wrapText(text string, margin int) []string {
	const minWidth = 20
	var lines []string
	for paragraph := range strings.SplitSeq(strings.TrimRight(text, "\n"), "\n") {
		paragraph = sanitize.EscapeControl(paragraph)
		start, lineWidth, offset := 0, 0, 0
		for word := range strings.SplitSeq(paragraph, " ") {
			wordWidth := uniseg.StringWidth(word)
			if l.width > 0 && lineWidth > 0 && lineWidth+wordWidth > max(l.width-margin, minWidth) {
				lines = append(lines, paragraph[start:offset-1])
				start, lineWidth = offset, 0
			}
			lineWidth += wordWidth + 1
			offset += len(word) + 1
		}
		lines = append(lines, paragraph[start:])
	}
	return lines
}

// appendWrapped appends wrapped text. first prefixes the first line and rest the others. Both are margin columns
// wide.
func (l layout) appendWrapped(b []byte, first, rest string, margin int, style Style, text string) []byte {
	for _, line := range l.wrapText(text, margin) {
		b = append(append(append(b, first...), l.applyStyle(style, line)...), '\n')
		first = rest
	}
	return b
}

// appendIndented is appendWrapped with margin spaces before each continuation line.
func (l layout) appendIndented(b []byte, first string, margin int, style Style, text string) []byte {
	return l.appendWrapped(b, first, strings.Repeat(" ", margin), margin, style, text)
}
