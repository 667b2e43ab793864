package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uhp-probe/uhp-probe/internal/devtools/stressdata"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockclient"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// These rates use about half a core in total, and fill every bounded store within a few minutes.
const (
	scenarioWorkerCount = 6
	idWorkerCount       = 6
	idInterval          = 20 * time.Millisecond
	stressInterval      = 4 * time.Second
	disconnectInterval  = 200 * time.Millisecond
	sampleInterval      = time.Second
)

// A workload generates the mixed traffic of a soak test.
type workload struct {
	*proxyFixture
	responses []stressdata.Response
	faults    []mockserver.Fault

	scenarioCount, idCount, stressCount, disconnectCount atomic.Int64
}

func runSoak(ctx context.Context, binary string, duration time.Duration) error {
	w := &workload{responses: stressdata.NewResponses(memlimit.MaxBodySize * 5 / 4), faults: mockserver.ListFaults()}
	mux := stressdata.NewHandler(w.responses)
	faultsByName := map[string][]string{"healthy": nil}
	for _, f := range w.faults {
		faultsByName[f.Name] = []string{f.Name}
	}
	for name, faults := range faultsByName {
		server, err := mockserver.New(mockserver.Options{Faults: faults, KeepAlive: mockclient.KeepAlive})
		if err != nil {
			return err
		}
		defer server.Close()
		mux.Handle("/lab/"+name+"/", server)
	}
	return runWithProxy(binary, mux, func(f *proxyFixture) error {
		w.proxyFixture = f
		return w.generateTraffic(ctx, duration)
	}, "--cancel-grace", mockclient.CancelGrace.String(), "--max-silence", mockclient.MaxSilence.String())
}

func (w *workload) generateTraffic(parent context.Context, duration time.Duration) error {
	timed, cancel := context.WithCancel(parent)
	defer cancel()
	defer time.AfterFunc(duration, cancel).Stop()
	group, ctx := errgroup.WithContext(timed)
	startWorkers := func(workerCount int, interval time.Duration, count *atomic.Int64, action func(context.Context, endpoint, int64) error) {
		for worker := range workerCount {
			group.Go(func() error {
				return repeatAtInterval(ctx, interval, func(n int) error { return action(ctx, w.endpoints[(worker+n)%2], count.Add(1)) })
			})
		}
	}
	startWorkers(scenarioWorkerCount, time.Second/2, &w.scenarioCount, w.runScenario)
	startWorkers(1, disconnectInterval, &w.disconnectCount, disconnectEarly)
	startWorkers(idWorkerCount, idInterval, &w.idCount, func(ctx context.Context, target endpoint, n int64) error {
		return stressdata.SendDistinctRequest(ctx, target.client, target.origin, n)
	})
	startWorkers(1, stressInterval, &w.stressCount, func(ctx context.Context, target endpoint, n int64) error {
		return w.responses[n%int64(len(w.responses))].FetchAndVerify(ctx, target.client, target.origin)
	})
	for path, interval := range map[string]time.Duration{
		"/api/feed": time.Second, "/api/feed?stream=exchanges": time.Second, "/api/findings?rule=error-envelope": 15 * time.Second,
	} {
		group.Go(func() error {
			return repeatAtInterval(ctx, interval, func(int) error { return w.getAdmin(ctx, path, io.Discard) })
		})
	}
	var samples []sample
	group.Go(func() (err error) {
		samples, err = w.collectSamples(ctx, sampleInterval)
		return err
	})

	err := errors.Join(group.Wait(), parent.Err())
	fmt.Printf("%d mock server scenarios, %d disconnects; forwarded unchanged: %d stress responses, %d distinct ids and routes\n",
		w.scenarioCount.Load(), w.disconnectCount.Load(), w.stressCount.Load(), w.idCount.Load())
	return errors.Join(err, checkGrowth(samples))
}

func (w *workload) runScenario(ctx context.Context, target endpoint, n int64) error {
	name := w.faults[n%int64(len(w.faults))].Name
	// A reused mock server may reject a step. That is still valid load, and the stressdata checksums verify the
	// proxy.
	_ = mockclient.TriggerFault(ctx, target.client, target.origin+"/lab/"+name, mockserver.DefaultToken, name)
	return nil
}

// disconnectEarly runs the healthy scenario and cancels it after a delay of up to 500 ms that depends on n.
func disconnectEarly(ctx context.Context, target endpoint, n int64) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(n%100)*5*time.Millisecond)
	defer cancel()
	if err := mockclient.RunHealthyScenario(ctx, target.client, target.origin+"/lab/healthy", mockserver.DefaultToken); ctx.Err() == nil {
		return err
	}
	return nil
}
