package playback

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json/jsontext"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
)

// maxBodySize limits a request body and a Response object. It exceeds the size of a body that the recorder accepts.
const maxBodySize = 32 << 20

// The names of the fields outside the query and the body. Parameters are named "?name", and members "$.a.0.b".
const (
	methodField = "method"
	pathField   = "path"
	bodyField   = "$"
)

// A field is one scalar of a request. Two requests match if they have the same fields, in any order.
type field struct {
	name, value string
	// isLiteral is set for a number, boolean, null or empty container, which differs from a string of the same text.
	isLiteral bool
	// pattern is set on a field of a live request if a recording would hide a part of value.
	pattern pattern
}

// listFields flattens a request. body has no content encoding.
func listFields(method, target string, header http.Header, body []byte) []field {
	path, query, _ := strings.Cut(target, "?")
	fields := []field{{name: methodField, value: method}, {name: pathField, value: path}}
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if name = uhp.UnescapeID(name); parameter != "" && !isHiddenParameter(name) {
			fields = append(fields, field{name: "?" + name, value: uhp.UnescapeID(strings.ReplaceAll(value, "+", " "))})
		}
	}
	if len(body) == 0 {
		return fields
	}
	if withMembers, err := appendJSONFields(fields, body); err == nil {
		return withMembers
	}
	if withParts, err := appendMultipartFields(fields, header, body); err == nil {
		return withParts
	}
	return append(fields, field{name: bodyField, value: string(body)})
}

const (
	// maxNameLength limits the name of a container, so that the size of all names is linear in the size of the body.
	maxNameLength = 512
	// A body with more than maxFields scalars is compared as text.
	maxFields = 1 << 17
)

func appendJSONFields(fields []field, body []byte) ([]field, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	var appendValue func(name string) error
	appendValue = func(name string) error {
		token, err := decoder.ReadToken()
		if err != nil {
			return err
		} else if len(fields) >= maxFields {
			return errors.New("the body exceeds maxFields")
		}
		kind := token.Kind()
		if kind != '{' && kind != '[' {
			fields = append(fields, field{name: name, value: formatScalar(token), isLiteral: kind != '"'})
			return nil
		}
		if len(name) > maxNameLength {
			name = bodyField + ".…" + strconv.FormatUint(xxhash.Sum64String(name), 16)
		}
		count := 0
		for ; decoder.PeekKind() != '}' && decoder.PeekKind() != ']'; count++ {
			member := strconv.Itoa(count)
			if kind == '{' {
				if token, err = decoder.ReadToken(); err != nil {
					return err
				}
				member = token.String()
			}
			if err := appendValue(name + "." + member); err != nil {
				return err
			}
		}
		if token, err = decoder.ReadToken(); err == nil && count == 0 {
			fields = append(fields, field{name: name, value: kind.String() + token.String(), isLiteral: true})
		}
		return err
	}
	if err := appendValue(bodyField); err != nil {
		return nil, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("data follows the JSON value")
	}
	return fields, nil
}

// formatScalar returns the same text for 1, 1.0 and 1e0. An integer keeps all its digits.
func formatScalar(token jsontext.Token) string {
	text := token.String()
	if token.Kind() == '0' && strings.ContainsAny(text, ".eE") {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			return strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	return text
}

// appendMultipartFields omits the boundary, which is random.
func appendMultipartFields(fields []field, header http.Header, body []byte) ([]field, error) {
	_, parameters, _ := mime.ParseMediaType(header.Get("Content-Type")) // without a boundary, NextRawPart fails
	for reader := multipart.NewReader(bytes.NewReader(body), parameters["boundary"]); ; {
		part, err := reader.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a truncated body gives a wrapped io.EOF
			return fields, nil
		} else if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		name := bodyField + "." + part.FormName()
		fields = append(fields, field{name: name, value: string(content)})
		if filename := part.FileName(); filename != "" {
			fields = append(fields, field{name: name + ".filename", value: filename})
		}
	}
}

// decodeBody returns body without its content encoding, or unchanged if it cannot be decoded.
func decodeBody(header http.Header, body []byte) []byte {
	var decoded []byte
	decoder, err := newDecoder(contentencoding.ParseHeader(header), func(data []byte) error { return appendBounded(&decoded, data) })
	if err != nil || cmp.Or(decoder.Push(body), decoder.Close()) != nil {
		return body
	}
	return decoded
}

func appendBounded(buffer *[]byte, data []byte) error {
	if len(*buffer)+len(data) > maxBodySize {
		return errors.New("the body exceeds maxBodySize")
	}
	*buffer = append(*buffer, data...)
	return nil
}

type bodyDecoder interface {
	Push(chunk []byte) error
	Close() error
}

// newDecoder is contentencoding.NewDecoder, but also accepts an empty encoding.
func newDecoder(encoding string, emit func([]byte) error) (bodyDecoder, error) {
	if encoding == "" {
		return identityDecoder(emit), nil
	}
	return contentencoding.NewDecoder(encoding, nil, emit)
}

type identityDecoder func([]byte) error

func (emit identityDecoder) Push(chunk []byte) error { return emit(chunk) }

func (identityDecoder) Close() error { return nil }

// An ignoreList holds the segments of each name in Options.IgnoredFields.
type ignoreList [][]string

var bracketReplacer = strings.NewReplacer("[", ".", "]", "")

func parseIgnoreList(names []string) (list ignoreList) {
	for _, name := range names {
		if !strings.HasPrefix(name, "?") {
			name = bodyField + "." + bracketReplacer.Replace(strings.TrimPrefix(name, bodyField+"."))
		}
		list = append(list, strings.Split(name, "."))
	}
	return list
}

// removeFields deletes the fields at or below an ignored name. It also deletes an empty container above one, which
// is what remains of an object that had only ignored members.
func (list ignoreList) removeFields(fields []field) []field {
	if len(list) == 0 {
		return fields
	}
	return slices.DeleteFunc(fields, func(f field) bool {
		segments := strings.Split(f.name, ".")
		return slices.ContainsFunc(list, func(ignored []string) bool {
			count := min(len(ignored), len(segments))
			return (count == len(ignored) || f.isLiteral && f.value == "{}") &&
				slices.EqualFunc(ignored[:count], segments[:count], func(a, b string) bool { return a == "*" || a == b })
		})
	})
}

// A fieldDigest is what the index retains of a field.
type fieldDigest struct{ name, value uint64 }

func (f field) computeDigest() fieldDigest {
	digest := fieldDigest{xxhash.Sum64String(f.name), xxhash.Sum64String(f.value)}
	if f.isLiteral {
		digest.value++
	}
	return digest
}

// digestFields sorts fields by the digest of their names, and returns their digests in that order. Fields of one
// name keep their order.
func digestFields(fields []field) []fieldDigest {
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(xxhash.Sum64String(a.name), xxhash.Sum64String(b.name)) })
	digests := make([]fieldDigest, len(fields))
	for i, f := range fields {
		digests[i] = f.computeDigest()
	}
	return digests
}

func combineDigests(digests []fieldDigest) uint64 {
	data := make([]byte, 0, 16*len(digests))
	for _, digest := range digests {
		data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, digest.name), digest.value)
	}
	return xxhash.Sum64(data)
}

// hashIdempotencyKey returns 0 if the request has no key, or only reads.
func hashIdempotencyKey(method string, header http.Header) uint64 {
	if key := header.Get("Idempotency-Key"); key != "" && method != http.MethodGet {
		return xxhash.Sum64String(key)
	}
	return 0
}
