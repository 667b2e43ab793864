//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uhp-probe/uhp-probe/internal/devtools/bench/payload"
)

// aimock is the npm package @copilotkit/aimock. It has no version flag.
const aimock = "aimock"

var aimockProxy = proxy{
	kind: aimock, program: "llmock",
	args: fmt.Sprintf("--port $port --log-level silent --chunk-size %d --fixtures %s", payload.DefaultDeltaSize, playbackFile),
}

const (
	// playbackFile is the input of each program, in its own format. aimock requires the extension.
	playbackFile = "playback.json"
	// recordedDeltaCount is the number of deltas in each stream of buildRecordedExchange.
	recordedDeltaCount = 200
)

func listPlaybackWorkloads(scale int) []workload {
	return []workload{
		{
			name: "playback", description: fmt.Sprintf("streams of %d deltas, 16 at a time, without waits", recordedDeltaCount),
			proxies: []string{probe, mitmproxy, aimock}, runOffline: measurePlaybackCPU,
			rows: []row{newRow(cpuPerEvent, newRelativeTarget(0.5, mitmproxy), newRelativeTarget(0.5, aimock)), newRow(peakMemory)},
		},
		{
			name: "playback-timing", description: "10 streams at 20 events/s, timed by the client", proxies: []string{probe},
			runOffline: measurePlaybackTiming, rows: []row{newRow(medianError), newRow(tailError, newUpperBound(2000))},
		},
		{
			name: "playback-index", description: fmt.Sprintf("from a recording of %d MB to the readiness line", 100*scale), proxies: []string{probe},
			runOffline: func(ctx context.Context, t *trial) error { return t.startProbePlayback(ctx, 100*mb*scale, "0") },
			rows:       []row{newRow(elapsed), newRow(peakMemory)},
		},
	}
}

// startProbePlayback serves a generated recording of at least size bytes.
func (t *trial) startProbePlayback(ctx context.Context, size int, speed string) error {
	if _, err := t.generateInputFile(ctx, filepath.Join(t.dir, playbackFile), recordingFormat, size); err != nil {
		return err
	}
	t.sentCount, t.proxy.reverseArgs = 0, "--playback "+playbackFile+" --playback-speed "+speed
	err := measureStartup(ctx, t)
	t.sample[peakMemory] = t.proxyProcess.getUsage().peak / mb
	return err
}

// startMitmproxyPlayback records one stream, and serves it by server replay.
func (t *trial) startMitmproxyPlayback(ctx context.Context) error {
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		recorded := buildRecordedExchange(time.Now(), 0).Response
		for _, header := range recorded.Headers {
			w.Header().Add(header[0], header[1])
		}
		for _, chunk := range recorded.Chunks {
			_, _ = w.Write(chunk.Data) // the client reports a failure
		}
	}))
	defer origin.Close()
	// Without the addon that parses events, mitmproxy does the least work that it can.
	t.origin, t.proxy.args = origin.Listener.Addr().String(), strings.Replace(t.proxy.args, "--scripts $config", "", 1)
	modeArgs := t.proxy.reverseArgs
	t.proxy.reverseArgs = modeArgs + " --save-stream-file " + playbackFile
	if err := t.startProxy(ctx); err != nil {
		return err
	}
	if err := t.readPlaybackStream(ctx, &http.Transport{DisableKeepAlives: true}, func(int) {}); err != nil {
		return err
	}
	t.proxyProcess.stop()
	t.proxy.reverseArgs = modeArgs + " --server-replay " + playbackFile + " --set server_replay_reuse=true --set server_replay_extra=kill --set connection_strategy=lazy"
	return t.startProxy(ctx)
}

// startAimockPlayback serves a fixture with as many deltas, of the same length, as the recording has.
func (t *trial) startAimockPlayback(ctx context.Context) error {
	type object = map[string]any
	text, err := json.Marshal(object{"fixtures": []object{{
		"match": object{"userMessage": "Summarise"}, "response": object{"content": strings.Repeat("x", recordedDeltaCount*payload.DefaultDeltaSize)},
	}}})
	if err := errors.Join(err, os.WriteFile(filepath.Join(t.dir, playbackFile), text, 0o600)); err != nil {
		return err
	}
	return t.startProxy(ctx)
}

// readPlaybackStream requests the recorded task, and calls onDelta with the index of each delta as it arrives.
func (t *trial) readPlaybackStream(ctx context.Context, transport *http.Transport, onDelta func(index int)) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+t.address+"/v1/responses", strings.NewReader(payload.TaskBody))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {payload.Authorization}}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	deltaCount, lines := 0, bufio.NewScanner(response.Body)
	for lines.Scan() {
		if line := lines.Bytes(); bytes.HasPrefix(line, []byte("data:")) && bytes.Contains(line, []byte(`"response.output_text.delta"`)) {
			onDelta(deltaCount)
			deltaCount++
		}
	}
	if deltaCount != recordedDeltaCount {
		return errors.Join(lines.Err(), fmt.Errorf("a response with status %d has %d of %d deltas", response.StatusCode, deltaCount, recordedDeltaCount))
	}
	return lines.Err()
}

func measurePlaybackCPU(ctx context.Context, t *trial) (err error) {
	const workerCount = 16
	switch t.proxy.kind {
	case mitmproxy:
		err = t.startMitmproxyPlayback(ctx)
	case aimock:
		err = t.startAimockPlayback(ctx)
	default:
		err = t.startProbePlayback(ctx, 1, "0")
	}
	if err != nil {
		return err
	}
	transport := &http.Transport{MaxIdleConnsPerHost: workerCount}
	defer transport.CloseIdleConnections()
	// The first pass is the warm-up.
	for range 2 {
		before := t.proxyProcess.waitUntilIdle(ctx, t.proxy.getFlushDelay())
		var group errgroup.Group
		var streamCount atomic.Int64
		deadline := time.Now().Add(t.benchmark.duration / 2)
		for range workerCount {
			group.Go(func() (err error) {
				for ; err == nil && time.Now().Before(deadline); streamCount.Add(1) {
					err = t.readPlaybackStream(ctx, transport, func(int) {})
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		after := t.proxyProcess.waitUntilIdle(ctx, t.proxy.getFlushDelay())
		t.sentCount += streamCount.Load()
		t.sample[cpuPerEvent], t.sample[peakMemory] = toMicroseconds(after.cpu-before.cpu)/float64(streamCount.Load()*recordedDeltaCount), after.peak/mb
	}
	return nil
}

// measurePlaybackTiming compares the arrival of each delta, relative to its request, with its recorded time.
func measurePlaybackTiming(ctx context.Context, t *trial) error {
	const streamCount = 10
	if err := t.startProbePlayback(ctx, 1, "1"); err != nil {
		return err
	}
	var recordedTimes []time.Duration
	for _, chunk := range buildRecordedExchange(time.Now(), 0).Response.Chunks {
		if bytes.Contains(chunk.Data, []byte(payload.DeltaPrefix)) {
			recordedTimes = append(recordedTimes, chunk.At.ToDuration())
		}
	}
	var group errgroup.Group
	timeErrors := make([]float64, streamCount*recordedDeltaCount)
	for stream := range streamCount {
		sleepContext(ctx, 17*time.Millisecond) // the streams are not in phase
		group.Go(func() error {
			// The recorded times start at the request, so they exclude the setup of the connection.
			var start time.Time
			ctx := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { start = time.Now() }})
			return t.readPlaybackStream(ctx, &http.Transport{DisableKeepAlives: true}, func(index int) {
				timeErrors[stream*recordedDeltaCount+index] = math.Abs(toMicroseconds(time.Since(start) - recordedTimes[index]))
			})
		})
	}
	err := group.Wait()
	t.sentCount, t.sample[medianError], t.sample[tailError] = streamCount, computeQuantile(timeErrors, 0.5), computeQuantile(timeErrors, 0.99)
	return err
}
