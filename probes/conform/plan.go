package conform

import (
	"context"
	"sync"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/semaphore"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

// A plan holds the jobs of a run and their cost.
type plan struct {
	runner *runner
	// jobs is in dependency order.
	jobs       []*job
	checkCount int
	// taskCount is the number of paid tasks. A faulty server may start maxExtraTaskCount more.
	taskCount, maxExtraTaskCount int
	setupJobs                    map[*setupStep]*job
	// slots limits the concurrent jobs, separately for each value of job.isPaid.
	slots    map[bool]*semaphore.Weighted
	overlaps overlapTracker
}

// A job is a scheduled check or setup step.
type job struct {
	check  *check // nil for a setup step
	body   func(*checkContext) string
	isPaid bool
	// taskCount is the number of paid tasks of one attempt.
	taskCount int
	// A job inherits the result of a dependency that did not pass. It waits for its predecessor in the serial
	// group, but ignores that result.
	dependencies []*job
	predecessor  *job

	done   chan struct{}
	result Result
}

func (r *runner) newPlan(checks []*check) *plan {
	p := &plan{runner: r, checkCount: len(checks), setupJobs: map[*setupStep]*job{}}
	lastJobByGroup := map[string]*job{}
	for _, c := range checks {
		if reason := c.getSkipReason(&r.serverInfo, r.opts.Unsupported); reason != "" {
			p.addJob(&job{check: c, body: func(t *checkContext) string { return t.skip("%s", reason) }}, 0, 0)
			continue
		}
		j := &job{check: c, body: c.run, dependencies: p.addSetupJobs(c.dependencies), predecessor: lastJobByGroup[c.serialGroup]}
		if c.rule != "" {
			j.body = c.runExtra
		}
		if c.serialGroup != "" {
			lastJobByGroup[c.serialGroup] = j
		}
		p.addJob(j, c.taskCount, c.maxExtraTaskCount)
	}
	return p
}

func (p *plan) addJob(j *job, taskCount, maxExtraTaskCount int) {
	j.isPaid, j.taskCount, j.done = taskCount+maxExtraTaskCount > 0, taskCount, make(chan struct{})
	p.jobs, p.taskCount, p.maxExtraTaskCount = append(p.jobs, j), p.taskCount+taskCount, p.maxExtraTaskCount+maxExtraTaskCount
}

func (p *plan) addSetupJobs(steps []*setupStep) (jobs []*job) {
	for _, s := range steps {
		if p.setupJobs[s] == nil {
			p.setupJobs[s] = &job{dependencies: p.addSetupJobs(s.dependencies), body: func(t *checkContext) string { s.run(t); return "" }}
			p.addJob(p.setupJobs[s], s.taskCount, 0)
		}
		jobs = append(jobs, p.setupJobs[s])
	}
	return jobs
}

// runJobs runs all jobs, and returns the results of the checks that finished, in catalog order.
func (p *plan) runJobs(ctx context.Context) (results []Result) {
	slotCount := int64(p.runner.opts.Parallel)
	p.slots = map[bool]*semaphore.Weighted{true: semaphore.NewWeighted(slotCount), false: semaphore.NewWeighted(slotCount)}
	var wg sync.WaitGroup
	// Paid jobs without dependencies start in order, so that the task that other checks depend on starts first.
	lastGate := make(chan struct{})
	close(lastGate)
	for _, j := range p.jobs {
		var startGate, nextGate chan struct{}
		if j.isPaid && j.dependencies == nil && j.predecessor == nil {
			startGate, nextGate = lastGate, make(chan struct{})
			lastGate = nextGate
		}
		wg.Go(func() {
			defer close(j.done)
			j.result = p.runJob(ctx, j, p.slots[j.isPaid], startGate, nextGate)
			if j.check != nil && j.result.Outcome != unfinished {
				j.result.setCheckMetadata(j.check, p.runner.revision)
				p.runner.progress.printResult(&j.result, p.checkCount)
			}
		})
	}
	wg.Wait()
	for _, j := range p.jobs {
		if j.check != nil && j.result.Outcome != unfinished {
			results = append(results, j.result)
		}
	}
	return results
}

// runJob runs j after its dependencies. If startGate is not nil, it waits for startGate to close, and closes
// nextGate after it has acquired a slot.
func (p *plan) runJob(ctx context.Context, j *job, slots *semaphore.Weighted, startGate, nextGate chan struct{}) Result {
	if j.predecessor != nil {
		<-j.predecessor.done
	}
	for _, dependency := range j.dependencies {
		if <-dependency.done; dependency.result.Outcome != report.Pass {
			return dependency.result
		}
	}
	if startGate != nil {
		<-startGate
	}
	err := slots.Acquire(ctx, 1)
	if nextGate != nil {
		close(nextGate)
	}
	if err != nil {
		return Result{}
	}
	t := p.runner.newCheckContext(ctx)
	t.canRetry = p.runner.opts.Parallel > 1
	checkOverlap := p.overlaps.startAttempt(j.isPaid)
	result := t.runAttempt(j.body)
	hasOverlapped := checkOverlap()
	slots.Release(1)

	// The server may limit concurrency, by rejecting tasks or by queueing them. The run's own concurrency must not fail
	// a check.
	if t.retryDelay > 0 || hasOverlapped && p.runner.opts.Parallel > 1 && t.hasTimingFailure() {
		return p.repeatAlone(ctx, j, t)
	}
	return result
}

// repeatAlone runs j again while no other job runs. first is its first attempt.
func (p *plan) repeatAlone(ctx context.Context, j *job, first *checkContext) Result {
	r := p.runner
	slotCount := int64(r.opts.Parallel)
	for _, slots := range []*semaphore.Weighted{p.slots[true], p.slots[false]} {
		if slots.Acquire(ctx, slotCount) != nil {
			return Result{}
		}
		defer slots.Release(slotCount)
	}
	if first.retryDelay == 0 {
		r.progress.printLine("Repeating %s alone, because the other checks may have delayed it.", j.describe())
		r.findings.discardExchanges(first.exchangeIDs)
		r.newCheckContext(ctx).stopRunningTasks()
		p.taskCount += j.taskCount
	}
	waitForDuration(ctx, first.retryDelay)
	return r.newCheckContext(ctx).runAttempt(j.body)
}

func (j *job) describe() string {
	name := "a prerequisite of several checks"
	if j.check != nil {
		name = j.check.id
	}
	if j.taskCount > 0 {
		name += " (" + english.Plural(j.taskCount, "paid task", "") + ")"
	}
	return name
}
