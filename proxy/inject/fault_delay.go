package inject

import (
	"time"

	"github.com/uhp-probe/uhp-probe/proxy"
)

var delayDefinition = &definition{
	name: "delay", kind: Valid,
	description: "Pause the stream.",
	parameters: []*parameter{
		{"duration", "1s", "the length of a pause", parseDuration},
		newAfterParameter("1", 0, "the number of events before the pause; 0 also applies to a response that is not a stream"),
		{"every", "", "pause again after every N further events", newIntegerParser(1, maxCount)},
	},
	newFault: func(a arguments) fault {
		return delayFault{getArgument[time.Duration](a, "duration"), getArgument[int](a, "after"), getArgument[int](a, "every")}
	},
}

type delayFault struct {
	duration     time.Duration
	after, every int
}

func (f delayFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return &eventCounter{ClientWriter: next, target: x, onCount: func(count int, _ []byte) error {
		if isRepeat := f.every > 0 && count > f.after && (count-f.after)%f.every == 0; count != f.after && !isRepeat {
			return nil
		}
		x.recordModification()
		return x.waitFor(f.duration)
	}}
}
