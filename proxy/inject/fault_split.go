package inject

import (
	"bytes"
	"iter"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/uhp-probe/uhp-probe/proxy"
)

var splitDefinition = &definition{
	name: "split", kind: Valid, scope: scopeAnyResponse,
	description: "Divide each event into chunks, inside lines and UTF-8 characters.",
	parameters: []*parameter{
		{"size", "", "divide after every N bytes instead", newIntegerParser(1, maxCount)},
		{"pause", "1ms", "the pause between chunks, so that the client reads them separately", parseDuration},
	},
	newFault: func(a arguments) fault {
		return splitFault{getArgument[int](a, "size"), getArgument[time.Duration](a, "pause")}
	},
}

type splitFault struct {
	size  int
	pause time.Duration
}

func (f splitFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return chunkWriter{next, func(block []byte) error {
		start := 0
		for end := range f.iterateOffsets(block) {
			if end <= start || end >= len(block) {
				continue
			}
			x.recordModification()
			if err := next.WriteChunk(block[start:end]); err != nil {
				return err
			}
			if err := x.waitFor(f.pause); err != nil {
				return err
			}
			start = end
		}
		return next.WriteChunk(block[start:])
	}}
}

// iterateOffsets yields the offsets at which to divide block, in ascending order. Without a size, their number is
// constant, so that the pauses do not grow with the size of an event.
func (f splitFault) iterateOffsets(block []byte) iter.Seq[int] {
	if f.size > 0 {
		return func(yield func(int) bool) {
			for offset := f.size; offset < len(block) && yield(offset); {
				offset += f.size
			}
		}
	}
	isMultibyte := func(r rune) bool { return r >= utf8.RuneSelf }
	offsets := []int{
		2, // inside the first field name
		len(block) / 2,
		len(block) - 1, // inside the blank line
		bytes.IndexFunc(block, isMultibyte) + 1, bytes.LastIndexFunc(block, isMultibyte) + 1,
	}
	slices.Sort(offsets)
	return slices.Values(offsets)
}
