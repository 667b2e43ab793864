package proxy

import (
	"crypto/tls"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// A rawSession is a client and a server that exchange raw bytes through a proxy. In what they send, {host} is the
// address of the server, and {origin} is its URL if the mode uses absolute targets.
type rawSession struct {
	*testProxy
	client, server rawConn
	accepted       chan net.Conn
	serverHost     string
}

func newRawSession(t *testing.T, m mode) *rawSession {
	return newRawSessionOn(t, listenOnLoopback(t), m)
}

func newRawSessionOn(t *testing.T, l net.Listener, m mode) *rawSession {
	s := &rawSession{accepted: make(chan net.Conn, 2)}
	m.rawServerConns = s.accepted
	s.testProxy = newTestProxyOn(t, l, m, nil)
	s.client, s.serverHost = s.dialRaw(), s.testProxy.server.Listener.Addr().String()
	return s
}

func (s *rawSession) expandForServer(text string) string {
	return strings.NewReplacer("{origin}", "", "{host}", s.serverHost).Replace(text)
}

func (s *rawSession) sendFromClient(text string) {
	if s.absolute {
		text = strings.ReplaceAll(text, "{origin}", "http://{host}")
	}
	must(io.WriteString(s.client, s.expandForServer(text)))
}

func (s *rawSession) assertServerReceives(text string) {
	s.t.Helper()
	if s.server.Conn == nil {
		s.server = newRawConn(s.t, receiveValue(s.t, s.accepted))
	}
	expected := s.expandForServer(text)
	testenv.AssertEqual(s.t, expected, readExactly(s.server.in, len(expected)))
}

func (s *rawSession) assertClientReceives(expected string) {
	s.t.Helper()
	testenv.AssertEqual(s.t, expected, readExactly(s.client.in, len(expected)))
}

func (s *rawSession) runSteps(steps ...string) {
	s.t.Helper()
	for _, step := range steps {
		if text := step[1:]; step[0] == '>' {
			s.sendFromClient(text)
			s.assertServerReceives(text)
		} else {
			must(io.WriteString(s.server, text))
			s.assertClientReceives(text)
		}
	}
}

func (c rawConn) readUntilEOF() string { return string(must(io.ReadAll(c.in))) }

// divertingListener sends its connections to the test instead of the http.Server.
type divertingListener struct {
	net.Listener
	server   *httptest.Server
	accepted chan<- net.Conn
}

func (l divertingListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if l.server.TLS != nil {
			conn = tls.Server(conn, l.server.TLS)
		}
		l.accepted <- conn
	}
}
