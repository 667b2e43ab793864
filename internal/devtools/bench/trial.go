//go:build linux

package main

import (
	"cmp"
	"context"
	jsonv1 "encoding/json"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Files in a trial's directory.
const (
	reportFile = "report.json"
	originCA   = "origin.pem"
)

// A trial runs one workload through one proxy, with its own processes and directory.
type trial struct {
	benchmark *benchmark
	workload  workload
	proxy     proxy
	dir       string
	// address is the listen address of the proxy.
	address, origin, admin, redis string
	processes                     []*process
	// proxyProcess is the measured process. It is nil for a direct connection.
	proxyProcess *process
	// stats covers the measured load. sentCount also includes the exchanges of the warm-up.
	stats     loadStats
	sentCount int64
	sample    sample
}

// runTrial returns a nil sample if the trial failed, and a sample with problems if uhp-probe skipped work.
func (b *benchmark) runTrial(ctx context.Context, w workload, p proxy) (s sample, problems []string) {
	ctx, cancel := context.WithTimeout(ctx, 4*b.duration+time.Duration(b.scale)*2*time.Minute)
	defer cancel()
	t := &trial{benchmark: b, workload: w, proxy: p, dir: filepath.Join(b.dir, "trial"), sample: sample{}}
	defer os.RemoveAll(t.dir)
	defer t.stopAll()
	run := w.runOffline
	if run == nil {
		run = runLoadTrial
	}
	err := errors.Join(os.Mkdir(t.dir, 0o700), allocateAddresses(&t.address, &t.origin, &t.admin, &t.redis))
	if err == nil {
		err = run(ctx, t)
	}
	if err == nil && p.isProbe() {
		t.proxyProcess.stop()
		problems, err = t.auditReport()
	}
	if err != nil {
		return nil, []string{"failed: " + err.Error()}
	}
	return t.sample, problems
}

func (t *trial) startProgram(program string, args ...string) (*process, error) {
	p, err := startProcess(t.dir, program, args...)
	if err == nil {
		t.processes = append(t.processes, p)
	}
	return p, err
}

// startRole starts this executable as a subprocess. role is a key of roles.
func (t *trial) startRole(role string, argument any) (*process, error) {
	self, err := os.Executable()
	text, encodeErr := json.Marshal(argument, nanoseconds)
	if err := errors.Join(err, encodeErr); err != nil {
		return nil, err
	}
	return t.startProgram(self, role, string(text))
}

var nanoseconds = jsonv1.FormatDurationAsNano(true)

func (t *trial) stopAll() {
	for _, p := range slices.Backward(t.processes) {
		p.stop()
	}
}

func (t *trial) getOriginURL() string {
	if t.workload.load.TunnelProtocol != "" {
		return "https://" + t.origin
	}
	return "http://" + t.origin
}

func (t *trial) startOrigin(ctx context.Context, address string) error {
	t.origin = address
	origin, err := t.startRole("origin", t.getOriginURL())
	if err == nil {
		_, err = origin.readLine(ctx)
	}
	return err
}

func (t *trial) startProxy(ctx context.Context) error {
	if t.proxy.kind == direct {
		t.address = t.origin
		return nil
	}
	args, err := t.prepareCommand()
	if err == nil && t.proxy.prepare != nil {
		err = t.proxy.prepare(ctx, t)
	}
	if err == nil {
		t.proxyProcess, err = t.startProgram(t.proxy.program, args...)
	}
	if err != nil {
		return err
	}
	if !t.proxy.isProbe() {
		return waitForListener(ctx, t.address, t.proxyProcess)
	}
	_, err = t.proxyProcess.readLine(ctx)
	return err
}

func runLoadTrial(ctx context.Context, t *trial) error {
	if err := t.startOrigin(ctx, t.origin); err != nil {
		return err
	}
	if err := t.startProxy(ctx); err != nil {
		return err
	}
	if err := t.runClientSteps(ctx); err != nil || t.workload.runAfterLoad == nil {
		return err
	}
	return t.workload.runAfterLoad(ctx, t)
}

// runClientSteps runs the client's warm-up, load and release steps, and measures the proxy during the load.
func (t *trial) runClientSteps(ctx context.Context) error {
	client, err := t.startRole("client", clientConfig{Load: t.workload.load, Proxy: "http://" + t.address, Origin: t.getOriginURL(), CA: t.proxy.caFile})
	if err != nil {
		return err
	}
	runStep := func(ctx context.Context) (actual loadStats, err error) {
		fmt.Fprintln(client.stdin)
		line, err := client.readLine(ctx)
		if err == nil {
			err = json.Unmarshal(line, &actual, nanoseconds)
		}
		t.sentCount += actual.ExchangeCount
		return actual, err
	}
	if _, err := runStep(ctx); err != nil {
		return err
	}
	before := t.proxyProcess.waitUntilIdle(ctx, t.proxy.getFlushDelay())

	group, groupCtx := errgroup.WithContext(ctx)
	loadCtx, endLoad := context.WithCancel(groupCtx)
	for _, runDuringLoad := range []func(context.Context, *trial) error{t.workload.runDuringLoad, t.proxy.runDuringLoad} {
		if runDuringLoad != nil {
			group.Go(func() error { return runDuringLoad(loadCtx, t) })
		}
	}
	t.stats, err = runStep(groupCtx)
	endLoad()
	if err := cmp.Or(group.Wait(), err); err != nil {
		return err
	}
	t.recordSample(before, t.proxyProcess.waitUntilIdle(ctx, t.proxy.getFlushDelay()))
	_, err = runStep(ctx)
	return err
}

func (t *trial) recordSample(before, after resourceUsage) {
	actual, cpu := t.stats, toMicroseconds(after.cpu-before.cpu)
	t.sample = sample{medianDelay: actual.MedianDelay, tailDelay: actual.TailDelay}
	if t.proxyProcess != nil {
		maps.Copy(t.sample, sample{
			cpuPerEvent: cpu / float64(actual.EventCount), cpuPerRequest: cpu / float64(actual.ExchangeCount), cpuPerMB: cpu / float64(actual.ByteCount) * mb,
			memoryPerStream: (after.memory - before.memory) / kb / float64(t.workload.load.WorkerCount),
			peakMemory:      after.peak / mb, memoryGrowth: (after.peak - before.memory) / mb,
			throughput: float64(actual.ByteCount) / mb / actual.Elapsed.Seconds(),
		})
	}
}

func toMicroseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// auditReport checks uhp-probe's report for skipped work, which would make the measurements look better than they
// are.
func (t *trial) auditReport() (problems []string, err error) {
	var report struct {
		Exchanges struct{ UHP int64 }
		Findings  []struct{ Rule, Cause, Summary string }
		Rules     []struct{ ID, Outcome string }
		Losses    map[string]int64
	}
	text, err := os.ReadFile(filepath.Join(t.dir, reportFile))
	if err != nil {
		return nil, fmt.Errorf("no report from %w", t.proxyProcess.stopAndGetError())
	}
	if err := json.Unmarshal(text, &report, json.MatchCaseInsensitiveNames(true)); err != nil {
		return nil, err
	}
	if report.Exchanges.UHP != t.sentCount {
		problems = append(problems, fmt.Sprintf("evaluated %d of %d exchanges", report.Exchanges.UHP, t.sentCount))
	}
	t.sample[findingCount] = float64(len(report.Findings))
	for _, f := range report.Findings {
		problems = append(problems, fmt.Sprintf("found %s (%s) in valid traffic: %s", f.Rule, f.Cause, f.Summary))
	}
	for _, rule := range report.Rules {
		if rule.Outcome == "error" {
			problems = append(problems, "panicked in rule "+rule.ID)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(report.Losses)) {
		problems = append(problems, fmt.Sprintf("lost %d to %s, in %d exchanges", report.Losses[reason], reason, t.sentCount))
	}
	return problems, nil
}
