// Package sse is a push parser for Server-Sent Events, as the WHATWG defines them.
//
// Push delivers each event before it returns, so an event can have the timestamp of the read that completed it.
package sse

import (
	"bytes"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// A Handler receives the events and comment lines of a stream.
type Handler interface {
	// OnEvent receives the data of one message, which is valid only during the call. UHP puts the type and sequence
	// number in the data, so the other fields are dropped.
	OnEvent(data []byte)
	OnComment()
}

// Parser splits one stream into events. It copies only what spans two pushes.
type Parser struct {
	handler    Handler
	line       memlimit.Buffer // the incomplete current line
	data       memlimit.Buffer // the current event's data, from dataOffset, unless borrowed has it
	dataOffset int
	// borrowed is the event's only data line while it is a slice of the argument of Push.
	borrowed        []byte
	hasData         bool
	pendingSize     int  // bytes since the last blank line, excluding comments
	isPastFirstLine bool // only the first line may have a BOM
	isAfterCR       bool // the last chunk ended in CR, so a leading LF belongs to the same line ending
}

var bom = []byte("\xef\xbb\xbf")

// NewParser returns a parser for events of up to limit bytes. It reserves from memory, which may be nil.
func NewParser(handler Handler, limit int, memory *memlimit.Limiter) *Parser {
	buffer := memlimit.Buffer{Limiter: memory, Limit: limit}
	return &Parser{handler: handler, line: buffer, data: buffer}
}

// Push parses the next bytes of the stream. After an error, which is memlimit.ErrTooLarge or
// memlimit.ErrExhausted, it must not be called again.
func (p *Parser) Push(in []byte) error {
	if p.isAfterCR && len(in) > 0 {
		p.isAfterCR = false
		in = bytes.TrimPrefix(in, []byte("\n"))
	}
	// nextLF is cached, so that a stream with CR line endings is not searched repeatedly.
	nextLF := -1
	for len(in) > 0 {
		if nextLF < 0 {
			if nextLF = bytes.IndexByte(in, '\n'); nextLF < 0 {
				nextLF = len(in)
			}
		}
		end, next := nextLF, nextLF+1
		if cr := bytes.IndexByte(in[:nextLF], '\r'); cr >= 0 {
			end, next = cr, cr+1
			p.isAfterCR = next == len(in)
			if next == nextLF && !p.isAfterCR {
				next++
			}
		}
		if end == len(in) {
			break
		}
		if err := p.endLine(in[:end]); err != nil {
			return err
		}
		in, nextLF = in[next:], nextLF-next
	}
	if err := p.copyBorrowedData(); err != nil {
		return err
	}
	return p.line.Append(in)
}

// GetPendingSize returns the number of bytes received of an unfinished event.
func (p *Parser) GetPendingSize() int { return p.pendingSize + p.line.Len() }

// GetUnfinishedData returns the data of an event that lacks its final blank line.
func (p *Parser) GetUnfinishedData() []byte {
	if data, ok := bytes.CutPrefix(p.line.Bytes(), []byte("data:")); ok && !p.hasData {
		return data
	}
	return p.data.Bytes()[p.dataOffset:]
}

// Close releases the parser's memory. An unfinished event is not delivered.
func (p *Parser) Close() {
	p.line.Free()
	p.data.Free()
	p.dataOffset = 0
}

func (p *Parser) endLine(tail []byte) error {
	if p.line.Len() == 0 {
		return p.parseLine(tail)
	}
	if err := p.line.Append(tail); err != nil {
		return err
	}
	defer p.line.Reset()
	hadData := p.hasData
	if err := p.parseLine(p.line.Bytes()); err != nil || hadData || !p.hasData {
		return err
	}
	// A large event is one long line, so the buffers are swapped to avoid a copy.
	p.dataOffset, p.borrowed = p.line.Len()-len(p.borrowed), nil
	p.line, p.data = p.data, p.line
	return nil
}

func (p *Parser) parseLine(line []byte) error {
	if !p.isPastFirstLine {
		p.isPastFirstLine = true
		line = bytes.TrimPrefix(line, bom)
	}
	switch {
	case len(line) == 0:
		p.dispatchEvent()
		return nil
	case line[0] == ':':
		p.handler.OnComment()
		return nil
	case len(line) > p.line.Limit:
		return memlimit.ErrTooLarge
	}
	p.pendingSize += len(line) + 1
	value, isData := bytes.CutPrefix(line, []byte("data"))
	if !isData || len(value) > 0 && value[0] != ':' {
		return nil
	}
	value = bytes.TrimPrefix(value[min(1, len(value)):], []byte(" "))
	if !p.hasData {
		p.hasData, p.borrowed = true, value
		return nil
	}
	if err := p.copyBorrowedData(); err != nil {
		return err
	}
	if err := p.data.Append([]byte("\n")); err != nil {
		return err
	}
	return p.data.Append(value)
}

func (p *Parser) copyBorrowedData() error {
	borrowed := p.borrowed
	p.borrowed = nil
	return p.data.Append(borrowed)
}

func (p *Parser) dispatchEvent() {
	data, hasData := p.borrowed, p.hasData
	if data == nil {
		data = p.data.Bytes()[p.dataOffset:]
	}
	p.borrowed, p.hasData, p.pendingSize, p.dataOffset = nil, false, 0, 0
	if hasData {
		p.handler.OnEvent(data)
	}
	p.data.Reset()
}
