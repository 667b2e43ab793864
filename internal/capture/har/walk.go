package har

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
)

// OffsetError is an error at a known byte offset of the decoded text.
type OffsetError struct {
	Offset int64
	Err    error
}

func (e *OffsetError) Error() string { return e.Err.Error() }

func (e *OffsetError) Unwrap() error { return e.Err }

// walkEntries calls visit for each entry in r, and returns the name of the exporter.
func walkEntries(r io.Reader, visit func(number int, e *entry) error) (string, error) {
	// A browser can truncate a body within a surrogate pair.
	dec := jsontext.NewDecoder(r, jsontext.AllowInvalidUTF8(true))
	var creator struct {
		Name string `json:"name"`
	}
	found := false
	err := readMembers(dec, "the file", func(name string) error {
		if name != "log" {
			return dec.SkipValue()
		}
		return readMembers(dec, "log", func(name string) error {
			switch name {
			case "creator":
				return json.UnmarshalDecode(dec, &creator)
			case "entries":
				found = true
				return readEntries(dec, visit)
			}
			return dec.SkipValue()
		})
	})
	if err == nil && !found {
		err = errors.New("log.entries is missing")
	}
	if err == nil {
		if _, trailingErr := dec.ReadToken(); !errors.Is(trailingErr, io.EOF) {
			err = errors.New("unexpected data after the end of the HAR")
		}
	}
	if err != nil {
		return "", newOffsetError(err, dec.InputOffset())
	}
	return creator.Name, nil
}

func newOffsetError(err error, offset int64) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
	} else if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		offset = semantic.ByteOffset
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the HAR file is truncated; export it again")
	}
	return &OffsetError{offset, recording.SanitizeJSONError(err)}
}

func readMembers(dec *jsontext.Decoder, description string, read func(name string) error) error {
	return readContainer(dec, '{', description+" must be an object", func() error {
		name, err := dec.ReadToken()
		if err != nil {
			return err
		}
		return read(name.String())
	})
}

func readEntries(dec *jsontext.Decoder, visit func(int, *entry) error) error {
	number := 0
	return readContainer(dec, '[', "log.entries must be an array", func() error {
		var e entry
		if err := json.UnmarshalDecode(dec, &e); err != nil {
			return err
		}
		if number++; e.Request.Method == "" || e.Request.URL == "" || e.Started.IsZero() {
			return fmt.Errorf("entry %d lacks request.method, request.url or startedDateTime", number)
		}
		return visit(number, &e)
	})
}

// readContainer calls read for each element of the next object or array. It returns errorMessage if the next token
// is not of the given kind.
func readContainer(dec *jsontext.Decoder, kind jsontext.Kind, errorMessage string, read func() error) error {
	first, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if first.Kind() != kind {
		return errors.New(errorMessage)
	}
	for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
		if err := read(); err != nil {
			return err
		}
	}
	_, err = dec.ReadToken()
	return err
}
