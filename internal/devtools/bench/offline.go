//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/devtools/bench/payload"
)

// measureStartup measures the time from starting uhp-probe to its readiness line.
func measureStartup(ctx context.Context, t *trial) error {
	start := time.Now()
	err := t.startProxy(ctx)
	t.sample[elapsed] = toMicroseconds(time.Since(start)) / 1000
	return err
}

// newReplayRunner returns a function that times "uhp-probe replay" on a generated file of at least size bytes.
func newReplayRunner(format fileFormat, size int, flags ...string) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		const input = "input"
		written, err := t.generateInputFile(ctx, filepath.Join(t.dir, input), format, size)
		if err != nil {
			return err
		}
		start := time.Now()
		if t.proxyProcess, err = t.startProgram(t.proxy.program, append([]string{"replay", input, "--report", reportFile}, flags...)...); err != nil {
			return err
		}
		// Sample the peak while the process runs, because the value in its exit status includes the parent's
		// memory.
		for t.proxyProcess.isRunning() && sleepContext(ctx, 5*time.Millisecond) {
			t.sample[peakMemory] = max(t.sample[peakMemory], t.proxyProcess.getUsage().peak/mb)
		}
		duration := time.Since(start)
		t.sample[elapsed], t.sample[throughput] = toMicroseconds(duration)/1000, float64(written)/mb/duration.Seconds()
		if ctx.Err() == nil && t.proxyProcess.cmd.ProcessState.ExitCode() > 1 {
			return t.proxyProcess.stopAndGetError()
		}
		return ctx.Err()
	}
}

// A fileFormat describes how exchanges are serialised to a file.
type fileFormat struct {
	prefix, separator, suffix string
	buildEntry                func(*recording.Exchange) any
}

var (
	recordingFormat = fileFormat{"", "\n", "\n", func(x *recording.Exchange) any { return x }}
	harFormat       = fileFormat{`{"log":{"version":"1.2","creator":{"name":"bench","version":"1"},"entries":[`, ",\n", "]}}\n", buildHAREntry}
)

func (t *trial) generateInputFile(ctx context.Context, path string, format fileFormat, size int) (written int, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	out, epoch := bufio.NewWriterSize(file, 1<<20), time.Now().Add(-24*time.Hour)
	for before := format.prefix; written < size && err == nil && ctx.Err() == nil; before = format.separator {
		var entry []byte
		entry, err = json.Marshal(format.buildEntry(buildRecordedExchange(epoch, t.sentCount)))
		n, _ := out.Write(append([]byte(before), entry...)) // Flush reports a failure
		written += n
		t.sentCount++
	}
	_, _ = out.WriteString(format.suffix)
	return written, errors.Join(err, ctx.Err(), out.Flush(), file.Close())
}

// buildRecordedExchange returns exchange n of a recording. Every fifth is a paced stream of 200 deltas, and the
// others are reads.
func buildRecordedExchange(epoch time.Time, n int64) *recording.Exchange {
	const interval = 50 * time.Millisecond
	id, offset := payload.NewID(uint64(n)), time.Duration(n)*100*time.Millisecond
	x := &recording.Exchange{
		Format: recording.Format, Time: epoch.Add(offset), Start: recording.ToMillis(offset),
		Request: recording.Request{
			Method: "GET", Scheme: "http", Host: "127.0.0.1:8080", Target: "/v1/responses/resp_" + id,
			Headers: recording.Headers{{"Authorization", payload.Authorization}, {"Uhp-Version", payload.Version}},
		},
		Response: recording.Response{Status: 200, Headers: recording.Headers{{"Uhp-Version", payload.Version}}, End: "eof"},
	}
	req, res, now := &x.Request, &x.Response, time.Duration(0)
	receive := func(data []byte) error {
		res.Chunks = append(res.Chunks, recording.Chunk{At: recording.ToMillis(now), Data: bytes.Clone(data)})
		return nil
	}
	if n%5 == 0 {
		req.Method, req.Target, req.Body = "POST", "/v1/responses", []byte(payload.TaskBody)
		req.Headers = append(req.Headers, [2]string{"Content-Type", "application/json"})
		res.Headers = append(res.Headers, [2]string{"Content-Type", "text/event-stream"}, [2]string{"Cache-Control", "no-cache"})
		waitForDelta := func(int) time.Time { now += interval; return x.Time.Add(now) }
		_ = payload.WriteStream(id, x.Time, payload.StreamConfig{DeltaCount: recordedDeltaCount, DeltaSize: payload.DefaultDeltaSize}, waitForDelta, receive) // receive never fails
	} else {
		res.Headers = append(res.Headers, [2]string{"Content-Type", "application/json"})
		_ = receive(payload.BuildStoredResponse(id, x.Time))
	}
	res.EndAt = new(recording.ToMillis(now))
	return x
}

func buildHAREntry(x *recording.Exchange) any {
	type object = map[string]any
	convertHeaders := func(headers recording.Headers) (pairs []object) {
		for _, h := range headers {
			pairs = append(pairs, object{"name": h[0], "value": h[1]})
		}
		return pairs
	}
	req, res := x.Request, x.Response
	var body []byte
	for _, chunk := range res.Chunks {
		body = append(body, chunk.Data...)
	}
	request := object{"method": req.Method, "url": req.Scheme + "://" + req.Host + req.Target, "httpVersion": http1, "headers": convertHeaders(req.Headers)}
	if req.Body != nil {
		request["postData"] = object{"mimeType": req.Headers.Get("Content-Type"), "text": string(req.Body)}
	}
	return object{
		"startedDateTime": x.Time, "time": res.EndAt, "timings": object{"send": 0, "wait": 0, "receive": res.EndAt}, "request": request,
		"response": object{
			"status": res.Status, "httpVersion": http1, "headers": convertHeaders(res.Headers),
			"content": object{"size": len(body), "mimeType": res.Headers.Get("Content-Type"), "text": string(body)},
		},
	}
}
