package inject

import (
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/proxy"
)

var dropResponseDefinition = &definition{
	name: "drop-response", kind: Broken, scope: scopeAnyResponse,
	description: "Let the server finish its response, send none of it, and reset the connection.",
	newFault:    func(arguments) fault { return dropResponseFault{} },
}

type dropResponseFault struct{}

func (dropResponseFault) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return droppingWriter{next, x}
}

type droppingWriter struct {
	proxy.ClientWriter
	target *target
}

func (w droppingWriter) WriteHeader(int, http.Header) error {
	w.target.recordInjection(traffic.Injection{IsInterruption: true})
	return nil
}

// WriteChunk reports a disconnect, which no failed write can reveal.
func (w droppingWriter) WriteChunk([]byte) error { return w.target.client.Context().Err() }

func (w droppingWriter) End(http.Header) error {
	w.Abort()
	return errFinished
}
