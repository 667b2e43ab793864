package active

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// maxJobsPerPool limits the queued and running jobs of a pool, and therefore the credentials held in memory.
const maxJobsPerPool = 128

// A workerPool runs one kind of job. Pools share only the rate limiter, so that none waits for another.
type workerPool struct {
	// name is part of the Budget keys that replicas share, so it must not change.
	name        string
	hourlyLimit int
	// slots is a semaphore that limits the running jobs.
	slots    chan struct{}
	jobCount int
}

func newWorkerPool(name string, hourlyLimit, concurrency int) *workerPool {
	return &workerPool{name: name, hourlyLimit: hourlyLimit, slots: make(chan struct{}, concurrency)}
}

// An abortReason is the reason that a job did not finish. Its value is the loss reason in the report.
type abortReason string

func (s abortReason) Error() string { return string(s) }

const (
	errShutdown           abortReason = "probe-unfinished"
	errQueueFull          abortReason = "probe-queue-full"
	errHourlyCap          abortReason = "probe-hourly-cap"
	errBudgetUnavailable  abortReason = "probe-budget-unavailable"
	errRequestCap         abortReason = "probe-request-cap"
	errBackedOff          abortReason = "probe-backed-off"
	errCredentialRejected abortReason = "probe-credential-refused"
)

// startJobOnce starts a job, unless this or another replica has already started one for key. p.mu must be held.
func (p *Prober) startJobOnce(pool *workerPool, caller Caller, key resourceKey, run func(*probeJob) error) (started bool) {
	if _, isDuplicate := p.startedJobs.Get(key); isDuplicate {
		return false
	}
	started = p.startJob(pool, caller, func(j *probeJob) error {
		isFirst, err := j.consumeQuota(1, deduplicationPeriod, "once", strconv.FormatUint(key.callerID, 16), key.id)
		if err != nil {
			// The budget may be available again at the next trigger.
			p.mu.Lock()
			defer p.mu.Unlock()
			p.startedJobs.Remove(key)
		}
		if !isFirst {
			return err
		}
		if err := j.consumeHourlyQuota(); err != nil {
			return err
		}
		return run(j)
	})
	if started {
		p.startedJobs.Add(key, struct{}{})
	}
	return started
}

// startJob runs a job in the background, and reports whether pool accepted it. p.mu must be held.
func (p *Prober) startJob(pool *workerPool, caller Caller, run func(*probeJob) error) bool {
	if p.isClosing() {
		return false
	}
	if pool.jobCount == maxJobsPerPool {
		p.opts.Losses.Add(errQueueFull.Error(), 1)
		return false
	}
	pool.jobCount++
	p.jobs.Go(func() {
		var err error = errShutdown
		select {
		case pool.slots <- struct{}{}:
			err = run(&probeJob{Prober: p, pool: pool, caller: caller, remainingRequests: maxRequestsPerJob})
			<-pool.slots
		case <-p.ctx.Done():
		}
		p.finishJob(pool, err)
	})
	return true
}

func (p *Prober) finishJob(pool *workerPool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pool.jobCount--
	if err != nil {
		p.opts.Losses.Add(err.Error(), 1)
	}
	if errors.Is(err, errShutdown) {
		p.unfinishedCounts[pool.name]++
	}
}

func (j *probeJob) consumeHourlyQuota() error {
	isAvailable, err := j.consumeQuota(j.pool.hourlyLimit, time.Hour, "hourly", j.pool.name)
	if err == nil && !isAvailable {
		j.warnOnce("%s probes of %s reached their cap of %d an hour; further ones are skipped", j.pool.name, j.getOrigin(), j.pool.hourlyLimit)
		return errHourlyCap
	}
	return err
}

func (j *probeJob) consumeQuota(limit int, period time.Duration, kind string, keyParts ...string) (bool, error) {
	ctx, cancel := context.WithTimeout(j.ctx, requestTimeout)
	defer cancel()
	key := fmt.Sprintf("%s:%016x", kind, factstore.NewKey(append(keyParts, j.getOrigin())...))
	isAvailable, err := j.opts.Budget(ctx, key, limit, period)
	switch {
	case j.ctx.Err() != nil:
		return false, errShutdown
	case err != nil:
		j.warnOnce("probes are skipped while the shared budget cannot be reached")
		return false, errBudgetUnavailable
	}
	return isAvailable, nil
}
