// Package http1 finds the messages in the bytes of an HTTP/1 connection. It performs no I/O and reads no clock.
// A Parser splits one direction into segments; a ConnObserver pairs both directions and drives a traffic.Observer.
package http1

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"
)

// The size limits of a header block. They also apply to a trailer block.
const (
	MaxRequestHeaderBytes  = 64 << 10
	MaxResponseHeaderBytes = 1 << 20
)

// ErrHeaderTooLarge is returned for a header block that exceeds its limit.
var ErrHeaderTooLarge = errors.New("the header exceeds the size limit")

// A Segment is the part of one message that one call of a Parser consumed. It is valid until the next call.
type Segment struct {
	// Wire has the original bytes. It is empty while the Parser buffers an incomplete header.
	Wire []byte
	// Header is set if Wire is a complete header block.
	Header *Header
	// Data has the body bytes in Wire, without chunked framing.
	Data []byte
	// IsEnd is set for the last segment of a request or of a final response.
	IsEnd bool
	// Trailer is set at the end of a chunked body that has trailer fields.
	Trailer http.Header
}

const statusLinePrefix = "HTTP/1."

type parserState uint8

const (
	stateHeader parserState = iota
	stateSizedBody
	stateBodyUntilClose
	stateSwitched
	stateChunkStart
	stateChunkSize
	stateChunkSizeEnd
	stateChunkExtension
	stateChunkData
	stateChunkDataEnd
	stateTrailer
)

// A Parser parses the requests or the responses of one connection. The zero value is ready to use. It buffers only
// an incomplete header or trailer block.
//
// Each call consumes a prefix of input and returns the rest. The payloads of several chunks are joined in *scratch.
// After an error, segment has the valid prefix, rest has all other bytes including buffered ones, and the Parser
// must not be used again.
type Parser struct {
	header Header
	// block is the incomplete header or trailer block.
	block []byte
	// remaining counts down the bytes of a sized body or of a chunk.
	remaining int64
	state     parserState
	// hasCR is set between the CR and the LF of a line of chunked framing.
	hasCR bool
}

// ParseRequest consumes the next segment of a request.
func (p *Parser) ParseRequest(input []byte, scratch *[]byte) (segment Segment, rest []byte, err error) {
	return p.parseSegment(input, scratch, "")
}

// ParseResponse consumes the next segment of the response to a request with method, which must not be empty.
func (p *Parser) ParseResponse(input []byte, scratch *[]byte, method string) (segment Segment, rest []byte, err error) {
	return p.parseSegment(input, scratch, method)
}

// GetIncompleteHeader returns the buffered bytes of a header block.
func (p *Parser) GetIncompleteHeader() []byte {
	if p.state != stateHeader {
		return nil
	}
	return p.block
}

// IsDelimitedByClose reports whether the end of the connection completes the current response.
func (p *Parser) IsDelimitedByClose() bool { return p.state == stateBodyUntilClose }

// HasSwitchedProtocol reports whether the last response was a 101 or accepted a CONNECT.
func (p *Parser) HasSwitchedProtocol() bool { return p.state == stateSwitched }

// parseSegment parses a request if method is empty.
func (p *Parser) parseSegment(input []byte, scratch *[]byte, method string) (Segment, []byte, error) {
	switch p.state {
	case stateHeader:
		return p.parseHeader(input, method)
	case stateSizedBody:
		size := min(int64(len(input)), p.remaining)
		if p.remaining -= size; p.remaining == 0 {
			p.state = stateHeader
		}
		return Segment{Wire: input[:size], Data: input[:size], IsEnd: p.remaining == 0}, input[size:], nil
	case stateBodyUntilClose:
		return Segment{Wire: input, Data: input}, nil, nil
	case stateSwitched:
		return Segment{Wire: input}, nil, nil
	default:
		return p.parseChunks(input, scratch, method == "")
	}
}

func (p *Parser) parseHeader(input []byte, method string) (Segment, []byte, error) {
	if len(p.block) == 0 {
		// Empty lines between messages belong to neither.
		if rest := bytes.TrimLeft(input, "\r\n"); len(rest) < len(input) {
			return Segment{Wire: input[:len(input)-len(rest)]}, rest, nil
		}
	}
	isRequest := method == ""
	block, rest, isComplete := p.readBlock(input)
	p.header = Header{}
	var err error
	switch {
	case isRequest && isControl(block[0]):
		err = errRequestLine
	case !isRequest && !strings.HasPrefix(statusLinePrefix, string(block[:min(len(block), len(statusLinePrefix))])):
		// Another protocol may never send an empty line.
		err = errStatusLine
	case len(block) > getHeaderLimit(isRequest):
		err = ErrHeaderTooLarge
	case !isComplete:
		return Segment{}, nil, nil
	case isRequest:
		err = parseRequestHeader(block, &p.header)
	default:
		err = parseResponseHeader(block, method, &p.header)
	}
	if err != nil {
		p.block = nil
		return Segment{}, append(slices.Clip(block), rest...), err
	}

	switch p.remaining = max(p.header.BodyLength, 0); {
	case switchesProtocol(method, p.header.Status):
		p.state = stateSwitched
	case p.header.BodyLength == lengthChunked:
		p.state = stateChunkStart
	case p.header.BodyLength == lengthUntilClose:
		p.state = stateBodyUntilClose
	case p.header.BodyLength > 0:
		p.state = stateSizedBody
	}
	return Segment{Wire: block, Header: &p.header, IsEnd: p.header.BodyLength == 0 && !p.header.IsInterim()}, rest, nil
}

func getHeaderLimit(isRequest bool) int {
	if isRequest {
		return MaxRequestHeaderBytes
	}
	return MaxResponseHeaderBytes
}

// readBlock consumes input through the first empty line, and returns all bytes of the block so far.
func (p *Parser) readBlock(input []byte) (block, rest []byte, isComplete bool) {
	// Only the first line can have begun in an earlier input.
	linePrefix := p.block[max(len(p.block)-2, 0):]
	linePrefix = linePrefix[bytes.LastIndexByte(linePrefix, '\n')+1:]
	size := 0
	for !isComplete && size < len(input) {
		lineLength := bytes.IndexByte(input[size:], '\n')
		if lineLength < 0 {
			size = len(input)
			break
		}
		line := input[size : size+lineLength]
		isComplete = len(linePrefix)+len(line) == 0 || len(linePrefix)+len(line) == 1 && (string(line) == "\r" || string(linePrefix) == "\r")
		size, linePrefix = size+lineLength+1, nil
	}
	block = input[:size]
	if len(p.block) > 0 || !isComplete {
		p.block = append(p.block, block...)
		block = p.block
	}
	if isComplete {
		p.block = nil
	}
	return block, input[size:], isComplete
}
