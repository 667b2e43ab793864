package inject

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/uhp-probe/uhp-probe/internal/wire/contentencoding"
	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
	"github.com/uhp-probe/uhp-probe/proxy"
)

// errFinished is returned by a fault that has called End or Abort before the end of the server's response.
var errFinished = errors.New("a fault has finished the response")

// A responseWriter builds the chain of writers for one response, once its header is known:
//
//	decoder → blockSplitter → faults → compressingWriter → client
//
// A response that is not an event stream passes only the faults.
type responseWriter struct {
	client  proxy.Client
	targets []*target
	// chain is nil before WriteHeader.
	chain proxy.ClientWriter

	// decoderMu lets the exchange's cancellation close decoder, because a failed exchange may get neither End nor Abort.
	decoderMu sync.Mutex
	decoder   *contentencoding.Decoder
}

func (w *responseWriter) WriteHeader(status int, header http.Header) error {
	w.chain = w.client
	hasBody := http1.HasResponseBody(w.targets[0].request.Method, status)
	isStream := hasBody && status/100 == 2 && strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), "text/event-stream")
	encoding := contentencoding.ParseHeader(header)
	if isStream && encoding != "" {
		isStream = w.openDecoder(encoding)
	}
	targets := slices.DeleteFunc(w.targets, func(x *target) bool { return !isStream && x.requiresStream() })
	if len(targets) == 0 {
		return w.chain.WriteHeader(status, header)
	}
	if header = header.Clone(); hasBody {
		header.Del("Content-Length")
	}
	for _, x := range targets {
		x.isStream = isStream
	}
	if isStream {
		w.chain = &blockSplitter{ClientWriter: buildChain(newCompressingWriter(w.client, encoding), targets)}
	} else {
		w.chain = buildChain(w.client, targets)
	}
	return ignoreFinished(w.chain.WriteHeader(status, header))
}

// openDecoder reports whether encoding is supported.
func (w *responseWriter) openDecoder(encoding string) bool {
	decoder, err := contentencoding.NewDecoder(encoding, nil, func(data []byte) error {
		// Closing a decoder can produce output.
		if err := w.client.Context().Err(); err != nil {
			return err
		}
		return w.chain.WriteChunk(data)
	})
	if err != nil {
		return false
	}
	w.decoder = decoder
	context.AfterFunc(w.client.Context(), func() { _ = w.closeDecoder() }) // nothing can be written any more
	return true
}

func (w *responseWriter) closeDecoder() error {
	w.decoderMu.Lock()
	defer w.decoderMu.Unlock()
	if w.decoder == nil {
		return nil
	}
	return w.decoder.Close()
}

func (w *responseWriter) WriteChunk(data []byte) error {
	if w.decoder == nil {
		return ignoreFinished(w.chain.WriteChunk(data))
	}
	w.decoderMu.Lock()
	defer w.decoderMu.Unlock()
	return ignoreFinished(w.decoder.Push(data))
}

func (w *responseWriter) End(trailer http.Header) error {
	err := w.closeDecoder()
	if err == nil || errors.Is(err, contentencoding.ErrTruncated) {
		err = w.chain.End(trailer)
	}
	if err = ignoreFinished(err); err != nil {
		w.chain.Abort()
	}
	return err
}

func (w *responseWriter) Abort() {
	if w.chain == nil {
		w.chain = w.client
	}
	w.chain.Abort()
}

func ignoreFinished(err error) error {
	if errors.Is(err, errFinished) {
		return nil
	}
	return err
}
