package app

import (
	"bytes"
	"flag"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/bench/payload"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// These benchmarks measure everything behind traffic.Observer, with the payloads of internal/devtools/bench. Run them
// with -cpu 1, so that the time includes garbage collection and the consumers of the queues.

var isRecording = flag.Bool("record", false, "run the benchmarks with --record")

// startBenchmarkService returns the observer of a service with default settings, and fails b if there is a finding.
func startBenchmarkService(b *testing.B) traffic.Observer {
	b.Helper()
	cfg := &config.Config{
		Upstream: &url.URL{Scheme: "http", Host: "127.0.0.1:8790"}, Listen: "127.0.0.1:0", Admin: "127.0.0.1:0", MaxConnections: 1,
		StateDir: b.TempDir(), HistoryMaxAge: time.Hour, HistoryMaxSize: 512 << 20,
	}
	if *isRecording {
		cfg.Record = filepath.Join(b.TempDir(), "traffic.jsonl")
	}
	p := newPipeline(cfg, "benchmark", io.Discard)
	s, err := startService(p)
	testenv.RequireNoError(b, err)
	b.Cleanup(func() {
		for _, counts := range p.getRuleCounts() {
			if counts.Failed+counts.Errors > 0 {
				b.Errorf("rule %s has failures or errors: %+v", counts.Rule, counts)
			}
		}
		s.drainConnections(b.Context())
		p.closeWithStatus(0, nil)
	})
	b.ReportAllocs()
	return s.observer
}

var (
	requestHeader = http.Header{
		"Authorization": {payload.Authorization}, "Uhp-Version": {payload.Version}, "User-Agent": {"Go-http-client/1.1"},
		"Content-Type": {"application/json"},
	}
	jsonHeader   = http.Header{"Uhp-Version": {payload.Version}, "Content-Type": {"application/json"}}
	streamHeader = http.Header{"Uhp-Version": {payload.Version}, "Content-Type": {"text/event-stream"}, "Cache-Control": {"no-cache"}}
)

func startExchange(observer traffic.Observer, method, target, body string, responseHeader http.Header) traffic.Tap {
	now := time.Now()
	tap := observer.Observe(&traffic.Request{
		ID: traffic.NewID(), Start: now, Method: method, Scheme: "http", Host: "127.0.0.1:8790", Target: target, Proto: "HTTP/1.1", Header: requestHeader,
	})
	if body != "" {
		tap.OnRequestChunk(traffic.Chunk{At: now, Data: []byte(body)})
	}
	tap.OnRequestEnd()
	tap.OnResponseHeader(&traffic.ResponseHeader{At: now, Status: http.StatusOK, Header: responseHeader})
	return tap
}

func startStream(observer traffic.Observer, responseHeader http.Header) traffic.Tap {
	return startExchange(observer, http.MethodPost, "/v1/responses", payload.TaskBody, responseHeader)
}

func pushChunk(tap traffic.Tap, data []byte) {
	now := time.Now()
	tap.OnResponseChunk(traffic.Chunk{At: now, Data: data})
	tap.OnResume(now)
}

func endExchange(tap traffic.Tap) { tap.OnEnd(traffic.End{At: time.Now(), Ending: traffic.Complete}) }

// buildEvents returns the events of task n, each compressed and flushed if c.Gzip is set.
func buildEvents(n int, c payload.StreamConfig) (events [][]byte) {
	var compressed bytes.Buffer
	compressor := gzip.NewWriter(&compressed)
	_ = payload.WriteStream(payload.NewID(uint64(n)), time.Now(), c, func(int) time.Time { return time.Now() }, func(event []byte) error {
		if c.Gzip {
			_, _ = compressor.Write(event) // a bytes.Buffer never fails
			_ = compressor.Flush()
			event = compressed.Next(compressed.Len())
		}
		events = append(events, bytes.Clone(event))
		return nil
	})
	if c.Gzip {
		_ = compressor.Close()
		events = append(events, compressed.Bytes())
	}
	return events
}

func BenchmarkRead(b *testing.B) {
	observer := startBenchmarkService(b)
	// The IDs repeat only after the fact store has evicted them.
	const idCount = 1 << 16
	targets, templateID := make([]string, idCount), payload.NewID(0)
	for i := range targets {
		targets[i] = "/v1/responses/resp_" + payload.NewID(uint64(i))
	}
	body := payload.BuildStoredResponse(templateID, time.Now())
	var idOffsets []int
	for offset := range body {
		if bytes.HasPrefix(body[offset:], []byte(templateID)) {
			idOffsets = append(idOffsets, offset)
		}
	}
	for n := 0; b.Loop(); n++ {
		target := targets[n%idCount]
		for _, offset := range idOffsets {
			copy(body[offset:], target[len(target)-len(templateID):])
		}
		tap := startExchange(observer, http.MethodGet, target, "", jsonHeader)
		pushChunk(tap, body)
		endExchange(tap)
	}
}

func BenchmarkStream(b *testing.B) {
	gzipHeader := streamHeader.Clone()
	gzipHeader.Set("Content-Encoding", "gzip")
	for _, c := range []struct {
		name   string
		stream payload.StreamConfig
		header http.Header
		// readSize is 0 for one read per event.
		readSize int
	}{
		{"unpaced", payload.StreamConfig{DeltaCount: 1000, DeltaSize: payload.DefaultDeltaSize}, streamHeader, 16 << 10},
		{"read-per-event", payload.StreamConfig{DeltaCount: 1000, DeltaSize: payload.DefaultDeltaSize}, streamHeader, 0},
		{"short", payload.StreamConfig{DeltaCount: 60, DeltaSize: payload.DefaultDeltaSize}, streamHeader, 0},
		{"gzip", payload.StreamConfig{DeltaCount: 1000, DeltaSize: payload.DefaultDeltaSize, Gzip: true}, gzipHeader, 0},
		{"10MB", payload.StreamConfig{DeltaCount: 1, DeltaSize: 10_000_000}, streamHeader, 32 << 10},
	} {
		b.Run(c.name, func(b *testing.B) {
			observer, reads := startBenchmarkService(b), buildEvents(1, c.stream)
			body := slices.Concat(reads...)
			if c.readSize > 0 {
				reads = slices.Collect(slices.Chunk(body, c.readSize))
			}
			b.SetBytes(int64(len(body)))
			for b.Loop() {
				tap := startStream(observer, c.header)
				for _, data := range reads {
					pushChunk(tap, data)
				}
				endExchange(tap)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*c.stream.DeltaCount), "ns/delta")
		})
	}
}

// BenchmarkOpenStream reports the live heap of a stream after its opening events.
func BenchmarkOpenStream(b *testing.B) {
	const streamCount, openingEventCount = 2000, 4
	observer := startBenchmarkService(b)
	getLiveHeapSize := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	sizeBefore := getLiveHeapSize()
	for n := range b.N * streamCount {
		tap := startStream(observer, streamHeader)
		for _, event := range buildEvents(n, payload.StreamConfig{})[:openingEventCount] {
			pushChunk(tap, event)
		}
	}
	b.ReportMetric((getLiveHeapSize()-sizeBefore)/float64(b.N*streamCount), "B/stream")
}
