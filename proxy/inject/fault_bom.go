package inject

import (
	"bytes"

	"github.com/uhp-probe/uhp-probe/proxy"
)

var bomDefinition = &definition{
	name: "bom", kind: Valid,
	description: "Begin the stream with a UTF-8 byte order mark.",
	newFault:    func(arguments) fault { return bomFault{} },
}

type bomFault struct{}

func (bomFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return chunkWriter{next, func(block []byte) error {
		// A second BOM, from a repeated specification, would be invalid.
		if !x.hasFired.Load() && !bytes.HasPrefix(block, []byte(bom)) {
			block = append([]byte(bom), block...)
		}
		x.recordModification()
		return next.WriteChunk(block)
	}}
}
