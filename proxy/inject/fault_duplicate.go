package inject

import "github.com/uhp-probe/uhp-probe/proxy"

var duplicateDefinition = &definition{
	name: "duplicate", kind: Broken,
	description: "Send one event twice, with the same sequence number.",
	parameters:  []*parameter{newAfterParameter("6", 1, "the position of the event, from 1")},
	newFault:    func(a arguments) fault { return duplicateFault{getArgument[int](a, "after")} },
}

type duplicateFault struct{ after int }

func (f duplicateFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return callAfter(f.after, next, x, func(block []byte) error {
		x.recordModification()
		return next.WriteChunk(block)
	})
}
