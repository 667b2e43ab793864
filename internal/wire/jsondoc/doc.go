// Package jsondoc indexes a JSON text in one pass, so that any number of rules
// can then read it without parsing again and without allocating.
package jsondoc

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// A text that exceeds these limits is not inspected, and is neither valid nor invalid.
const (
	MaxDepth  = 256
	MaxValues = 1 << 20
)

// Errors of Parse, which may also return memlimit.ErrExhausted.
var (
	ErrSyntax  = errors.New("not JSON")
	ErrTooDeep = fmt.Errorf("JSON nested deeper than %d levels", MaxDepth)
	ErrTooMany = fmt.Errorf("JSON with more than %d values", MaxValues)
)

// node is one value. Nodes are in text order, so a container's members follow it directly.
type node struct {
	start, end       uint32 // offsets of the value in text
	keyStart, keyEnd uint32 // offsets of the member name in text or, if isKeyEscaped, in unescaped
	// next is the index of the first node after this node's members. While Parse is inside a container, it is the
	// index of the enclosing container.
	next uint32
	// last is the index of a container's last member, and previous that of the member before this one; 0 means none.
	last, previous          uint32
	kind                    Kind
	isEscaped, isKeyEscaped bool
}

// Doc holds the index of one text at a time.
type Doc struct {
	text  []byte
	nodes []node
	// The capacity of unescaped has the contents of each escaped string that was read, at its offset in text.
	unescaped     memlimit.Buffer
	input         bytes.Buffer
	decoder       jsontext.Decoder
	memory        *memlimit.Limiter
	reservedBytes int
}

// maxUnreservedSize is the size of a text or index up to which no memory is reserved.
const maxUnreservedSize = 16 << 10

var pool = sync.Pool{New: func() any { return new(Doc) }}

// AcquireDoc returns a pooled Doc that reserves from memory, which may be nil. The caller must Release it.
func AcquireDoc(memory *memlimit.Limiter) *Doc {
	d := pool.Get().(*Doc)
	d.memory = memory
	return d
}

// Release returns d to the pool and releases its reservation. Every Value of d becomes invalid.
func (d *Doc) Release() {
	const maxPooledSize = 256 << 10
	d.memory.Release(d.reservedBytes)
	if len(d.text) > maxPooledSize {
		d.decoder = jsontext.Decoder{} // it refers to the text
	}
	d.text, d.input, d.memory, d.reservedBytes = nil, bytes.Buffer{}, nil, 0
	if cap(d.unescaped.Bytes()) > maxPooledSize {
		d.unescaped.Free()
	}
	if cap(d.nodes) <= maxPooledSize/8 {
		pool.Put(d)
	}
}

// Parse indexes text, which must not change while the result is in use. Values from an earlier Parse of d become
// invalid. Like clients, it accepts duplicate names and invalid UTF-8.
func (d *Doc) Parse(text []byte) (Value, error) {
	d.text, d.nodes = text, d.nodes[:0]
	if len(text) > maxUnreservedSize && !d.reserveMemory(0) {
		return Value{}, memlimit.ErrExhausted
	}
	if err := d.indexValues(); err != nil {
		return Value{}, err
	}
	return Value{doc: d}, nil
}

var lenientOptions = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

var kindByToken = [256]Kind{'n': Null, 't': Bool, 'f': Bool, '0': Number, '"': String, '[': Array, '{': Object}

// indexValues appends one node for each value of d.text.
func (d *Doc) indexValues() error {
	d.input = *bytes.NewBuffer(d.text)
	d.decoder.Reset(&d.input, lenientOptions...)
	var (
		text        = d.text
		hasEscapes  = bytes.IndexByte(text, '\\') >= 0
		n           node
		end, depth  uint32
		container   uint32 // index of the innermost open container, if depth > 0
		expectsName bool
	)
	for {
		token, err := d.decoder.ReadToken()
		if err != nil {
			return ErrSyntax
		}
		start, kind := end, kindByToken[token.Kind()]
		for c := text[start]; c <= ' ' || c == ',' || c == ':'; c = text[start] {
			start++
		}
		end = uint32(d.decoder.InputOffset())
		isEscaped := hasEscapes && kind == String && bytes.IndexByte(text[start:end], '\\') >= 0

		switch {
		case kind == Missing: // a closing bracket
			closed := &d.nodes[container]
			container, closed.next, closed.end = closed.next, uint32(len(d.nodes)), end
			depth--
		case expectsName:
			if n.keyStart, n.keyEnd, n.isKeyEscaped = start+1, end-1, isEscaped; isEscaped {
				name := d.unescapeString(start, end)
				n.keyStart, n.keyEnd = start, start+uint32(copy(d.unescaped.Bytes()[start:end], name))
			}
			expectsName = false
			continue
		default:
			index := uint32(len(d.nodes))
			if len(d.nodes) == cap(d.nodes) {
				if err := d.growIndex(); err != nil {
					return err
				}
			}
			n.start, n.end, n.next, n.kind, n.isEscaped = start, end, index+1, kind, isEscaped
			if depth > 0 {
				n.previous, d.nodes[container].last = d.nodes[container].last, index
			}
			if kind == Object || kind == Array {
				if depth++; depth > MaxDepth {
					return ErrTooDeep
				}
				n.next, container = container, index
			}
			d.nodes, n = append(d.nodes, n), node{}
		}

		if depth == 0 {
			if len(bytes.TrimLeft(text[end:], " \t\r\n")) > 0 {
				return ErrSyntax
			}
			return nil
		}
		expectsName = d.nodes[container].kind == Object
	}
}

func (d *Doc) growIndex() error {
	if len(d.nodes) == MaxValues {
		return ErrTooMany
	}
	capacity := min(max(16, 2*len(d.nodes)), MaxValues)
	if !d.reserveMemory(capacity) {
		return memlimit.ErrExhausted
	}
	d.nodes = append(make([]node, 0, capacity), d.nodes...)
	return nil
}

// reserveMemory reserves an index of nodeCount nodes, which can be sixteen times the size of the text, and an
// unescaped copy of the text.
func (d *Doc) reserveMemory(nodeCount int) bool {
	extraBytes := nodeCount*int(unsafe.Sizeof(node{})) - d.reservedBytes
	if bytes.IndexByte(d.text, '\\') >= 0 {
		extraBytes += len(d.text)
	}
	if extraBytes <= maxUnreservedSize {
		return true
	}
	if !d.memory.Reserve(extraBytes) {
		return false
	}
	d.reservedBytes += extraBytes
	return true
}

// unescapeString returns the contents of the quoted string between the offsets start and end of d.text. They are at
// the same offset in d.unescaped, unless replacing invalid UTF-8 makes them longer than the string.
func (d *Doc) unescapeString(start, end uint32) []byte {
	d.unescaped.Limit = math.MaxInt
	_ = d.unescaped.Grow(len(d.text)) // it has no Limiter, because reserveMemory covers it
	// The only possible error is for invalid UTF-8, which is replaced.
	contents, _ := jsontext.AppendUnquote(d.unescaped.Bytes()[start:start:end], d.text[start:end])
	return slices.Clip(contents)
}
