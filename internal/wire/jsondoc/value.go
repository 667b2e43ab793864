package jsondoc

import (
	"iter"
	"math"
	"strconv"
)

// Kind is the JSON type of a value. Each kind is one bit, so a Kind can also be a set.
type Kind uint8

// The kinds. The zero Value is Missing.
const (
	Missing Kind = 0
	Null    Kind = 1 << iota
	Bool
	Number
	String
	Array
	Object
)

var kindNames = map[Kind]string{
	Missing: "nothing", Null: "null", Bool: "a boolean", Number: "a number",
	String: "a string", Array: "an array", Object: "an object",
}

// String returns the name of a single kind with its article, such as "a number".
func (k Kind) String() string { return kindNames[k] }

// Value refers to a node of a Doc. The zero Value is missing and supports every method, so lookups can be chained
// without checks.
type Value struct {
	doc   *Doc
	index uint32
}

// GetKind returns the JSON type of v.
func (v Value) GetKind() Kind {
	if v.doc == nil {
		return Missing
	}
	return v.doc.nodes[v.index].kind
}

// Exists reports whether v is present, even as null.
func (v Value) Exists() bool { return v.doc != nil }

// IsSet reports whether v is present and not null.
func (v Value) IsSet() bool { return v.GetKind() > Null }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v.GetKind() == Object }

// GetRaw returns the source text of v.
func (v Value) GetRaw() []byte {
	if v.doc == nil {
		return nil
	}
	n := &v.doc.nodes[v.index]
	return v.doc.text[n.start:n.end]
}

// GetName returns the member name of v in its object.
func (v Value) GetName() []byte {
	if v.doc == nil {
		return nil
	}
	return v.doc.getMemberName(&v.doc.nodes[v.index])
}

func (d *Doc) getMemberName(n *node) []byte {
	if n.isKeyEscaped {
		return d.unescaped.Bytes()[n.keyStart:n.keyEnd]
	}
	return d.text[n.keyStart:n.keyEnd]
}

// Get returns the member called name. Of duplicates it returns the last, as clients do.
func (v Value) Get(name string) Value {
	if v.GetKind() != Object {
		return Value{}
	}
	for i := v.doc.nodes[v.index].last; ; i = v.doc.nodes[i].previous {
		if i = v.doc.findNameOfLength(i, len(name)); i == 0 {
			return Value{}
		}
		if string(v.doc.getMemberName(&v.doc.nodes[i])) == name {
			return Value{v.doc, i}
		}
	}
}

// findNameOfLength searches backward from the member at index, and returns 0 if there is no match. This loop has no
// call, so its variables stay in registers.
func (d *Doc) findNameOfLength(index uint32, length int) uint32 {
	for nodes := d.nodes; index != 0; {
		n := &nodes[index]
		if int(n.keyEnd-n.keyStart) == length {
			break
		}
		index = n.previous
	}
	return index
}

// All yields the elements of an array or the members of an object.
func (v Value) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.doc == nil {
			return
		}
		nodes := v.doc.nodes
		for i, end := v.index+1, nodes[v.index].next; i < end; i = nodes[i].next {
			if !yield(Value{v.doc, i}) {
				return
			}
		}
	}
}

// Len returns the number of elements or members.
func (v Value) Len() int {
	n := 0
	for range v.All() {
		n++
	}
	return n
}

// Bytes returns the contents of a string, or nil for any other kind. The result is valid as long as v is.
func (v Value) Bytes() []byte {
	if v.GetKind() != String {
		return nil
	}
	n := &v.doc.nodes[v.index]
	if n.isEscaped {
		return v.doc.unescapeString(n.start, n.end)
	}
	return v.doc.text[n.start+1 : n.end-1]
}

// GetText returns a copy of the contents of a string, or "" for any other kind.
func (v Value) GetText() string { return string(v.Bytes()) }

// EqualsString reports whether v is the string s.
func (v Value) EqualsString(s string) bool { return v.GetKind() == String && string(v.Bytes()) == s }

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.GetKind() == Bool && v.GetRaw()[0] == 't' }

// IsFalse reports whether v is the boolean false.
func (v Value) IsFalse() bool { return v.GetKind() == Bool && v.GetRaw()[0] == 'f' }

// GetInt returns v if it is an integer. As in JSON Schema, 1.0 and 1e3 are integers.
func (v Value) GetInt() (int64, bool) {
	if v.GetKind() != Number {
		return 0, false
	}
	raw, n := v.GetRaw(), int64(0)
	// Nearly every number is a short run of digits.
	const maxExactDigits = 18
	for i, c := range raw {
		if c-'0' > 9 || i == maxExactDigits {
			return parseInteger(raw)
		}
		n = 10*n + int64(c-'0')
	}
	return n, true
}

func parseInteger(raw []byte) (int64, bool) {
	if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(string(raw), 64)
	if err != nil || f != math.Trunc(f) {
		return 0, false
	}
	const maxMagnitude = 1 << 62
	return int64(max(-maxMagnitude, min(f, maxMagnitude))), true
}

// GetPath returns the JSONPath of v, such as "$.output[2].type".
func (v Value) GetPath() string {
	path := []byte("$")
	for current := (Value{doc: v.doc}); current.index != v.index; {
		elementIndex := 0
		for member := range current.All() {
			if v.index < v.doc.nodes[member.index].next {
				if current.IsObject() {
					path = append(append(path, '.'), member.GetName()...)
				} else {
					path = append(strconv.AppendInt(append(path, '['), int64(elementIndex), 10), ']')
				}
				current = member
				break
			}
			elementIndex++
		}
	}
	return string(path)
}
