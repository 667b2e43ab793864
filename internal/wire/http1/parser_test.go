package http1

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// A message is the result of parsing the first request or final response of an input.
type message struct {
	method, target string
	status         int
	body           string
	// size is the number of input bytes that the message occupies.
	size int
}

// parseMessage reads input in parts of readSize bytes, and checks that the parser loses or alters none of them.
func parseMessage(t *testing.T, input []byte, readSize int, isRequest bool) (parsed message, isComplete bool) {
	var parser Parser
	var wire, scratch, rest []byte
	var err error
	offset := 0
	for !isComplete && err == nil && (len(rest) > 0 || offset < len(input)) {
		if len(rest) == 0 {
			rest = input[offset:min(offset+readSize, len(input))]
			offset += len(rest)
		}
		var segment Segment
		if isRequest {
			segment, rest, err = parser.ParseRequest(rest, &scratch)
		} else {
			segment, rest, err = parser.ParseResponse(rest, &scratch, http.MethodGet)
		}
		if h := segment.Header; h != nil {
			parsed.method, parsed.target, parsed.status = h.Method, h.Target, h.Status
			if edited := AppendEditedHeader(nil, segment.Wire, h.Target); !bytes.Equal(edited, segment.Wire) {
				t.Errorf("without edits, header %q became %q", segment.Wire, edited)
			}
		}
		wire, isComplete = append(wire, segment.Wire...), segment.IsEnd
		parsed.body += string(segment.Data)
	}
	if actual := string(wire) + string(parser.GetIncompleteHeader()) + string(rest); actual != string(input[:offset]) {
		t.Errorf("the parser returned %q for %q", actual, input[:offset])
	}
	parsed.size = len(wire)
	return parsed, isComplete || parser.IsDelimitedByClose()
}

func parseWithNetHTTP(input []byte, isRequest bool) (parsed message, isComplete bool) {
	source := bytes.NewReader(input)
	reader := bufio.NewReader(source)
	var body io.Reader
	if isRequest {
		request, err := http.ReadRequest(reader)
		if err != nil {
			return parsed, false
		}
		parsed.method, parsed.target, body = request.Method, request.RequestURI, request.Body
	}
	for body == nil {
		response, err := http.ReadResponse(reader, nil) //nolint:bodyclose // it reads from memory
		// net/http ignores Transfer-Encoding in an HTTP/1.0 response, and curl does not.
		if err != nil || !response.ProtoAtLeast(1, 1) && bytes.Contains(bytes.ToLower(input), []byte("transfer-encoding")) {
			return parsed, false
		}
		// net/http treats a name that ends in a space as another field, and browsers trim it.
		for name := range response.Header {
			if strings.HasSuffix(name, " ") {
				return parsed, false
			}
		}
		if parsed.status = response.StatusCode; parsed.status/100 != 1 || parsed.status == http.StatusSwitchingProtocols {
			body = response.Body
		}
	}
	content, err := io.ReadAll(body)
	parsed.body, parsed.size = string(content), len(input)-source.Len()-reader.Buffered()
	return parsed, err == nil
}

// FuzzParser checks that the result does not depend on read boundaries, and that a message that net/http also accepts
// has the same start line, body and size there.
func FuzzParser(f *testing.F) {
	for _, conversation := range conversations {
		for _, step := range conversation.steps {
			f.Add([]byte(step[1:]), uint8(0), step[0] == '>')
		}
	}
	f.Fuzz(func(t *testing.T, input []byte, readSize uint8, isRequest bool) {
		actual, isComplete := parseMessage(t, input, len(input), isRequest)
		split, isSplitComplete := parseMessage(t, input, int(readSize)+1, isRequest)
		if isComplete != isSplitComplete || isComplete && actual != split {
			t.Errorf("one read gives %+v, reads of %d bytes give %+v", actual, int(readSize)+1, split)
		}
		if expected, isAccepted := parseWithNetHTTP(input, isRequest); isAccepted && isComplete && expected != actual {
			t.Errorf("parsed %+v, net/http parsed %+v", actual, expected)
		}
	})
}

func TestChunkParsingDoesNotAllocate(t *testing.T) {
	var parser Parser
	scratch, input := make([]byte, 0, 16), []byte("2\r\nab\r\n2\r\ncd\r\n")
	_, _, err := parser.ParseResponse([]byte(chunkedHeader), &scratch, http.MethodGet)
	testenv.RequireNoError(t, err)
	var segment Segment
	testenv.AssertEqual(t, 0, testing.AllocsPerRun(10, func() { segment, _, _ = parser.ParseResponse(input, &scratch, http.MethodGet) }))
	testenv.AssertEqual(t, "abcd", string(segment.Data))
}
