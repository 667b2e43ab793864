package proxy

import (
	"bytes"
	"fmt"
	"maps"
	"net"
	"net/http"

	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
)

// A ClientWriter sends one response to the client, independently of the HTTP version. Each call is flushed. The
// sequence is WriteHeader, any number of WriteChunk, then End; Abort may replace the rest of it at any point.
// Calls are never concurrent. They may block, and that time is not attributed to the server.
type ClientWriter interface {
	// WriteHeader sends the final status and header. Observers share header, so a wrapper must clone it before
	// modifying it, and must remove Content-Length if it changes the length of the body.
	WriteHeader(status int, header http.Header) error
	// WriteChunk sends body bytes without chunked framing, with Content-Encoding not decoded. data is valid only
	// during the call.
	WriteChunk(data []byte) error
	// End completes the response. trailer may be nil.
	End(trailer http.Header) error
	// Abort resets the connection or the HTTP/2 stream.
	Abort()
}

// http1Writer frames a response for an HTTP/1 client. Responses that are relayed unchanged do not use it.
type http1Writer struct {
	conn          net.Conn
	method, proto string
	// reset implements Abort. Error responses, which never abort, leave it nil.
	reset func()
	// mustClose is set if the connection cannot be reused after this response.
	mustClose          bool
	hasBody, isChunked bool
	isFinished         bool
}

func (w *http1Writer) WriteHeader(status int, header http.Header) error {
	header = maps.Clone(header)
	if header == nil {
		header = http.Header{}
	}
	w.hasBody = http1.HasResponseBody(w.method, status)
	if w.hasBody && header["Content-Length"] == nil {
		if w.isChunked = w.proto != "HTTP/1.0"; w.isChunked {
			header["Transfer-Encoding"] = []string{"chunked"}
		} else {
			w.mustClose = true
		}
	}
	if w.mustClose {
		header["Connection"] = []string{"close"}
	}
	return w.writeBlock(fmt.Sprintf("HTTP/1.1 %03d %s\r\n", status, http.StatusText(status)), header)
}

func (w *http1Writer) WriteChunk(data []byte) error {
	if len(data) == 0 || !w.hasBody {
		return nil
	}
	if w.isChunked {
		data = fmt.Appendf(nil, "%x\r\n%s\r\n", len(data), data)
	}
	_, err := w.conn.Write(data)
	return err
}

func (w *http1Writer) End(trailer http.Header) error {
	w.isFinished = true
	if !w.isChunked {
		return nil
	}
	return w.writeBlock("0\r\n", trailer)
}

func (w *http1Writer) Abort() {
	w.isFinished, w.mustClose = true, true
	w.reset()
}

func (w *http1Writer) writeBlock(firstLine string, fields http.Header) error {
	block := bytes.NewBufferString(firstLine)
	_ = fields.Write(block) // a bytes.Buffer does not fail
	block.WriteString("\r\n")
	_, err := block.WriteTo(w.conn)
	return err
}

// handlerWriter is the ClientWriter of a request that net/http serves.
type handlerWriter struct {
	http.ResponseWriter
	// deferFlush lets the next call share a write with the one after it.
	deferFlush            bool
	isFinished, isAborted bool
}

func (w *handlerWriter) WriteHeader(status int, header http.Header) error {
	// A nil value keeps net/http from adding its own.
	dst := w.Header()
	dst["Date"], dst["Content-Type"], dst["Content-Length"] = nil, nil, nil
	copyEndToEnd(dst, header)
	// net/http panics for a status below 100, which HTTP/2 cannot carry.
	if status < http.StatusContinue {
		status = http.StatusBadGateway
	}
	w.ResponseWriter.WriteHeader(status)
	return w.flush()
}

func (w *handlerWriter) WriteChunk(data []byte) error {
	if _, err := w.Write(data); err != nil {
		return err
	}
	return w.flush()
}

// End takes effect when the handler returns.
func (w *handlerWriter) End(trailer http.Header) error {
	w.isFinished = true
	for name, values := range trailer {
		w.Header()[http.TrailerPrefix+name] = values
	}
	return nil
}

// Abort takes effect in resetIfAborted.
func (w *handlerWriter) Abort() { w.isFinished, w.isAborted = true, true }

// resetIfAborted must be the last call of the handler.
func (w *handlerWriter) resetIfAborted() {
	if w.isAborted {
		panic(http.ErrAbortHandler)
	}
}

func (w *handlerWriter) flush() error {
	if w.deferFlush {
		w.deferFlush = false
		return nil
	}
	return http.NewResponseController(w.ResponseWriter).Flush()
}
