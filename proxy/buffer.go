package proxy

import (
	"io"
	"net"
	"sync"
)

const readBufferSize = 32 << 10

// A buffer is the memory for one read, from the arrival of the data until it has been forwarded.
type buffer struct {
	input []byte
	// decoded is the scratch space of the parser, and output that of a batchWriter.
	decoded, output []byte
}

var bufferPool = sync.Pool{New: func() any { return &buffer{input: make([]byte, readBufferSize)} }}

func getBuffer() *buffer { return bufferPool.Get().(*buffer) }

func (b *buffer) release() {
	if cap(b.output) > 2*readBufferSize {
		b.output = nil
	}
	bufferPool.Put(b)
}

// A pooledReader is a connection that takes a buffer from the pool only once it is readable.
type pooledReader interface {
	// readPooled reads from reader, which is the connection itself or a layer above it, such as TLS.
	readPooled(reader io.Reader) (*buffer, []byte, error)
}

// A connReader reads a connection into pooled buffers.
type connReader struct {
	conn net.Conn
	// socket is nil if conn is not backed by a pooledReader.
	socket pooledReader
}

func newConnReader(conn net.Conn) connReader {
	socket, _ := findLayer[pooledReader](conn)
	return connReader{conn, socket}
}

// read returns either an error, or data in a buffer that the caller must release.
func (r connReader) read() (*buffer, []byte, error) {
	if r.socket != nil {
		return r.socket.readPooled(r.conn)
	}
	b := getBuffer()
	for {
		size, err := r.conn.Read(b.input)
		if size > 0 {
			return b, b.input[:size], nil
		}
		if err != nil {
			b.release()
			return nil, nil, err
		}
	}
}

// A batchWriter joins the segments of one read into one write. It does not copy a single segment.
type batchWriter struct {
	buffer  *buffer
	pending []byte
	// isCopied is set if pending is stored in buffer.output.
	isCopied bool
}

func (w *batchWriter) appendSegment(data []byte) {
	if len(w.pending) == 0 {
		w.pending, w.isCopied = data, false
	} else if len(data) > 0 {
		w.setOutput(append(w.getOutput(), data...))
	}
}

// getOutput returns the pending bytes in a slice that the caller may append to and pass to setOutput.
func (w *batchWriter) getOutput() []byte {
	if w.isCopied {
		return w.pending
	}
	return append(w.buffer.output[:0], w.pending...)
}

func (w *batchWriter) setOutput(output []byte) {
	w.buffer.output, w.pending, w.isCopied = output, output, true
}

func (w *batchWriter) flush(conn net.Conn) (err error) {
	if len(w.pending) > 0 {
		_, err = conn.Write(w.pending)
	}
	w.pending, w.isCopied = nil, false
	return err
}
