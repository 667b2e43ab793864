//go:build linux

package main

import (
	"bytes"
	"io"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/bench/payload"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestQuantile(t *testing.T) {
	for _, c := range []struct {
		values      []float64
		q, expected float64
	}{
		{[]float64{7}, 0.99, 7},
		{[]float64{9, 1, 2}, 0.5, 2},
		{[]float64{4, 1, 3, 2}, 0.5, 2.5},
		{[]float64{0, 100}, 0.99, 99},
		{[]float64{3, 5, 1}, 1, 5},
	} {
		if actual := computeQuantile(c.values, c.q); actual != c.expected {
			t.Errorf("computeQuantile(%v, %v) = %v, expected %v", c.values, c.q, actual, c.expected)
		}
	}
	if actual := computeQuantile(nil, 0.5); !math.IsNaN(actual) {
		t.Errorf("computeQuantile(nil, 0.5) = %v, expected NaN", actual)
	}
}

func TestResultsEvaluateTargets(t *testing.T) {
	probeProxy, lossyProxy := proxy{kind: probe}, proxy{kind: probeWithRecording}
	r := &results{samples: map[string][]sample{}, problems: map[string][]string{}}
	for round, cpu := range []float64{30, 900, 20} {
		r.add(proxy{kind: direct}, sample{medianDelay: 50, tailDelay: 9000}, nil)
		r.add(probeProxy, sample{cpuPerEvent: cpu, medianDelay: 150, findingCount: float64(round / 2)}, nil)
		r.add(lossyProxy, sample{cpuPerEvent: 33}, []string{"lost 1"})
		r.add(proxy{kind: caddy}, sample{cpuPerEvent: 40, medianDelay: 250}, nil)
	}
	for _, c := range []struct {
		proxy    proxy
		metric   metric
		target   target
		expected string
	}{
		{probeProxy, cpuPerEvent, newRelativeTarget(1, caddy), "0.75× met"},
		{probeProxy, cpuPerEvent, newRelativeTarget(0.5, caddy), "0.75× **missed**"},
		{probeProxy, cpuPerEvent, newRelativeTarget(1, mitmproxy), "– not measured"},
		{probeProxy, cpuPerEvent, target{bound: 31, atLeast: true}, "30 **missed**"},
		{probeProxy, medianDelay, newRelativeTarget(0.5, caddy), "0.5× met"},
		{probeProxy, tailDelay, newUpperBound(1000), "-9000 **void**: below the noise"},
		{probeProxy, findingCount, newUpperBound(0), "1 **missed**"},
		{lossyProxy, cpuPerEvent, newRelativeTarget(1.25, probe), "1.1× **void**: see the note"},
	} {
		if measured, verdict := r.evaluateTarget(c.proxy, c.metric, c.target); measured+" "+verdict != c.expected {
			t.Errorf("%s, %s: actual %s %s, expected %s", c.metric, c.target, measured, verdict, c.expected)
		}
	}
}

func TestClientDetectsDataLoss(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.RequireNoError(t, err)
	origin := newOrigin(listener)
	origin.Start()
	defer origin.Close()

	stream := loadConfig{Action: "stream", WorkerCount: 2, Stream: payload.StreamConfig{DeltaCount: 5, DeltaSize: payload.DefaultDeltaSize}}
	read, file := loadConfig{Action: "read", WorkerCount: 2}, loadConfig{Action: "download", WorkerCount: 1, FileSize: 100 * kb}
	dropByte := func(body []byte) []byte { return slices.Delete(body, 300, 301) }
	for name, c := range map[string]struct {
		load     loadConfig
		corrupt  func([]byte) []byte
		expected string
	}{
		"an event": {stream, func(body []byte) []byte {
			return bytes.Join(slices.Delete(bytes.SplitAfter(body, []byte("\n\n")), 5, 6), nil)
		}, "4 of 5 events"},
		"the last event":       {stream, func(body []byte) []byte { return body[:bytes.LastIndex(body, []byte("data:"))] }, payload.ErrAltered.Error()},
		"a byte of a stream":   {stream, dropByte, payload.ErrAltered.Error()},
		"a byte of a response": {read, dropByte, payload.ErrAltered.Error()},
		"a byte of a file":     {file, dropByte, payload.ErrAltered.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			if actual, err := sendThroughProxy(t, origin.URL, c.load, bytes.Clone); err != nil || actual.EventCount != int64(c.load.WorkerCount*c.load.Stream.DeltaCount) {
				t.Errorf("a lossless proxy returned %+v, %v", actual, err)
			}
			if _, err := sendThroughProxy(t, origin.URL, c.load, c.corrupt); err == nil || !strings.Contains(err.Error(), c.expected) {
				t.Errorf("a lossy proxy returned %v, expected %q", err, c.expected)
			}
		})
	}
}

func sendThroughProxy(t *testing.T, origin string, l loadConfig, editBody func([]byte) []byte) (loadStats, error) {
	t.Helper()
	upstream, _ := url.Parse(origin)
	reverse := httputil.NewSingleHostReverseProxy(upstream)
	reverse.ModifyResponse = func(res *http.Response) error {
		defer res.Body.Close()
		body, err := io.ReadAll(res.Body)
		res.Body = io.NopCloser(bytes.NewReader(editBody(body)))
		res.Header.Del("Content-Length")
		return err
	}
	server := httptest.NewServer(reverse)
	defer server.Close()
	c, err := newClient(clientConfig{Load: l, Proxy: server.URL})
	testenv.RequireNoError(t, err)
	return c.sendLoad(l)
}

func TestAuditReportDetectsSkippedWork(t *testing.T) {
	x := &trial{dir: t.TempDir(), sentCount: 5, sample: sample{}}
	const report = `{"exchanges":{"uhp":4},"findings":[{"rule":"stream-cut","cause":"reset","summary":"Cut."}],
		"rules":[{"id":"a","outcome":"pass"},{"id":"b","outcome":"error"}],"losses":{"log-queue-full":2}}`
	testenv.WriteFile(t, filepath.Join(x.dir, reportFile), report)
	expected := []string{
		"evaluated 4 of 5 exchanges", "found stream-cut (reset) in valid traffic: Cut.",
		"panicked in rule b", "lost 2 to log-queue-full, in 5 exchanges",
	}
	actual, err := x.auditReport()
	testenv.RequireNoError(t, err)
	testenv.AssertEqual(t, expected, actual)
}
