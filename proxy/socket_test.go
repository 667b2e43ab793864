package proxy

import (
	"crypto/tls"
	"net"
	"net/http/httptest"
	"testing"

	"golang.org/x/net/nettest"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func newSocketPair(t testing.TB) (client, server net.Conn) {
	l := listenOnLoopback(t)
	client, server = newSocket(must(net.Dial("tcp", l.Addr().String()))), newSocket(must(l.Accept()))
	t.Cleanup(func() {
		client.Close()
		server.Close()
	})
	return client, server
}

func TestSocketImplementsNetConn(t *testing.T) {
	nettest.TestConn(t, func() (client, server net.Conn, stop func(), err error) {
		client, server = newSocketPair(t)
		return client, server, func() {}, nil
	})
}

// bytewiseConn splits each TLS record across many socket reads.
type bytewiseConn struct{ net.Conn }

func (c bytewiseConn) Write(data []byte) (int, error) {
	for index := range data {
		if _, err := c.Conn.Write(data[index : index+1]); err != nil {
			return index, err
		}
	}
	return len(data), nil
}

func TestPooledReadResumesInsideTLSRecord(t *testing.T) {
	certificateSource := httptest.NewTLSServer(nil)
	certificateSource.Close()
	client, server := newSocketPair(t)
	secured := tls.Server(server, certificateSource.TLS)
	go func() {
		conn := tls.Client(bytewiseConn{client}, &tls.Config{InsecureSkipVerify: true})
		defer conn.Close()
		for range 50 {
			must(conn.Write([]byte("x")))
		}
	}()
	testenv.RequireNoError(t, secured.Handshake())
	reader, byteCount := newConnReader(secured), 0
	for b, data, err := reader.read(); err == nil; b, data, err = reader.read() {
		byteCount += len(data)
		b.release()
	}
	testenv.AssertEqual(t, 50, byteCount)
}
