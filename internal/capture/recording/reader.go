package recording

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
)

// MaxLineSize is the maximum line length in bytes that a Reader accepts.
const MaxLineSize = 256 << 20

// LineError is an error at a known line of a file.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

// Reader reads a recording line by line.
type Reader struct {
	scanner    *bufio.Scanner
	lineNumber int
	offset     int64
	truncated  bool
}

// NewReader reads a recording from UTF-8 text.
func NewReader(r io.Reader) *Reader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 0, 256<<10), MaxLineSize)
	reader := &Reader{scanner: scanner}
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		size, line, err := bufio.ScanLines(data, atEOF)
		reader.offset += int64(size)
		return size, line, err
	})
	return reader
}

// GetLineNumber returns the number of the line that Next returned last.
func (r *Reader) GetLineNumber() int { return r.lineNumber }

// GetOffset returns the offset at which the line that Next returned last ends.
func (r *Reader) GetOffset() int64 { return r.offset }

// IsTruncated reports whether the file ends in the middle of a line, as it does if the recorder was killed. It is
// valid after Next returns io.EOF.
func (r *Reader) IsTruncated() bool { return r.truncated }

// Next returns the next line, io.EOF after the last, or a *LineError.
func (r *Reader) Next() (*Exchange, error) {
	text, err := r.readLine()
	if err != nil {
		return nil, err
	}
	x, err := ParseLine(text)
	if err == nil {
		return x, nil
	}
	lineErr := &LineError{r.lineNumber, err}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		if _, err := r.readLine(); errors.Is(err, io.EOF) {
			r.lineNumber, r.truncated = lineErr.Line, true
			return nil, io.EOF
		}
		lineErr.Err = errors.New("the JSON value does not end on this line; a recording has one per line")
	}
	return nil, lineErr
}

// readLine returns the next line that is not blank.
func (r *Reader) readLine() ([]byte, error) {
	for r.scanner.Scan() {
		r.lineNumber++
		if text := bytes.TrimSpace(r.scanner.Bytes()); len(text) > 0 {
			return text, nil
		}
	}
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, &LineError{r.lineNumber + 1, fmt.Errorf("the line exceeds %d MiB", MaxLineSize>>20)}
	case err != nil:
		return nil, err
	}
	return nil, io.EOF
}

// ParseLine parses and validates one line of a recording.
func ParseLine(text []byte) (*Exchange, error) {
	var x Exchange
	err := json.Unmarshal(text, &x, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		// A newer format can change any member except "format".
		var versioned struct {
			Format int `json:"format"`
		}
		if json.Unmarshal(text, &versioned) == nil {
			x.Format = versioned.Format
		}
	}
	if x.Format > Format {
		return nil, fmt.Errorf("recording format %d is newer than format %d, which this uhp-probe reads; upgrade it", x.Format, Format)
	}
	if err != nil {
		return nil, SanitizeJSONError(err)
	}
	return &x, x.validateLine()
}

// SanitizeJSONError converts a JSON decoding error to one that names the position but contains no value, which
// could be a secret.
func SanitizeJSONError(err error) error {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("the value at %.100q has an invalid type or format", semantic.JSONPointer)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not valid JSON: %w", syntax.Err)
	}
	return err
}

func (x *Exchange) validateLine() error {
	res := &x.Response
	switch {
	case !x.Continues && (x.Request.Method == "" || x.Request.Target == ""):
		return errors.New("not an exchange: request.method or request.target is missing")
	case x.ID == "" && x.Continues:
		return errors.New("a line with \"continues\" requires an id")
	case x.ID == "" && res.End == "":
		return errors.New("response.end is missing")
	case res.End != "" && !slices.Contains(Endings, res.End):
		return fmt.Errorf("response.end is %.40q, not one of %q", res.End, Endings)
	case res.Status != 0 && (res.Status < 100 || res.Status > 999):
		return fmt.Errorf("response.status %d is not an HTTP status", res.Status)
	case !x.Continues && res.Status == 0 && len(res.Chunks) > 0:
		return errors.New("response.status is missing")
	}
	for _, c := range res.Chunks {
		if err := validateTimes(c.At, c.Resume); err != nil {
			return err
		}
	}
	for _, injection := range res.Injections {
		if err := validateTimes(injection.At, injection.RetryAfter); err != nil {
			return err
		}
	}
	if res.EndAt != nil {
		if err := validateTimes(*res.EndAt); err != nil {
			return err
		}
	}
	return validateTimes(x.Start, x.Request.BodyAt, x.Request.Resume, res.HeadersAt, res.Resume)
}
