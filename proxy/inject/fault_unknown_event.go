package inject

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/uhp-probe/uhp-probe/proxy"
)

var unknownEventDefinition = &definition{
	name: "unknown-event", kind: Valid,
	description: "Insert an event of an unknown type, and renumber the later events.",
	parameters:  []*parameter{newAfterParameter("1", 1, "the number of events before it")},
	newFault:    func(a arguments) fault { return unknownEventFault{getArgument[int](a, "after")} },
}

const unknownEventType = "response.uhp_probe_unknown"

type unknownEventFault struct{ after int }

func (f unknownEventFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	// A repeated or missing sequence number would make the stream invalid.
	renumberer := eventEditor(func(e event) []byte {
		if !x.hasFired.Load() {
			return nil
		}
		start, end := e.findMember("sequence_number")
		number, err := strconv.Atoi(string(e.data[start:end]))
		if err != nil {
			return nil
		}
		e.data = slices.Concat(e.data[:start], []byte(strconv.Itoa(number+1)), e.data[end:])
		return e.encodeBlock()
	}).wrapWriter(next, x)

	return callAfter(f.after, renumberer, x, func(block []byte) error {
		previous, _ := parseEvent(block)
		start, end := previous.findMember("sequence_number")
		number, _ := strconv.Atoi(string(previous.data[start:end])) // if the server sends none, any number is valid
		unknown := event{data: fmt.Appendf(nil, `{"type":%q,"sequence_number":%d}`, unknownEventType, number+1)}
		if bytes.HasPrefix(block, []byte("event:")) || bytes.Contains(block, []byte("\nevent:")) {
			unknown.otherLines = []byte("event: " + unknownEventType + "\n")
		}
		x.recordModification()
		return next.WriteChunk(unknown.encodeBlock())
	})
}
