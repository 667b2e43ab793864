//go:build linux

package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/uhp-probe/uhp-probe/internal/devtools/bench/payload"
)

// Values of loadConfig.TunnelProtocol.
const http1, http2 = "HTTP/1.1", "HTTP/2.0"

// maxExchanges limits the requests of one worker, regardless of Duration.
const maxExchanges = 10_000_000

// maxConcurrentOpens is small, so that the measurement is the memory that open streams retain, not a transient
// peak from opening them.
const maxConcurrentOpens = 16

// A loadConfig describes the requests that the client sends.
type loadConfig struct {
	// Action is a key of actions. Each worker has one connection and runs the action once, or repeatedly for
	// Duration.
	Action      string
	WorkerCount int
	Duration    time.Duration
	Stream      payload.StreamConfig
	// FileSize is the size in bytes of an upload or download.
	FileSize int64
	// TunnelProtocol is the protocol inside a CONNECT tunnel. If it is empty, the proxy is used as a reverse
	// proxy.
	TunnelProtocol string
	// DisableKeepAlives opens a new connection for each exchange.
	DisableKeepAlives bool
	RecordTimestamps  bool
}

// getWarmUpLoad returns a scaled-down copy of l.
func (l loadConfig) getWarmUpLoad() loadConfig {
	l.WorkerCount, l.Duration, l.FileSize = min(l.WorkerCount, 32), min(l.Duration, 200*time.Millisecond), min(l.FileSize, mb)
	l.Stream.DeltaSize, l.Stream.Idle = min(l.Stream.DeltaSize, 10*kb), false
	if l.Stream.Interval > 0 {
		l.Stream.DeltaCount = 3
	}
	return l
}

// getStartDelay returns the start delay of worker i. Paced streams are out of phase and open over a sixth of their
// duration; otherwise simultaneous opens and closes would dominate the tail latency.
func (l loadConfig) getStartDelay(i int) time.Duration {
	phase := l.Stream.Interval * time.Duration(i) / time.Duration(l.WorkerCount)
	return phase + l.Stream.Interval*time.Duration(i%max(1, l.Stream.DeltaCount/6))
}

// A clientConfig is the argument of the client process. CA is the path of the forward proxy's root certificate.
type clientConfig struct {
	Load              loadConfig
	Proxy, Origin, CA string
}

// loadStats counts what arrived intact. EventCount counts deltas. Delays are in microseconds since the origin's
// timestamp.
type loadStats struct {
	ExchangeCount, EventCount, ByteCount int64
	Elapsed                              time.Duration
	MedianDelay, TailDelay               float64
	// Timestamps holds the origin's send times in Unix nanoseconds, by response id.
	Timestamps map[string][]int64
}

// A client sends a load, and fails unless every response arrives intact.
type client struct {
	clientConfig
	baseURL string
	workers []*worker
	serial  atomic.Uint64
	// workerGroup holds the workers of the latest sendLoad. pendingOpens counts the idle streams that are not open
	// yet.
	workerGroup  *errgroup.Group
	pendingOpens *semaphore.Weighted
}

// runClient runs one step for each line of standard input, and prints its loadStats as JSON.
func runClient(argument string) error {
	var o clientConfig
	if err := json.Unmarshal([]byte(argument), &o, nanoseconds); err != nil {
		return err
	}
	c, err := newClient(o)
	if err != nil {
		return err
	}
	input := bufio.NewScanner(os.Stdin)
	for _, step := range []func() (loadStats, error){
		func() (loadStats, error) { return c.sendLoad(o.Load.getWarmUpLoad()) },
		func() (loadStats, error) { return c.sendLoad(o.Load) },
		func() (loadStats, error) { return loadStats{}, c.releaseStreams() },
	} {
		if !input.Scan() {
			return input.Err()
		}
		actual, err := step()
		if err != nil {
			return err
		}
		if err := json.MarshalWrite(os.Stdout, actual, nanoseconds); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

func newClient(o clientConfig) (*client, error) {
	c := &client{clientConfig: o, baseURL: o.Proxy, pendingOpens: semaphore.NewWeighted(maxConcurrentOpens)}
	transport := &http.Transport{DisableCompression: !o.Load.Stream.Gzip, DisableKeepAlives: o.Load.DisableKeepAlives, Protocols: new(http.Protocols)}
	transport.Protocols.SetHTTP1(o.Load.TunnelProtocol != http2)
	transport.Protocols.SetHTTP2(o.Load.TunnelProtocol == http2)
	if o.Load.TunnelProtocol != "" {
		proxy, err := url.Parse(o.Proxy)
		ca, readErr := os.ReadFile(o.CA)
		if err := errors.Join(err, readErr); err != nil {
			return nil, err
		}
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(ca)
		c.baseURL, transport.Proxy, transport.TLSClientConfig = o.Origin, http.ProxyURL(proxy), &tls.Config{RootCAs: roots}
	}
	for range o.Load.WorkerCount {
		c.workers = append(c.workers, &worker{client: c, transport: transport.Clone(), lines: bufio.NewReader(nil)})
	}
	return c, nil
}

// sendLoad returns when l has been sent or, for idle streams, when all are open.
func (c *client) sendLoad(l loadConfig) (loadStats, error) {
	start := time.Now()
	group, ctx := errgroup.WithContext(context.Background())
	c.workerGroup = group
	for i, w := range c.workers[:l.WorkerCount] {
		if l.Stream.Idle && c.pendingOpens.Acquire(ctx, 1) != nil {
			break
		}
		w.load, w.stats, w.delays = l, loadStats{Timestamps: map[string][]int64{}}, nil
		group.Go(func() error {
			time.Sleep(l.getStartDelay(i))
			return w.runActions(ctx, start.Add(l.Duration))
		})
	}
	if l.Stream.Idle {
		if c.pendingOpens.Acquire(ctx, maxConcurrentOpens) != nil {
			return loadStats{}, group.Wait()
		}
		return loadStats{ExchangeCount: int64(l.WorkerCount)}, nil
	}
	err := group.Wait()
	total := loadStats{Elapsed: time.Since(start), Timestamps: map[string][]int64{}}
	var delays []float64
	for _, w := range c.workers[:l.WorkerCount] {
		total.ExchangeCount += w.stats.ExchangeCount
		total.EventCount += w.stats.EventCount
		total.ByteCount += w.stats.ByteCount
		maps.Copy(total.Timestamps, w.stats.Timestamps)
		delays = append(delays, w.delays...)
	}
	if len(delays) > 0 {
		total.MedianDelay, total.TailDelay = computeQuantile(delays, 0.5), computeQuantile(delays, 0.99)
	}
	return total, err
}

// releaseStreams tells the origin to finish the idle streams, and verifies them.
func (c *client) releaseStreams() error {
	if !c.Load.Stream.Idle {
		return nil
	}
	res, err := http.Post(c.Origin+"/release", "", nil)
	if err != nil {
		return err
	}
	return errors.Join(res.Body.Close(), c.workerGroup.Wait())
}
