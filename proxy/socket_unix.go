//go:build unix

package proxy

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

// A socket is a TCP connection that can wait for input without holding a buffer.
type socket struct {
	net.Conn
	raw syscall.RawConn

	readMu sync.Mutex
	read   transfer
	// poll is used only by the goroutine that calls readPooled, which excludes other readers.
	poll pollState

	writeMu sync.Mutex
	write   transfer
}

// A transfer is the call in progress in one direction. Its state is stored here so that a call allocates nothing.
type transfer struct {
	data     []byte
	size     int
	err      error
	callback func(fd uintptr) bool
}

// pollState is the readPooled call in progress.
type pollState struct {
	transfer
	reader io.Reader
	buffer *buffer
	fd     uintptr
	// isActive makes Read non-blocking. isDrained is set after a short read, when another would find no data.
	isActive, isDrained bool
	// readErr repeats a read error, which the kernel reports only once.
	readErr error
}

// newSocket returns conn as a socket, if it is a TCP connection.
func newSocket(conn net.Conn) net.Conn {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	s := &socket{Conn: tcp, raw: raw}
	s.read.callback, s.write.callback, s.poll.callback = s.tryRead, s.tryWrite, s.tryReadPooled
	return s
}

func (s *socket) NetConn() net.Conn { return s.Conn }

// errWouldBlock is a temporary net.Error, so crypto/tls retains a partial record and resumes at the next read.
var errWouldBlock error = syscall.EAGAIN

func readOnce(fd uintptr, data []byte) (int, error) {
	size, err := readDescriptor(fd, data)
	if size == 0 && err == nil {
		return 0, io.EOF
	}
	return size, wrapSyscallError("read", err)
}

func wrapSyscallError(operation string, err error) error {
	if err == nil || err == errWouldBlock { //nolint:errorlint // err is a bare errno
		return err
	}
	return &net.OpError{Op: operation, Net: "tcp", Err: os.NewSyscallError(operation, err)}
}

func (s *socket) Read(data []byte) (size int, err error) {
	switch poll := &s.poll; {
	case len(data) == 0:
		return 0, nil
	case !poll.isActive:
		s.readMu.Lock()
		defer s.readMu.Unlock()
		return s.read.run(s.raw.Read, data)
	case poll.readErr != nil:
		return 0, poll.readErr
	case poll.isDrained && poll.size > 0:
		return 0, errWouldBlock
	default:
		size, err = readOnce(poll.fd, data)
		poll.isDrained = size < len(data)
		if !errors.Is(err, errWouldBlock) {
			poll.readErr = err
		}
		return size, err
	}
}

func (s *socket) Write(data []byte) (int, error) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	return s.write.run(s.raw.Write, data)
}

func (t *transfer) run(waitUntilReady func(func(uintptr) bool) error, data []byte) (int, error) {
	t.data, t.size, t.err = data, 0, nil
	err := waitUntilReady(t.callback)
	t.data = nil
	if err != nil {
		return t.size, err
	}
	return t.size, t.err
}

func (s *socket) tryRead(fd uintptr) bool {
	s.read.size, s.read.err = readOnce(fd, s.read.data)
	return !errors.Is(s.read.err, errWouldBlock)
}

func (s *socket) tryWrite(fd uintptr) bool {
	t := &s.write
	for t.err = nil; t.size < len(t.data) && t.err == nil; {
		size, err := writeDescriptor(fd, t.data[t.size:])
		t.size, t.err = t.size+size, wrapSyscallError("write", err)
	}
	return !errors.Is(t.err, errWouldBlock)
}

// readPooled implements pooledReader.
func (s *socket) readPooled(reader io.Reader) (*buffer, []byte, error) {
	s.poll.reader = reader
	size, err := s.poll.run(s.raw.Read, nil)
	if size == 0 {
		return nil, nil, err
	}
	b := s.poll.buffer
	s.poll.buffer = nil
	// An error that follows data is returned again by the next read.
	return b, b.input[:size], nil
}

// tryReadPooled reads all available data, which may be several TLS records.
func (s *socket) tryReadPooled(fd uintptr) bool {
	poll, b := &s.poll, getBuffer()
	poll.fd, poll.isActive, poll.isDrained, poll.err = fd, true, false, nil
	for poll.err == nil && poll.size < len(b.input) {
		var size int
		size, poll.err = poll.reader.Read(b.input[poll.size:])
		poll.size += size
	}
	poll.isActive = false
	if poll.size > 0 {
		poll.buffer = b
		return true
	}
	b.release()
	return !errors.Is(poll.err, errWouldBlock)
}
