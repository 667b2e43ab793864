package inject

import (
	"cmp"
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/proxy"
)

var truncateDefinition = &definition{
	name: "truncate", kind: Broken, parameters: interruptionParameters,
	description: "End the stream cleanly, before its terminal event.",
	newFault:    func(a arguments) fault { return truncateFault{getArgument[int](a, "after")} },
}

type truncateFault struct{ after int }

func (f truncateFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return callAfter(f.after, closeAnnouncer{next}, x, func([]byte) error {
		x.recordInjection(traffic.Injection{IsInterruption: true})
		return cmp.Or(next.End(nil), errFinished)
	})
}

// closeAnnouncer keeps an HTTP/1 client from sending its retry on a connection that the proxy is about to close.
type closeAnnouncer struct{ proxy.ClientWriter }

func (w closeAnnouncer) WriteHeader(status int, header http.Header) error {
	header.Set("Connection", "close")
	return w.ClientWriter.WriteHeader(status, header)
}
