//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/bench/payload"
)

// A workload is one table of the output.
type workload struct {
	name, description string
	isHeadline        bool
	proxies           []string
	rows              []row
	load              loadConfig
	// runDuringLoad runs concurrently with the load, and runAfterLoad once it has ended.
	runDuringLoad, runAfterLoad func(context.Context, *trial) error
	// runOffline, if set, runs instead of the load.
	runOffline func(context.Context, *trial) error
}

// A row is one metric and its targets.
type row struct {
	metric  metric
	targets []target
}

// A target is a bound on a metric of uhp-probe: a multiple of peer's value, or an absolute value if peer is empty.
type target struct {
	bound   float64
	peer    string
	atLeast bool
}

// A metric is a row label and a key in a sample.
type metric string

const (
	cpuPerEvent     metric = "CPU per event, µs"
	cpuPerRequest   metric = "CPU per request, µs"
	cpuPerMB        metric = "CPU per MB, µs"
	medianDelay     metric = "median delay over direct, µs"
	tailDelay       metric = "p99 delay over direct, µs"
	memoryPerStream metric = "memory per stream, KB"
	peakMemory      metric = "peak memory, MB"
	memoryGrowth    metric = "of that, added by the load, MB"
	throughput      metric = "MB per second"
	elapsed         metric = "time, ms"
	medianError     metric = "median error of event times, µs"
	tailError       metric = "p99 error of event times, µs"
	findingCount    metric = "findings"
)

// A sample holds the measurements of one trial.
type sample map[metric]float64

func newRow(m metric, targets ...target) row { return row{m, targets} }

func newRelativeTarget(bound float64, peer string) target { return target{bound: bound, peer: peer} }

func newUpperBound(bound float64) target { return target{bound: bound} }

const kb, mb, gb = 1_000, 1_000_000, 1_000_000_000

// listWorkloads returns all workloads. scale multiplies the first quantity in each description.
func listWorkloads(duration time.Duration, scale int) []workload {
	const interval = 50 * time.Millisecond
	newPacedLoad := func(d time.Duration) loadConfig {
		return loadConfig{Action: "stream", WorkerCount: 200 * scale, Stream: payload.StreamConfig{DeltaCount: int(d / interval), DeltaSize: payload.DefaultDeltaSize, Interval: interval}}
	}
	newUnpacedLoad := func(workers int, s payload.StreamConfig) loadConfig {
		return loadConfig{Action: "stream", WorkerCount: workers, Duration: duration / 2, Stream: s}
	}
	newIdleLoad := func(n int) loadConfig {
		return loadConfig{Action: "stream", WorkerCount: n, Stream: payload.StreamConfig{Idle: true}}
	}
	newTunnelLoad := func(protocol string, disableKeepAlives bool, l loadConfig) loadConfig {
		l.TunnelProtocol, l.DisableKeepAlives = protocol, disableKeepAlives
		return l
	}
	paced, reads := newPacedLoad(duration), loadConfig{Action: "read", WorkerCount: 32 * scale, Duration: duration / 2}
	compressed, timestamped, reconnecting := paced, paced, reads
	compressed.Stream.Gzip, timestamped.RecordTimestamps, reconnecting.DisableKeepAlives = true, true, true

	pacedDescription := fmt.Sprintf("%d streams at 20 events/s", paced.WorkerCount)
	readsDescription := fmt.Sprintf("%d connections reading 2 KB Responses, each a new id", reads.WorkerCount)
	probeOnly, allProxies := []string{probe}, []string{probe, nginx, haproxy, caddy, mitmproxy}
	withCaddy, withMitm, extras := []string{probe, caddy}, []string{probe, mitmproxy}, []string{probe, probeWithRecording, probeWithRedis, probeWithWebUI}
	mitmRequests, mitmEvents := []row{newRow(cpuPerRequest, newRelativeTarget(0.4, mitmproxy))}, []row{newRow(cpuPerEvent, newRelativeTarget(0.4, mitmproxy))}
	bulk := []row{newRow(cpuPerMB), newRow(peakMemory), newRow(memoryGrowth)}
	// Memory use counts as constant if a transfer of gigabytes adds at most 32 MB.
	transfer := []row{newRow(cpuPerMB), newRow(throughput), newRow(peakMemory), newRow(memoryGrowth, newUpperBound(32))}
	noFindings := []row{newRow(findingCount, newUpperBound(0))}

	return append([]workload{
		{name: "paced", description: pacedDescription, isHeadline: true, load: paced, proxies: append([]string{direct}, allProxies...), rows: []row{
			newRow(cpuPerEvent, newRelativeTarget(1.4, nginx), newRelativeTarget(0.28, mitmproxy)),
			newRow(medianDelay, newRelativeTarget(0.2, mitmproxy)),
			newRow(tailDelay, newUpperBound(1000)),
		}},
		{name: "unpaced", description: fmt.Sprintf("streams of %d events, 16 at a time", 1000*scale), isHeadline: true, proxies: allProxies,
			load: newUnpacedLoad(16, payload.StreamConfig{DeltaCount: 1000 * scale, DeltaSize: payload.DefaultDeltaSize}), rows: []row{newRow(cpuPerEvent, newRelativeTarget(2, nginx))}},
		{name: "reads", description: readsDescription, isHeadline: true, load: reads, proxies: allProxies,
			rows: []row{newRow(cpuPerRequest, newRelativeTarget(2.25, nginx), newRelativeTarget(0.5, caddy))}},
		{name: "idle", description: "2000 open idle streams, at any scale", isHeadline: true, load: newIdleLoad(2000), proxies: allProxies,
			rows: []row{newRow(memoryPerStream, newRelativeTarget(0.5, mitmproxy))}},

		{name: "reads-new", description: readsDescription + " on a new connection", load: reconnecting, proxies: []string{probe, nginx, caddy}, rows: []row{newRow(cpuPerRequest)}},
		{name: "mitm-h1", description: readsDescription, load: newTunnelLoad(http1, false, reads), proxies: withMitm, rows: mitmRequests},
		{name: "mitm-h2", description: readsDescription, load: newTunnelLoad(http2, false, reads), proxies: withMitm, rows: mitmRequests},
		{name: "mitm-h1-new", description: readsDescription + " on a new connection", load: newTunnelLoad(http1, true, reads), proxies: withMitm, rows: mitmRequests},
		{name: "mitm-h2-new", description: readsDescription + " on a new connection", load: newTunnelLoad(http2, true, reads), proxies: withMitm, rows: mitmRequests},
		{name: "mitm-h1-paced", description: pacedDescription, load: newTunnelLoad(http1, false, paced), proxies: withMitm, rows: mitmEvents},
		{name: "mitm-h2-paced", description: pacedDescription, load: newTunnelLoad(http2, false, paced), proxies: withMitm, rows: mitmEvents},

		{name: "gzip", description: pacedDescription + ", compressed", load: compressed, proxies: withCaddy, rows: []row{newRow(cpuPerEvent), newRow(memoryPerStream)}},
		{name: "large-events", description: fmt.Sprintf("events of %d KB, 4 streams at a time", 100*scale), proxies: withCaddy, rows: bulk,
			load: newUnpacedLoad(4, payload.StreamConfig{DeltaCount: 1, DeltaSize: 100 * kb * scale})},
		{name: "huge-events", description: fmt.Sprintf("events of %d MB", 10*scale), proxies: withCaddy, rows: bulk,
			load: newUnpacedLoad(1, payload.StreamConfig{DeltaCount: 1, DeltaSize: 10 * mb * scale})},
		{name: "download", description: fmt.Sprintf("a file of %d GB", scale), proxies: withCaddy, rows: transfer,
			load: loadConfig{Action: "download", WorkerCount: 1, FileSize: gb * int64(scale)}},
		{name: "upload", description: fmt.Sprintf("a file of %d GB", scale), proxies: withCaddy, rows: transfer,
			load: loadConfig{Action: "upload", WorkerCount: 1, FileSize: gb * int64(scale)}},

		{name: "extras-paced", description: pacedDescription, load: paced, proxies: extras, rows: []row{newRow(cpuPerEvent, newRelativeTarget(1.25, probe))}},
		{name: "extras-reads", description: readsDescription, load: reads, proxies: extras, rows: []row{newRow(cpuPerRequest, newRelativeTarget(1.25, probe))}},

		{name: "replay", description: fmt.Sprintf("a recording of %d MB", 100*scale), proxies: probeOnly, runOffline: newReplayRunner(recordingFormat, 100*mb*scale),
			rows: []row{newRow(throughput, target{bound: 100, atLeast: true}), newRow(peakMemory)}},
		{name: "har", description: fmt.Sprintf("a HAR file of %d MB", 50*scale), proxies: probeOnly, runOffline: newReplayRunner(harFormat, 50*mb*scale),
			rows: []row{newRow(throughput), newRow(peakMemory)}},
		{name: "html", description: fmt.Sprintf("a recording of %d MB, replayed to an HTML report", 10*scale), proxies: probeOnly,
			runOffline: newReplayRunner(recordingFormat, 10*mb*scale, "--report", "report.html"), rows: []row{newRow(elapsed), newRow(peakMemory)}},
		{name: "startup", description: "from a new state directory to the readiness line", proxies: probeOnly, runOffline: measureStartup, rows: []row{newRow(elapsed, newUpperBound(100))}},

		{name: "crowd", description: "8000 open idle streams, at any scale", load: newIdleLoad(8000), proxies: withCaddy, rows: []row{newRow(memoryPerStream), newRow(peakMemory)}},
		{name: "accuracy", description: pacedDescription + ", timed by the origin and by uhp-probe", load: timestamped, proxies: probeOnly, runAfterLoad: compareTimestamps,
			rows: []row{newRow(medianError), newRow(tailError, newUpperBound(1000))}},
		{name: "overload", description: pacedDescription + ", under CPU saturation, with the proxy suspended for the middle third", proxies: probeOnly, rows: noFindings,
			load: newPacedLoad(3 * duration), runDuringLoad: newOverloadRunner(duration, duration)},
		{name: "frozen", description: pacedDescription + ", under CPU saturation, with the proxy suspended until the streams have ended", proxies: probeOnly, rows: noFindings,
			load: newPacedLoad(2 * duration), runDuringLoad: newOverloadRunner(duration/2, 2*duration+time.Second)},
	}, listPlaybackWorkloads(scale)...)
}

func listWorkloadNames() (names []string) {
	for _, w := range listWorkloads(0, 1) {
		names = append(names, w.name)
	}
	return names
}

func selectWorkloads(o options) (selected []workload, err error) {
	for name := range strings.SplitSeq(o.workloads, ",") {
		matches := slices.DeleteFunc(listWorkloads(o.duration, o.scale), func(w workload) bool {
			return name != w.name && name != "all" && name != map[bool]string{true: "headline", false: "wide"}[w.isHeadline]
		})
		if len(matches) == 0 {
			return nil, fmt.Errorf("unknown workload %q in -workloads; valid names are %s", name, strings.Join(listWorkloadNames(), ", "))
		}
		selected = append(selected, matches...)
	}
	return selected, nil
}
