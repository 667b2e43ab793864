package jsondoc

import (
	"strconv"
	"strings"
)

// FollowPath returns v and each value below it on path, which has the form that GetPath returns. It stops at the first
// step that does not exist, and returns nil if path is not a JSONPath.
func (v Value) FollowPath(path string) []Value {
	rest, isJSONPath := strings.CutPrefix(path, "$")
	if !isJSONPath {
		return nil
	}
	var values []Value
	for v.Exists() {
		values = append(values, v)
		if rest == "" {
			break
		}
		end := len(rest)
		if i := strings.IndexAny(rest[1:], ".["); i >= 0 {
			end = i + 1
		}
		if rest[0] == '.' {
			v = v.Get(rest[1:end])
		} else {
			v = v.getElement(strings.TrimSuffix(rest[1:end], "]"))
		}
		rest = rest[end:]
	}
	return values
}

func (v Value) getElement(index string) Value {
	remaining, err := strconv.Atoi(index)
	if err != nil || v.GetKind() != Array {
		return Value{}
	}
	for element := range v.All() {
		if remaining--; remaining == -1 {
			return element
		}
	}
	return Value{}
}

// GetSpan returns the offsets of v in the parsed text. v must exist.
func (v Value) GetSpan() (start, end int) {
	n := &v.doc.nodes[v.index]
	return int(n.start), int(n.end)
}
