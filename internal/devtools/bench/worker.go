//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/bench/payload"
)

// A worker is one connection of the client.
type worker struct {
	*client
	transport *http.Transport
	lines     *bufio.Reader
	load      loadConfig
	stats     loadStats
	delays    []float64
}

var actions = map[string]func(*worker, context.Context) error{
	"stream": (*worker).streamTask, "read": (*worker).readResponse, "download": (*worker).downloadFile, "upload": (*worker).uploadFile,
}

func (w *worker) runActions(ctx context.Context, deadline time.Time) error {
	for range maxExchanges {
		if err := actions[w.load.Action](w, ctx); err != nil || time.Now().After(deadline) {
			return err
		}
	}
	return nil
}

// sendRequest sends a request and verifies the checksum of the response body. If readBody is not nil, it reads the
// body from w.lines.
func (w *worker) sendRequest(ctx context.Context, method, path string, header http.Header, body io.Reader, readBody func() error) error {
	req, err := http.NewRequestWithContext(ctx, method, w.baseURL+path, body)
	if err != nil {
		return err
	}
	req.Header = header
	header.Set("Authorization", payload.Authorization)
	header.Set("Uhp-Version", payload.Version)
	res, err := w.transport.RoundTrip(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK || res.Proto != cmp.Or(w.load.TunnelProtocol, http1) {
		excerpt, _ := io.ReadAll(io.LimitReader(res.Body, 200))
		return fmt.Errorf("%s %s returned %s %s: %q", method, path, res.Proto, res.Status, excerpt)
	}
	var verifier payload.ChecksumVerifier
	if readBody == nil {
		_, err = io.Copy(&verifier, res.Body)
	} else {
		w.lines.Reset(io.TeeReader(res.Body, &verifier))
		err = readBody()
	}
	w.stats.ExchangeCount++
	w.stats.ByteCount += verifier.Length
	return errors.Join(err, verifier.VerifyTrailer())
}

func (w *worker) readResponse(ctx context.Context) error {
	return w.sendRequest(ctx, http.MethodGet, "/v1/responses/resp_"+payload.NewID(w.serial.Add(1)), http.Header{}, nil, nil)
}

func (w *worker) downloadFile(ctx context.Context) error {
	header := http.Header{configHeader: {strconv.FormatInt(w.load.FileSize, 10)}}
	return w.sendRequest(ctx, http.MethodGet, "/v1/containers/cntr_bench/files/file_"+payload.NewID(w.serial.Add(1))+"/content", header, nil, nil)
}

func (w *worker) uploadFile(ctx context.Context) error {
	body, pipe := io.Pipe()
	form := multipart.NewWriter(pipe)
	header := http.Header{"Content-Type": {form.FormDataContentType()}}
	go func(size int64) {
		file, err := form.CreateFormFile("file", "data.txt")
		if err == nil {
			err = errors.Join(payload.WriteFile(size, file.Write), form.Close())
		}
		pipe.CloseWithError(err)
	}(w.load.FileSize)
	w.stats.ByteCount += w.load.FileSize
	return w.sendRequest(ctx, http.MethodPost, "/v1/files", header, body, nil)
}

func (w *worker) streamTask(ctx context.Context) error {
	config, err := json.Marshal(w.load.Stream, nanoseconds)
	if err != nil {
		return err
	}
	header := http.Header{configHeader: {string(config)}, "Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	return w.sendRequest(ctx, http.MethodPost, "/v1/responses", header, strings.NewReader(payload.TaskBody), w.readEvents)
}

var responseID = regexp.MustCompile(`resp_\w+`)

func (w *worker) readEvents() error {
	first, err := w.lines.ReadSlice('\n')
	id, deltaCount := string(responseID.Find(first)), 0
	if err == nil && w.load.Stream.Idle {
		w.pendingOpens.Release(1)
	}
	// ReadSlice returns a long line in fragments, and only the first has payload.DeltaPrefix.
	for err == nil || errors.Is(err, bufio.ErrBufferFull) {
		var line []byte
		line, err = w.lines.ReadSlice('\n')
		text, isDelta := bytes.CutPrefix(line, []byte(payload.DeltaPrefix))
		if !isDelta || len(text) < payload.TimestampDigits {
			continue
		}
		if deltaCount++; w.load.Stream.Interval > 0 {
			timestamp, _ := strconv.ParseInt(string(text[:payload.TimestampDigits]), 10, 64) // the checksum detects a corrupt timestamp
			w.delays = append(w.delays, toMicroseconds(time.Since(time.Unix(0, timestamp))))
			if w.load.RecordTimestamps {
				w.stats.Timestamps[id] = append(w.stats.Timestamps[id], timestamp)
			}
		}
	}
	w.stats.EventCount += int64(deltaCount)
	if !errors.Is(err, io.EOF) {
		return err
	}
	if deltaCount != w.load.Stream.DeltaCount {
		return fmt.Errorf("%d of %d events arrived", deltaCount, w.load.Stream.DeltaCount)
	}
	return nil
}
