package upstream

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// startGoAwayServer returns a Transport whose first connection receives a GOAWAY after the first DATA frame. Later
// connections reach the server at serverURL, which echoes the request body.
func startGoAwayServer(t *testing.T, lastStreamID uint32) (transport *Transport, serverURL string) {
	closing := httptest.NewUnstartedServer(nil)
	closing.EnableHTTP2 = true
	closing.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
			_, _ = io.ReadFull(conn, make([]byte, len(http2.ClientPreface)))
			framer := http2.NewFramer(conn, conn)
			_ = framer.WriteSettings()
			for frame, err := framer.ReadFrame(); err == nil && frame.Header().Type != http2.FrameData; {
				frame, err = framer.ReadFrame()
			}
			_ = framer.WriteGoAway(lastStreamID, http2.ErrCodeNo, nil)
			_ = conn.CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
		},
	}
	closing.StartTLS()
	t.Cleanup(closing.Close)
	server := startServer(t, "https", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}))
	var hasDialled atomic.Bool
	transport = Connector{
		GetTLSConfig: server.Client().Transport.(*http.Transport).TLSClientConfig.Clone,
		DialTCP: func(ctx context.Context, network, address string) (net.Conn, error) {
			if !hasDialled.Swap(true) {
				address = closing.Listener.Addr().String()
			}
			return Dialer.DialContext(ctx, network, address)
		},
	}.NewTransport()
	t.Cleanup(transport.CloseIdleConnections)
	return transport, server.URL
}

func postOnce(t *testing.T, transport *Transport, serverURL, body string, limiter *memlimit.Limiter) (string, error) {
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, serverURL, io.NopCloser(strings.NewReader(body)))
	req.Header.Set("Idempotency-Key", "k")
	resp, err := transport.RoundTripWithReplay(req, limiter)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	echoed, err := io.ReadAll(resp.Body)
	return string(echoed), err
}

func TestGoAwayRetriesOnlyUnprocessedStream(t *testing.T) {
	for name, c := range map[string]struct {
		lastStreamID     uint32
		bodySize, budget int
		isRetried        bool
	}{
		"unprocessed":               {0, 70, 1 << 20, true},
		"body above the size limit": {0, maxReplaySize + 1, 1 << 20, true},
		"possibly processed":        {1, 70, 1 << 20, false},
		"budget exhausted":          {0, 70, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			transport, serverURL := startGoAwayServer(t, c.lastStreamID)
			body, limiter := strings.Repeat("0123456", c.bodySize/7+1), memlimit.NewLimiter(int64(c.budget))
			echoed, err := postOnce(t, transport, serverURL, body, limiter)
			if (err == nil) != c.isRetried || err == nil && echoed != body {
				t.Errorf("echoed %d of %d bytes, err = %v, expected isRetried = %t", len(echoed), len(body), err, c.isRetried)
			}
			testenv.AssertEqual(t, true, limiter.Reserve(c.budget))
		})
	}
}

func TestHTTP1BodyIsNotReplayed(t *testing.T) {
	var requestCount atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if _, _ = io.ReadAll(r.Body); requestCount.Add(1) > 1 {
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	transport := Connector{GetTLSConfig: server.Client().Transport.(*http.Transport).TLSClientConfig.Clone}.NewTransport()
	_, err := postOnce(t, transport, server.URL, "opens the connection", nil)
	testenv.RequireNoError(t, err)
	if _, err = postOnce(t, transport, server.URL, "dropped", nil); err == nil || requestCount.Load() != 2 {
		t.Errorf("%d requests, err = %v, expected 2 requests and an error", requestCount.Load(), err)
	}
}
