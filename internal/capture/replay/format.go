package replay

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"regexp"
)

// Format is a file format.
type Format string

// The supported formats.
const (
	Recording Format = "recording"
	HAR       Format = "HAR"
	Fixture   Format = "fixture"
	// reportFormat is detected only to reject it with a specific error.
	reportFormat Format = "report"
)

var fixtureMemberPattern = regexp.MustCompile(`(?im)^[\s{"']*(exchanges?|about|define)["']?\s*:`)

// detectFormat determines the format from the prefix of a file. The file name is irrelevant.
func detectFormat(prefix []byte) (Format, error) {
	prefix = bytes.TrimSpace(prefix)
	if len(prefix) == 0 {
		return "", errors.New("the file is empty")
	}
	const supportedFormats = "a recording (from --record), a HAR file or a fixture (YAML with a list of exchanges)"
	switch format := detectJSONFormat(prefix); {
	case format == reportFormat:
		return "", errors.New("this is a report, which contains findings and no traffic; replay accepts " + supportedFormats)
	case format != "":
		return format, nil
	case bytes.HasPrefix(prefix, []byte("\x1f\x8b")) || bytes.HasPrefix(prefix, []byte(zipSignature)):
		return "", errors.New("the file is compressed; decompress it first")
	case prefix[0] != '<' && fixtureMemberPattern.Match(prefix): // the script of an HTML report has such members too
		return Fixture, nil
	}
	return "", errors.New("not " + supportedFormats)
}

// detectJSONFormat determines the format from the first top-level member that is unique to one format.
func detectJSONFormat(prefix []byte) Format {
	dec := jsontext.NewDecoder(bytes.NewReader(prefix), jsontext.AllowInvalidUTF8(true))
	if first, err := dec.ReadToken(); err != nil || first.Kind() != '{' {
		return ""
	}
	oneLine, hasFormatMember := !bytes.ContainsRune(prefix, '\n'), false
	for {
		name, err := dec.ReadToken()
		if err == nil {
			switch name.String() {
			case "log":
				return HAR
			case "suite_version":
				return reportFormat
			case "exchanges":
				if dec.PeekKind() == '{' {
					return reportFormat // a report has only exchange counts
				}
				return Fixture
			case "start_ms", "request", "response":
				return Recording
			case "format":
				hasFormatMember = true
			case "}":
				// A recording in a later format may share no other member with this format.
				if hasFormatMember && !bytes.ContainsRune(prefix[:dec.InputOffset()], '\n') {
					return Recording
				}
				return ""
			}
			err = dec.SkipValue()
		}
		if errors.Is(err, io.ErrUnexpectedEOF) && oneLine && !fixtureMemberPattern.Match(prefix) {
			return Recording // truncated in its first line
		} else if err != nil {
			return ""
		}
	}
}
