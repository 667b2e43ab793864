package inject

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/proxy"
)

// A localResponse is a fault of scopeRequest that sends a constant response.
type localResponse struct {
	injection traffic.Injection
	header    http.Header
	body      string
}

func (f localResponse) wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter {
	return localWriter{next, f, x}
}

type localWriter struct {
	proxy.ClientWriter
	localResponse
	target *target
}

func (w localWriter) End(http.Header) error {
	w.target.recordInjection(w.injection)
	w.target.client.EndObservation()
	header := w.header.Clone()
	header.Set("Content-Length", strconv.Itoa(len(w.body)))
	header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
	return errors.Join(w.WriteHeader(w.injection.Status, header), w.WriteChunk([]byte(w.body)), w.ClientWriter.End(nil))
}
