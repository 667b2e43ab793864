package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uhp-probe/uhp-probe/internal/devtools/stressdata"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

const (
	lossMetric = "uhp_probe_losses_total"
	// maxResidentBytes is the memory requirement that docs/deployment.md states.
	maxResidentBytes = 3 * memlimit.DefaultTotalSize
	// Concurrent clients in a burst. idleClientCount applies to responses that stay open and idle.
	clientCount, idleClientCount = 64, 1000
)

// A burst sends one kind of request concurrently through a new proxy process.
type burst struct {
	name                      string
	requestCount, concurrency int64
	// expectsLoss is set if the response exceeds an inspection limit.
	expectsLoss bool
	send        func(ctx context.Context, client *http.Client, origin string, n int64) error
}

func runBursts(ctx context.Context, binary, pattern string, idCount int64) error {
	filter, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	responses := stressdata.NewResponses(4 * memlimit.MaxBodySize)
	var all []burst
	for _, r := range responses {
		concurrency := int64(clientCount)
		if r.IdleDuration > 0 {
			concurrency = idleClientCount
		}
		all = append(all, burst{r.Name, concurrency, concurrency, r.LossReason != "", func(ctx context.Context, client *http.Client, origin string, _ int64) error {
			return r.FetchAndVerify(ctx, client, origin)
		}})
	}
	matchCount := 0
	for _, b := range append(all, burst{"distinct", idCount, clientCount, false, stressdata.SendDistinctRequest}) {
		if filter.MatchString(b.name) && ctx.Err() == nil {
			matchCount++
			if burstErr := runWithProxy(binary, stressdata.NewHandler(responses), func(f *proxyFixture) error { return b.sendRequests(ctx, f) }); burstErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", b.name, burstErr))
			}
		}
	}
	if matchCount == 0 {
		return fmt.Errorf("no burst matches %q", pattern)
	}
	return errors.Join(err, ctx.Err())
}

func (b burst) sendRequests(ctx context.Context, f *proxyFixture) error {
	target := f.endpoints[0]
	// Time the second request, because the first also generates the response body, which is slower than sending
	// it.
	var singleLatency time.Duration
	for range 2 {
		start := time.Now()
		if err := b.send(ctx, target.client, target.origin, 0); err != nil {
			return err
		}
		singleLatency = time.Since(start)
	}

	samplingCtx, stopSampling := context.WithCancel(ctx)
	var samples []sample
	var sampler, senders errgroup.Group
	sampler.Go(func() (err error) {
		samples, err = f.collectSamples(samplingCtx, 100*time.Millisecond)
		return err
	})
	var sentCount atomic.Int64
	for range b.concurrency {
		senders.Go(func() (err error) {
			for n := sentCount.Add(1); n <= b.requestCount && err == nil; n = sentCount.Add(1) {
				err = b.send(ctx, target.client, target.origin, n)
			}
			return err
		})
	}
	sendErr := senders.Wait()
	stopSampling()
	last, err := f.scrapeMetrics(ctx)
	if err := errors.Join(sendErr, sampler.Wait(), err); err != nil {
		return err
	}

	resident := getPeak(append(samples, last), residentMetric)
	fmt.Printf("%-15s 1 request took %5d ms; %d requests peaked at %4.0f MiB and used %.1f s of CPU; losses %v\n",
		b.name, singleLatency.Milliseconds(), b.requestCount, resident/mebibyte, last["process_cpu_seconds_total"], last.getSeries(lossMetric))
	switch {
	case resident > maxResidentBytes:
		return fmt.Errorf("peak resident memory is %.0f MiB, expected at most %d MiB", resident/mebibyte, maxResidentBytes/mebibyte)
	case b.expectsLoss && last.sumSeries(lossMetric) < b.requestCount:
		return fmt.Errorf("%s is %d, expected at least %d", lossMetric, last.sumSeries(lossMetric), b.requestCount)
	}
	return nil
}
