package inject

import (
	"bytes"

	"github.com/uhp-probe/uhp-probe/proxy"
)

var crlfDefinition = &definition{
	name: "crlf", kind: Valid,
	description: "End each line with CRLF.",
	newFault:    func(arguments) fault { return crlfFault{} },
}

type crlfFault struct{}

func (crlfFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return chunkWriter{next, func(block []byte) error {
		x.recordModification()
		return next.WriteChunk(bytes.ReplaceAll(block, []byte("\n"), []byte("\r\n")))
	}}
}
