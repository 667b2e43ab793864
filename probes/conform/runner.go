package conform

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/probes/client"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// interruptGrace is how long an interrupted run waits for the ids of the resources that it is creating.
const interruptGrace = 30 * time.Second

// A runner holds the state of one run against one server.
type runner struct {
	opts     *Options
	baseURL  *url.URL
	progress *progressLogger
	secrets  secretSet
	created  createdResources
	// graceCtx is cancelled interruptGrace after an interrupt.
	graceCtx context.Context

	client    *client.Client
	engine    *engine.Engine
	policy    *policy.Policy
	collector report.Collector
	findings  findingBuffer
	losses    loss.Counter
	// lastTaskEnd is when a task request last ended with a complete response.
	lastTaskEnd atomic.Pointer[time.Time]

	serverInfo
	sharedState
}

// sharedState holds the results that setup steps, and earlier checks of a serial group, pass to other checks.
type sharedState struct {
	blockingTask, reservedTask, streamedTask *httpResult
	artifactList                             *httpResult
	link                                     shareLink
	harnessBase                              string
	configuredHarnessIDs                     []string
}

// executeChecks runs the checks until they finish or ctx is cancelled, and then deletes what they created. An
// error means that no check ran.
func executeChecks(ctx context.Context, opts *Options, p *progressLogger) (*Report, error) {
	base, err := parseBaseURL(opts.BaseURL)
	if err != nil {
		return nil, err
	}
	r := &runner{opts: opts, baseURL: base, progress: p}
	r.secrets.add(opts.listSecrets()...)
	r.findings.Sink = &r.collector
	// The policy's warnings are discarded, because the report has the same information.
	r.policy = policy.New(rules.Catalog, policy.Options{Unsupported: opts.Unsupported}, &r.findings, func(string, ...any) {})
	r.engine = rules.NewEngine(engine.Config{Losses: &r.losses, IsRuleDisabled: r.policy.IsRuleDisabled}, r.policy)
	r.client = r.newClient(r.engine)
	defer r.client.Close()

	if err := r.runPreflight(ctx); err != nil {
		return nil, err
	}
	checks, unmatched := selectChecks(r.revision, opts)
	scope := fmt.Sprintf("class %s of suite revision %s", opts.Class, r.revision.suiteVersion)
	if len(checks) == 0 {
		return nil, fmt.Errorf("--only matches no check in %s", scope)
	}
	if len(unmatched) > 0 {
		p.printLine("Ignoring %s of --only: no such check in %s.", strings.Join(unmatched, ", "), scope)
	}

	plan := r.newPlan(checks)
	p.printPlan(r, plan)
	release := r.watchInterrupt(ctx)
	results := plan.runJobs(ctx)
	release()
	leftovers := r.deleteResources(context.WithoutCancel(ctx))
	return r.buildReport(plan, results, leftovers), nil
}

func (r *runner) newClient(observer traffic.Observer) *client.Client {
	// The official suite uses HTTP/1.1, and an intermediary may handle another version differently.
	return client.New(client.Options{Observer: observer, Connector: r.opts.Connector, Protocol: client.HTTP1, Dial: r.opts.dial})
}

// watchInterrupt sets r.graceCtx. When ctx is cancelled, it cancels the tasks whose ids are known, and gives the
// others interruptGrace to return theirs. The caller must call release after the last job.
func (r *runner) watchInterrupt(ctx context.Context) (release func()) {
	graceCtx, cancelGraceCtx := context.WithCancel(context.WithoutCancel(ctx))
	r.graceCtx = graceCtx
	done := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(done)
		defer time.AfterFunc(interruptGrace, cancelGraceCtx).Stop()
		r.progress.printLine("Stopping. Running tasks get %s to return their ids, so that they can be deleted; interrupt again to leave them.", interruptGrace)
		r.newCheckContext(graceCtx).stopRunningTasks()
		<-graceCtx.Done()
	})
	return func() {
		interrupted := !stop()
		if cancelGraceCtx(); interrupted {
			<-done
		}
	}
}

// waitForDuration reports whether duration elapsed before ctx was cancelled.
func waitForDuration(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
