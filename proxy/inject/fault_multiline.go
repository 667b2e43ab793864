package inject

import (
	"bytes"
	"slices"
)

var multilineDefinition = &definition{
	name: "multiline", kind: Valid,
	description: "Spread the JSON object of each event over several data lines.",
	newFault:    func(arguments) fault { return eventEditor(splitDataLines) },
}

// splitDataLines breaks the data inside the outer braces, where the LF that a client inserts is JSON whitespace.
func splitDataLines(e event) []byte {
	if !e.hasObject() {
		return nil
	}
	e.data = slices.Insert(e.data, bytes.LastIndexByte(e.data, '}'), '\n')
	e.data = slices.Insert(e.data, bytes.IndexByte(e.data, '{')+1, '\n')
	return e.encodeBlock()
}
