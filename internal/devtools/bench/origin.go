//go:build linux

package main

import (
	"context"
	"crypto/tls"
	"encoding/json/v2"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/uhp-probe/uhp-probe/internal/devtools/bench/payload"
)

// configHeader tells the origin what to send: a payload.StreamConfig as JSON, or a file size.
const configHeader = "Bench-Order"

// serveOrigin serves at the URL in argument until standard input closes. It prints the URL once it is listening.
func serveOrigin(argument string) error {
	u, err := url.Parse(strings.Trim(argument, `"`))
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", u.Host)
	if err != nil {
		return err
	}
	server := newOrigin(listener)
	if u.Scheme == "https" {
		server.EnableHTTP2, server.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
		server.StartTLS()
		if err := os.WriteFile(originCA, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
			return err
		}
	} else {
		server.Start()
	}
	fmt.Println(u)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// An origin is a minimal UHP server.
type origin struct {
	started  time.Time
	serial   atomic.Uint64
	released chan struct{}
}

func newOrigin(l net.Listener) *httptest.Server {
	o, mux := &origin{started: time.Now(), released: make(chan struct{})}, http.NewServeMux()
	handle := func(pattern, contentType string, serve func(http.ResponseWriter, *http.Request) error) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Uhp-Version", payload.Version)
			w.Header().Set("Content-Type", contentType)
			if err := serve(w, r); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
			}
		})
	}
	handle("POST /v1/responses", "text/event-stream", o.serveStream)
	handle("GET /v1/responses/{id}", "application/json", o.serveResponse)
	handle("GET /v1/containers/{container}/files/{file}/content", "application/octet-stream", serveDownload)
	handle("POST /v1/files", "application/json", o.serveUpload)
	release := sync.OnceFunc(func() { close(o.released) })
	mux.HandleFunc("POST /release", func(http.ResponseWriter, *http.Request) { release() })
	return &httptest.Server{Listener: corkListener{l}, Config: &http.Server{
		Handler:     mux,
		ConnContext: func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) },
	}}
}

func (o *origin) serveStream(w http.ResponseWriter, r *http.Request) error {
	var s payload.StreamConfig
	_, err := io.Copy(io.Discard, r.Body)
	if err := errors.Join(err, json.Unmarshal([]byte(r.Header.Get(configHeader)), &s, nanoseconds)); err != nil {
		return err
	}
	w.Header().Set("Cache-Control", "no-cache")
	var compressor *gzip.Writer
	if s.Gzip {
		w.Header().Set("Content-Encoding", "gzip")
		compressor = gzip.NewWriter(w)
		defer compressor.Close()
	}
	if conn, ok := r.Context().Value(connKey{}).(*corkConn); ok && s.Interval == 0 && !s.Idle {
		conn.corked = true
		defer conn.uncork()
	}
	start, control := time.Now(), http.NewResponseController(w)
	waitForDelta := func(n int) time.Time {
		if s.Idle {
			select {
			case <-o.released:
			case <-r.Context().Done():
			}
		} else if s.Interval > 0 {
			time.Sleep(time.Until(start.Add(time.Duration(n+1) * s.Interval)))
		}
		return time.Now()
	}
	return payload.WriteStream(payload.NewID(o.serial.Add(1)), start, s, waitForDelta, func(event []byte) (err error) {
		if s.Gzip {
			_, err = compressor.Write(event)
			err = errors.Join(err, compressor.Flush())
		} else {
			_, err = w.Write(event)
		}
		return errors.Join(err, control.Flush())
	})
}

func (o *origin) serveResponse(w http.ResponseWriter, r *http.Request) error {
	body := payload.BuildStoredResponse(strings.TrimPrefix(r.PathValue("id"), "resp_"), o.started)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, err := w.Write(body)
	return err
}

func serveDownload(w http.ResponseWriter, r *http.Request) error {
	size, err := strconv.ParseInt(r.Header.Get(configHeader), 10, 64)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	w.Header().Set("Content-Disposition", `attachment; filename="data.txt"`)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	return payload.WriteFile(size, w.Write)
}

func (o *origin) serveUpload(w http.ResponseWriter, r *http.Request) error {
	form, err := r.MultipartReader()
	if err != nil {
		return err
	}
	file, err := form.NextPart()
	if err != nil {
		return err
	}
	var verifier payload.ChecksumVerifier
	_, err = io.Copy(&verifier, file)
	_, restErr := io.Copy(io.Discard, r.Body)
	if err := errors.Join(err, restErr, verifier.VerifyTrailer()); err != nil {
		return err
	}
	const fileJSON = `{"id":"file_%s","object":"file","filename":%q,"bytes":%d,"created_at":%d`
	_, err = w.Write(payload.AppendTrailer(0, fmt.Appendf(nil, fileJSON, payload.NewID(o.serial.Add(1)), file.FileName(), verifier.Length, time.Now().Unix())))
	return err
}

type connKey struct{}

type corkListener struct{ net.Listener }

func (l corkListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return &corkConn{Conn: conn}, err
}

// A corkConn coalesces writes. Each event of an unpaced stream is still a separate HTTP chunk, as from a real
// server, but needs no system call, so the origin is faster than the proxy.
type corkConn struct {
	net.Conn
	corked  bool
	pending []byte
}

func (c *corkConn) Write(p []byte) (n int, err error) {
	if !c.corked {
		return c.Conn.Write(p)
	}
	if c.pending = append(c.pending, p...); len(c.pending) >= 16<<10 {
		_, err = c.Conn.Write(c.pending)
		c.pending = c.pending[:0]
	}
	return len(p), err
}

func (c *corkConn) uncork() {
	_, _ = c.Conn.Write(c.pending) // an error recurs on the next write
	c.corked, c.pending = false, c.pending[:0]
}
