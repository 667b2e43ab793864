package uhp

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// Schema describes a JSON value. Members that it does not name are always allowed.
type Schema struct {
	kinds      jsondoc.Kind
	isInteger  bool
	isUnsigned bool
	isNonEmpty bool
	prefix     string
	values     []string
	// fields must only grow through addField.
	fields []field
	// fieldsByLength has the set of indexes into fields for each name length, modulo its size.
	fieldsByLength [32]uint32
	// element is the schema of every element of an array or member of an object.
	element *Schema
	// types, when set, are the values of "type" whose payload is defined.
	types []string
	// isTypeSetClosed is set if the official JSON Schema allows no other type, although the specification text
	// does.
	isTypeSetClosed bool
}

type field struct {
	name       string
	schema     *Schema
	isRequired bool
}

// Problem is a kind of schema mismatch.
type Problem string

// The problems. They serve as the causes of findings.
const (
	MissingField Problem = "missing-field"
	WrongType    Problem = "wrong-type"
	WrongValue   Problem = "wrong-value"
	// UnknownType is a "type" that the official JSON Schema forbids and the specification text allows.
	UnknownType Problem = "unknown-type"
)

// Mismatch is one violation of a Schema. Actual quotes only numbers and strings that should come from a fixed set,
// never free text.
type Mismatch struct {
	Problem                Problem
	Path, Expected, Actual string
}

// Validate returns the mismatches of v, or nil if it is valid. Of those that differ only in an array index, it returns
// the first.
func (s *Schema) Validate(v jsondoc.Value) []Mismatch {
	var found mismatches
	s.validateValue(v, 0, &found)
	return found.all
}

// maxDistinctMembers limits the members of a map whose mismatches are reported separately.
const maxDistinctMembers = 64

// pathHash identifies a path without its array indexes. The path itself requires a search of the document.
type pathHash uint64

func (h pathHash) addSegment(index int) pathHash { return h*1_000_003 + pathHash(index) + 1 }

type mismatches struct {
	all  []Mismatch
	keys []mismatchKey
}

type mismatchKey struct {
	problem Problem
	path    pathHash
}

func (m *mismatches) addMismatch(problem Problem, path pathHash, s *Schema, value jsondoc.Value, member string) {
	if slices.Contains(m.keys, mismatchKey{problem, path}) {
		return
	}
	mismatch := Mismatch{Problem: problem, Path: value.GetPath(), Expected: s.formatExpected(), Actual: value.GetKind().String()}
	switch {
	case problem == MissingField:
		mismatch.Path, mismatch.Actual = mismatch.Path+"."+member, "nothing"
	case problem != WrongType || value.GetKind() == jsondoc.Number:
		mismatch.Actual = string(value.GetRaw())
	}
	m.all, m.keys = append(m.all, mismatch), append(m.keys, mismatchKey{problem, path})
}

func (s *Schema) validateValue(v jsondoc.Value, path pathHash, found *mismatches) {
	kind := v.GetKind()
	if s.kinds&kind == 0 {
		found.addMismatch(WrongType, path, s, v, "")
		return
	}
	switch kind {
	case jsondoc.Number:
		if n, isInteger := v.GetInt(); s.isInteger && !isInteger {
			found.addMismatch(WrongType, path, s, v, "")
		} else if s.isUnsigned && n < 0 {
			found.addMismatch(WrongValue, path, s, v, "")
		}
	case jsondoc.String:
		if (s.isNonEmpty || s.prefix != "" || s.values != nil) && !s.isValidString(v.Bytes()) {
			found.addMismatch(WrongValue, path, s, v, "")
		}
	case jsondoc.Array:
		if s.isNonEmpty && v.Len() == 0 {
			found.addMismatch(WrongValue, path, s, v, "")
		}
		s.validateElements(v, path, found)
	case jsondoc.Object:
		s.validateElements(v, path, found)
		s.validateFields(v, path, found)
	}
}

func (s *Schema) isValidString(text []byte) bool {
	if s.values != nil {
		return slices.Contains(s.values, string(text))
	}
	return len(text) > 0 && bytes.HasPrefix(text, []byte(s.prefix))
}

func (s *Schema) validateElements(v jsondoc.Value, path pathHash, found *mismatches) {
	if s.element != nil {
		index, isMap := len(s.fields), v.IsObject()
		for member := range v.All() {
			s.element.validateValue(member, path.addSegment(index), found)
			if isMap && index < maxDistinctMembers {
				index++
			}
		}
	}
}

func (s *Schema) validateFields(v jsondoc.Value, path pathHash, found *mismatches) {
	if s.types != nil {
		if name := v.Get("type"); name.GetKind() == jsondoc.String && !slices.Contains(s.types, string(name.Bytes())) {
			if s.isTypeSetClosed {
				found.addMismatch(UnknownType, path, newEnum(s.types...), name, "")
			}
			return
		}
	}
	var seen uint32
	for member := range v.All() {
		name := member.GetName()
		for candidates := s.fieldsByLength[len(name)%len(s.fieldsByLength)]; candidates != 0; candidates &= candidates - 1 {
			if i := bits.TrailingZeros32(candidates); s.fields[i].name == string(name) {
				seen |= 1 << i
				s.fields[i].schema.validateValue(member, path.addSegment(i), found)
				break
			}
		}
	}
	for i := range s.fields {
		if f := &s.fields[i]; f.isRequired && seen&(1<<i) == 0 {
			found.addMismatch(MissingField, path.addSegment(i), f.schema, v, f.name)
		}
	}
}

func (s *Schema) formatExpected() string {
	switch {
	case len(s.values) == 1:
		return fmt.Sprintf("%q", s.values[0])
	case s.values != nil:
		return "one of " + strings.Join(s.values, ", ")
	case s.prefix != "":
		return fmt.Sprintf("a string that starts with %q", s.prefix)
	}
	var choices []string
	for kind := jsondoc.Object; kind >= jsondoc.Null; kind >>= 1 {
		switch {
		case s.kinds&kind == 0:
		case kind == jsondoc.Number && s.isUnsigned:
			choices = append(choices, "an integer from 0")
		case kind == jsondoc.Number && s.isInteger:
			choices = append(choices, "an integer")
		case s.isNonEmpty:
			choices = append(choices, kind.String()+" that is not empty")
		default:
			choices = append(choices, kind.String())
		}
	}
	return strings.Join(choices, " or ")
}

// The primitive schemas.
var (
	anyValue        = &Schema{kinds: ^jsondoc.Missing}
	anyObject       = newObject()
	boolean         = &Schema{kinds: jsondoc.Bool}
	anyString       = &Schema{kinds: jsondoc.String}
	nonEmptyString  = &Schema{kinds: jsondoc.String, isNonEmpty: true}
	integer         = &Schema{kinds: jsondoc.Number, isInteger: true}
	unsignedInteger = &Schema{kinds: jsondoc.Number, isInteger: true, isUnsigned: true}
)

func requireField(name string, s *Schema) field { return field{name, s, true} }

func allowField(name string, s *Schema) field { return field{name, s, false} }

func newObject(fields ...field) *Schema {
	return (&Schema{kinds: jsondoc.Object}).extendObject(fields...)
}

func newMap(element *Schema) *Schema { return &Schema{kinds: jsondoc.Object, element: element} }

func newArray(element *Schema) *Schema { return &Schema{kinds: jsondoc.Array, element: element} }

func newEnum(values ...string) *Schema { return &Schema{kinds: jsondoc.String, values: values} }

func newPrefixedString(p string) *Schema { return &Schema{kinds: jsondoc.String, prefix: p} }

func allowNull(s *Schema) *Schema {
	nullable := *s
	nullable.kinds |= jsondoc.Null
	return &nullable
}

// extendObject returns a copy of s with each of fields whose name s does not have yet.
func (s *Schema) extendObject(fields ...field) *Schema {
	extended := *s
	extended.fields = slices.Clone(s.fields)
	for _, f := range fields {
		if !slices.ContainsFunc(extended.fields, func(existing field) bool { return existing.name == f.name }) {
			extended.addField(f)
		}
	}
	return &extended
}

func (s *Schema) addField(f field) {
	bit := uint32(1) << len(s.fields)
	if bit == 0 {
		panic("a schema has more than 32 fields")
	}
	s.fields = append(s.fields, f)
	s.fieldsByLength[len(f.name)%len(s.fieldsByLength)] |= bit
}

// newTypedObject returns the schema of an object whose fields are validated only if its "type" is in types.
func newTypedObject(types []string, fields ...field) *Schema {
	s := newObject(requireField("type", anyString)).extendObject(fields...)
	s.types = types
	return s
}
