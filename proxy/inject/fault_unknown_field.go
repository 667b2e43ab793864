package inject

import (
	"bytes"
	"slices"
)

var unknownFieldDefinition = &definition{
	name: "unknown-field", kind: Valid,
	description: "Add an unknown member to the JSON object of each event.",
	newFault:    func(arguments) fault { return eventEditor(addUnknownMember) },
}

func addUnknownMember(e event) []byte {
	if !e.hasObject() {
		return nil
	}
	member := `"uhp_probe_unknown":{"values":[1,null,"text"]}`
	end := bytes.LastIndexByte(e.data, '}')
	if !bytes.HasSuffix(bytes.TrimSpace(e.data[:end]), []byte("{")) {
		member = "," + member
	}
	e.data = slices.Insert(e.data, end, []byte(member)...)
	return e.encodeBlock()
}
