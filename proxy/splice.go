package proxy

import (
	"context"
	"errors"
	"io"
	"net"
)

// splice copies both directions until both have ended or ctx is cancelled. It propagates half-closes and resets.
func splice(ctx context.Context, a, b net.Conn) {
	closeBoth := func() {
		a.Close()
		b.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()

	copyDirection := func(dst, src net.Conn) {
		switch readErr := copyUntilError(dst, src); {
		case readErr == nil:
			// The other direction forwards what dst sent before it failed, and then ends.
		case !errors.Is(readErr, io.EOF) && ctx.Err() == nil:
			resetConn(dst)
			src.Close()
		case closeWrite(dst) != nil:
			closeBoth()
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		copyDirection(a, b)
	}()
	copyDirection(b, a)
	<-done
}

// copyUntilError returns the error of reading src, or nil if a write to dst failed.
func copyUntilError(dst, src net.Conn) error {
	for reader := newConnReader(src); ; {
		b, data, err := reader.read()
		if err != nil {
			return err
		}
		_, err = dst.Write(data)
		b.release()
		if err != nil {
			return nil //nolint:nilerr // see above
		}
	}
}
