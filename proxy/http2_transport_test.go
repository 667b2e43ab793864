package proxy

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestHTTP2StreamIsRetriedAfterGoAway(t *testing.T) {
	for _, body := range []string{"", "request body"} {
		var connCount atomic.Int32
		server := httptest.NewUnstartedServer(nil)
		server.EnableHTTP2 = true
		server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
			"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
				isFirstConn, received := connCount.Add(1) == 1, ""
				_, _ = io.ReadFull(conn, make([]byte, len(http2.ClientPreface)))
				framer := http2.NewFramer(conn, conn)
				_ = framer.WriteSettings()
				for frame, err := framer.ReadFrame(); err == nil; frame, err = framer.ReadFrame() {
					switch frame := frame.(type) {
					case *http2.SettingsFrame:
						if window, ok := frame.Value(http2.SettingInitialWindowSize); ok && window >= 1<<20 {
							t.Errorf("a stalled stream can hold %d bytes, expected less than 1 MiB", window)
						}
					case *http2.DataFrame:
						received += string(frame.Data())
					}
					switch h := frame.Header(); {
					case h.StreamID == 0 || !h.Flags.Has(http2.FlagDataEndStream):
					case isFirstConn:
						_ = framer.WriteGoAway(0, http2.ErrCodeNo, nil)
					default:
						const status200 = 0x88 // the HPACK index of ":status: 200"
						_ = framer.WriteHeaders(http2.HeadersFrameParam{StreamID: h.StreamID, BlockFragment: []byte{status200}, EndHeaders: true})
						_ = framer.WriteData(h.StreamID, true, []byte("received "+received))
					}
				}
			},
		}
		server.StartTLS()
		t.Cleanup(server.Close)
		r := newTestProxy(t, mode{listenerTLS: true, serverTLS: true, clientHTTP2: true}, respondWith("unused"), func(o *Options) {
			o.Upstream = must(url.Parse(server.URL))
		})
		response := r.roundTrip(r.newRequest(http.MethodPost, "/", strings.NewReader(body)))
		testenv.AssertEqual(t, "received "+body, string(must(io.ReadAll(response.Body))))
		testenv.AssertEqual(t, 2, connCount.Load())
	}
}
