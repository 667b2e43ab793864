package http1

import (
	"bytes"
	"errors"
)

var (
	errChunkFraming = errors.New("malformed chunked encoding")
	errTrailer      = errors.New("malformed or oversized trailer")
)

// parseChunks consumes input up to the end of the body. isStrict rejects a bare LF, on which servers disagree.
func (p *Parser) parseChunks(input []byte, scratch *[]byte, isStrict bool) (segment Segment, rest []byte, err error) {
	rest = input
	for payloadCount := 0; len(rest) > 0 && err == nil && !segment.IsEnd; {
		switch p.state {
		case stateChunkData:
			size := min(int64(len(rest)), p.remaining)
			if payloadCount++; payloadCount == 1 {
				segment.Data = rest[:size]
			} else {
				if payloadCount == 2 {
					*scratch = append((*scratch)[:0], segment.Data...)
				}
				*scratch = append(*scratch, rest[:size]...)
				segment.Data = *scratch
			}
			rest = rest[size:]
			if p.remaining -= size; p.remaining == 0 {
				p.state = stateChunkDataEnd
			}
		case stateTrailer:
			rest, err = p.parseTrailer(rest, &segment, isStrict)
		default:
			if p.consumeFramingByte(rest[0], isStrict) {
				rest = rest[1:]
			} else {
				err = errChunkFraming
			}
		}
	}
	segment.Wire = input[:len(input)-len(rest)]
	return segment, rest, err
}

// consumeFramingByte reports whether c is valid in a chunk size line, or in the line terminator after chunk data.
func (p *Parser) consumeFramingByte(c byte, isStrict bool) bool {
	digit, isDigit := parseHexDigit(c)
	switch {
	case p.hasCR && c != '\n', p.state == stateChunkStart && !isDigit:
		return false
	case c == '\r':
		p.hasCR = true
	case c == '\n':
		if isStrict && !p.hasCR {
			return false
		}
		switch p.hasCR = false; {
		case p.state == stateChunkDataEnd:
			p.state = stateChunkStart
		case p.remaining == 0:
			p.state = stateTrailer
		default:
			p.state = stateChunkData
		}
	case p.state == stateChunkDataEnd:
		return false
	case p.state == stateChunkExtension:
	case isDigit && p.state != stateChunkSizeEnd && p.remaining < 1<<59:
		p.state, p.remaining = stateChunkSize, p.remaining<<4|digit
	case c == ';':
		p.state = stateChunkExtension
	case isWhitespace(c):
		p.state = stateChunkSizeEnd
	default:
		return false
	}
	return true
}

func parseHexDigit(c byte) (value int64, isDigit bool) {
	if '0' <= c && c <= '9' {
		return int64(c - '0'), true
	}
	c |= 'a' - 'A'
	return int64(c) - 'a' + 10, 'a' <= c && c <= 'f'
}

func (p *Parser) parseTrailer(input []byte, segment *Segment, isStrict bool) (rest []byte, err error) {
	block, rest, isComplete := p.readBlock(input)
	if len(block) > getHeaderLimit(isStrict) {
		return input, errTrailer
	}
	if !isComplete {
		return rest, nil
	}
	if isStrict && bytes.Count(block, []byte("\n")) != bytes.Count(block, []byte("\r\n")) {
		return input, errTrailer
	}
	if len(block) > len("\r\n") {
		if segment.Trailer, err = parseFields(block, isStrict); err != nil {
			return input, errTrailer
		}
	}
	p.state, segment.IsEnd = stateHeader, true
	return rest, nil
}
