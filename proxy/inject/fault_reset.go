package inject

import (
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/proxy"
)

var resetDefinition = &definition{
	name: "reset", kind: Broken, parameters: interruptionParameters,
	description: "Reset the connection, or the HTTP/2 stream, before the terminal event.",
	newFault:    func(a arguments) fault { return resetFault{getArgument[int](a, "after")} },
}

// resetDelay lets the client read the preceding events, because many clients discard unread data on a reset.
const resetDelay = 100 * time.Millisecond

type resetFault struct{ after int }

func (f resetFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return callAfter(f.after, next, x, func([]byte) error {
		if err := x.waitFor(resetDelay); err != nil {
			return err
		}
		x.recordInjection(traffic.Injection{IsInterruption: true})
		next.Abort()
		return errFinished
	})
}
