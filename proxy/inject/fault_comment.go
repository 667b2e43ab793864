package inject

import "slices"

var commentDefinition = &definition{
	name: "comment", kind: Valid,
	description: "Add a keep-alive comment before each event, and a comment line inside it.",
	newFault:    func(arguments) fault { return eventEditor(addComments) },
}

func addComments(e event) []byte {
	e.otherLines = slices.Concat([]byte(": keep-alive\n\n"), e.otherLines, []byte(": injected comment\n"))
	return e.encodeBlock()
}
