package inject

import (
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/proxy"
)

var stallDefinition = &definition{
	name: "stall", kind: Broken, parameters: interruptionParameters,
	description: "Stop sending, even keep-alives, until the client closes the connection.",
	newFault:    func(a arguments) fault { return stallFault{getArgument[int](a, "after")} },
}

type stallFault struct{ after int }

func (f stallFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return callAfter(f.after, next, x, func([]byte) error {
		x.recordInjection(traffic.Injection{IsInterruption: true, IsStall: true})
		// The client may retry before it closes this connection.
		x.client.EndObservation()
		<-x.client.Context().Done()
		next.Abort()
		return errFinished
	})
}
