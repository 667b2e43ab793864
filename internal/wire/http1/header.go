package http1

import (
	"bytes"
	"errors"
	"iter"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// No error quotes the input, which may contain a secret.
var (
	errRequestLine      = errors.New("malformed request line")
	errStatusLine       = errors.New("malformed status line")
	errField            = errors.New("malformed header field")
	errLineTerminators  = errors.New("a header with both CRLF and bare LF line terminators")
	errRepeatedHost     = errors.New("more than one Host field")
	errContentLength    = errors.New("invalid, repeated or conflicting Content-Length")
	errTransferEncoding = errors.New("the Transfer-Encoding is not one list of codings that ends in a single chunked, or the protocol is HTTP/1.0")
	errAmbiguousFraming = errors.New("both Content-Length and Transfer-Encoding")
)

// Header is the start line and the fields of a message.
type Header struct {
	// Method, Target and Host are set for a request, Status for a response.
	Method, Target, Host string
	Status               int
	Proto                string
	// Fields describes the body as Segment.Data delivers it. It has no Transfer-Encoding: a transfer coding other
	// than chunked is appended to Content-Encoding. The fields of a request exclude Host.
	Fields http.Header
	// BodyLength is the number of body bytes, or negative if the body is chunked or ends with the connection.
	BodyLength int64
}

// Negative values of Header.BodyLength.
const (
	lengthChunked    = -1
	lengthUntilClose = -2
)

// IsInterim reports whether h is a 1xx response that another response to the same request follows.
func (h *Header) IsInterim() bool {
	return h.Status/100 == 1 && h.Status != http.StatusSwitchingProtocols
}

// parseRequestHeader is strict wherever a server could find another message boundary or Host than this parser.
func parseRequestHeader(block []byte, h *Header) error {
	line, fields := cutLine(block)
	method, line, _ := bytes.Cut(line, []byte(" "))
	target, proto, _ := bytes.Cut(line, []byte(" "))
	h.Method, h.Target, h.Proto = internToken(method), string(target), internToken(proto)
	isHTTP2Preface := h.Method == "PRI" && h.Target == "*" && h.Proto == "HTTP/2.0"
	if !httpguts.ValidHeaderFieldName(h.Method) || len(target) == 0 || slices.ContainsFunc(target, isControl) ||
		!isHTTP1(proto) && !isHTTP2Preface {
		return errRequestLine
	}
	// A server that requires CRLF would read a field after a bare LF as part of the previous value.
	if crlfCount := bytes.Count(block, []byte("\r\n")); crlfCount > 0 && crlfCount != bytes.Count(block, []byte("\n")) {
		return errLineTerminators
	}
	var err error
	if h.Fields, err = parseFields(fields, true); err != nil {
		return err
	}
	if hosts := h.Fields["Host"]; len(hosts) > 1 {
		return errRepeatedHost
	} else if len(hosts) == 1 {
		h.Host = hosts[0]
		delete(h.Fields, "Host")
	}
	encodings := h.Fields["Transfer-Encoding"]
	codings, hasCodings := removeTransferCodings(h.Fields)
	lengths := h.Fields["Content-Length"]
	switch {
	case hasCodings && lengths != nil:
		return errAmbiguousFraming
	case hasCodings && (h.Proto == "HTTP/1.0" || len(codings) == 0 || slices.Index(codings, "chunked") != len(codings)-1):
		return errTransferEncoding
	case hasCodings && (len(encodings) > 1 || strings.Count(encodings[0], ",") != len(codings)-1):
		// Servers disagree on repeated fields, empty list elements and identity.
		return errTransferEncoding
	case hasCodings:
		h.BodyLength = lengthChunked
	case len(lengths) == 1 && strings.Contains(lengths[0], ","), len(lengths) > 1:
		// RFC 9110 §8.6 forbids forwarding a list, even of equal values. Some servers read it as 0.
		return errContentLength
	case lengths != nil:
		h.BodyLength, err = parseContentLength(lengths)
	}
	return err
}

// parseResponseHeader accepts what common clients accept. method is that of the request.
func parseResponseHeader(block []byte, method string, h *Header) error {
	line, fields := cutLine(block)
	proto, line, _ := bytes.Cut(line, []byte(" "))
	code, _, _ := bytes.Cut(bytes.TrimLeft(line, " "), []byte(" "))
	status, err := strconv.ParseUint(string(code), 10, 16)
	if err != nil || len(code) != 3 || !isHTTP1(proto) {
		return errStatusLine
	}
	h.Proto, h.Status = internToken(proto), int(status)
	if h.Fields, err = parseFields(fields, false); err != nil {
		return err
	}
	codings, hasCodings := removeTransferCodings(h.Fields)
	switch lengths := h.Fields["Content-Length"]; {
	case !HasResponseBody(method, h.Status):
	case len(codings) > 0 || hasCodings && lengths == nil:
		delete(h.Fields, "Content-Length")
		h.BodyLength = lengthUntilClose
		if len(codings) > 0 && codings[len(codings)-1] == "chunked" {
			h.BodyLength = lengthChunked
		}
	case lengths != nil:
		h.BodyLength, err = parseContentLength(lengths)
	default:
		h.BodyLength = lengthUntilClose
	}
	return err
}

// HasResponseBody reports whether a response with status to a request with method can have a body.
func HasResponseBody(method string, status int) bool {
	return method != http.MethodHead && status/100 != 1 && status != http.StatusNoContent &&
		status != http.StatusNotModified && !switchesProtocol(method, status)
}

func switchesProtocol(method string, status int) bool {
	return status == http.StatusSwitchingProtocols || method == http.MethodConnect && status/100 == 2
}

func isHTTP1(proto []byte) bool {
	return len(proto) == 8 && string(proto[:7]) == "HTTP/1." && '0' <= proto[7] && proto[7] <= '9'
}

func isControl(c byte) bool { return c < ' ' || c == 0x7f }

// removeTransferCodings returns the codings other than identity, and reports whether the field was present.
func removeTransferCodings(fields http.Header) (codings []string, isPresent bool) {
	values, isPresent := fields["Transfer-Encoding"]
	delete(fields, "Transfer-Encoding")
	if len(values) == 1 && values[0] == "chunked" {
		return values, true
	}
	for _, value := range values {
		for coding := range strings.SplitSeq(value, ",") {
			// Unicode case folding would turn the Kelvin sign into the k of chunked.
			if coding = textproto.TrimString(coding); httpguts.ValidHeaderFieldName(coding) {
				coding = strings.ToLower(coding)
			}
			if coding == "" || coding == "identity" {
				continue
			}
			codings = append(codings, coding)
			if coding != "chunked" {
				fields.Add("Content-Encoding", coding)
			}
		}
	}
	return codings, isPresent
}

func parseContentLength(values []string) (int64, error) {
	length := int64(-1)
	for _, value := range values {
		for item := range strings.SplitSeq(value, ",") {
			parsed, err := strconv.ParseUint(textproto.TrimString(item), 10, 63)
			if err != nil || length >= 0 && int64(parsed) != length {
				return 0, errContentLength
			}
			length = int64(parsed)
		}
	}
	return length, nil
}

// parseFields copies each value separately, so that an observer that retains one does not retain the whole header.
func parseFields(block []byte, isStrict bool) (http.Header, error) {
	lineCount := min(bytes.Count(block, []byte("\n")), 64)
	fields, values := make(http.Header, max(lineCount-1, 0)), make([]string, 0, lineCount)
	for field := range iterateFields(block) {
		rawName, rawValue, hasColon := bytes.Cut(field, []byte(":"))
		if !isStrict {
			rawName = bytes.TrimRight(rawName, " \t")
		}
		name, isCommon := commonFieldNames[string(rawName)]
		if !isCommon {
			name = textproto.CanonicalMIMEHeaderKey(string(rawName))
		}
		rawValue, continuation := cutLine(rawValue)
		value := string(trimWhitespace(rawValue))
		if len(continuation) > 0 {
			if isStrict && isAmbiguousFold(name, continuation) {
				return nil, errField
			}
			value = unfoldValue(value, continuation)
		}
		if !hasColon || isStrict && (!httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value)) {
			return nil, errField
		}
		if previous := fields[name]; previous != nil {
			fields[name] = append(previous, value)
		} else {
			values = append(values, value)
			fields[name] = slices.Clip(values[len(values)-1:])
		}
	}
	return fields, nil
}

// isAmbiguousFold reports whether a server that does not unfold could find another Host, body length or end of the
// header in the continuation lines of the field name.
func isAmbiguousFold(name string, continuation []byte) bool {
	isCritical := func(name string) bool {
		return slices.Contains([]string{"host", "content-length", "transfer-encoding"}, strings.ToLower(name))
	}
	for line := range bytes.Lines(continuation) {
		line = bytes.TrimSpace(line)
		if prefix, _, _ := bytes.Cut(line, []byte(":")); len(line) == 0 || isCritical(string(trimWhitespace(prefix))) {
			return true
		}
	}
	return isCritical(name)
}

func unfoldValue(firstLine string, continuation []byte) string {
	value := []byte(firstLine)
	for len(continuation) > 0 {
		var line []byte
		line, continuation = cutLine(continuation)
		value = append(append(value, ' '), trimWhitespace(line)...)
	}
	return string(trimWhitespace(value))
}

// iterateFields yields each field before the empty line, with its continuation lines and line terminators.
func iterateFields(block []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			line, rest := cutLine(block)
			if len(line) == 0 {
				return
			}
			for len(rest) > 0 && isWhitespace(rest[0]) {
				_, rest = cutLine(rest)
			}
			if !yield(block[:len(block)-len(rest)]) {
				return
			}
			block = rest
		}
	}
}

// cutLine returns the first line without its LF or CRLF, and the bytes after it.
func cutLine(data []byte) (line, rest []byte) {
	line, rest, _ = bytes.Cut(data, []byte("\n"))
	return bytes.TrimSuffix(line, []byte("\r")), rest
}

func isWhitespace(c byte) bool { return c == ' ' || c == '\t' }

func trimWhitespace(data []byte) []byte { return bytes.Trim(data, " \t") }

// commonFieldNames maps the usual spellings of frequent names to the canonical one, which saves an allocation.
var commonFieldNames = func() map[string]string {
	names := map[string]string{}
	for name := range strings.FieldsSeq(`Accept Accept-Encoding Authorization Cache-Control Connection Content-Encoding
		Content-Length Content-Type Date Host Idempotency-Key Keep-Alive Server Transfer-Encoding UHP-Version User-Agent Vary`) {
		canonical := textproto.CanonicalMIMEHeaderKey(name)
		names[name], names[canonical], names[strings.ToLower(name)] = canonical, canonical, canonical
	}
	return names
}()

func internToken(token []byte) string {
	for _, common := range [...]string{"HTTP/1.1", http.MethodGet, http.MethodPost} {
		if string(token) == common {
			return common
		}
	}
	return string(token)
}
