// Package active sends read-only probes in reaction to live traffic. It decides only what to send and when; the
// rules evaluate the responses.
package active

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

// Options configures a Prober.
type Options struct {
	Client *client.Client
	// CancelGrace must equal the CancelGrace of the rule engine.
	CancelGrace time.Duration
	// SecondToken, if set, is the token of another principal. It is sent only to SecondOrigin, an origin of the
	// form scheme://host.
	SecondToken, SecondOrigin string
	// Budget is the quota shared with other replicas. If it is nil, a process-local one is used.
	Budget Budget
	// DryRun passes each request to Logf instead of sending it.
	DryRun bool
	// Logf receives messages for the operator. It must not block.
	Logf   func(format string, args ...any)
	Losses *loss.Counter
}

// Prober sends probes in reaction to triggers.
type Prober struct {
	opts    Options
	limiter *rate.Limiter
	ctx     context.Context
	cancel  context.CancelFunc
	jobs    sync.WaitGroup
	// closing is closed once deadline is set.
	closing  chan struct{}
	deadline time.Time

	rejectionPool, traversalPool, followUpPool *workerPool

	mu sync.Mutex // guards the fields below, the values that they point to, and workerPool.jobCount
	// startedJobs avoids a Budget call for each repeated trigger.
	startedJobs *lru.Cache[resourceKey, struct{}]
	// lastFiles holds, for each caller, a file in the most recently probed container.
	lastFiles *lru.Cache[resourceKey, fileLocation]
	tasks     *lru.Cache[resourceKey, *taskState]
	// sessionTasks maps a session to the id of its latest task.
	sessionTasks *lru.Cache[resourceKey, string]
	// pausedUntil maps an origin to the time at which its backoff ends.
	pausedUntil *lru.Cache[string, time.Time]
	// printedWarnings holds the messages that warnOnce has printed.
	printedWarnings  *lru.Cache[string, struct{}]
	unfinishedCounts map[string]int
}

// A resourceKey identifies a resource on one server. callerID is 0 if the key is common to all callers.
type resourceKey struct {
	scheme, host string
	callerID     uint64
	id           string
}

func newServerKey(c Caller, id string) resourceKey { return resourceKey{c.Scheme, c.Host, 0, id} }

func newCallerKey(c Caller, id string) resourceKey { return resourceKey{c.Scheme, c.Host, c.ID, id} }

// New returns a Prober. The caller must call Close.
func New(opts Options) *Prober {
	const maxResources, maxServers = 1 << 14, 1 << 8
	if opts.Budget == nil || opts.DryRun {
		opts.Budget = newLocalBudget()
	}
	p := &Prober{
		opts: opts, limiter: rate.NewLimiter(requestsPerSecond, 1), closing: make(chan struct{}),
		rejectionPool:    newWorkerPool("guard", rejectionJobsPerHour, 1),
		traversalPool:    newWorkerPool("traversal", containersPerHour, 1),
		followUpPool:     newWorkerPool("follow-up", followUpsPerHour, maxJobsPerPool),
		startedJobs:      lrucache.New[resourceKey, struct{}](maxResources),
		lastFiles:        lrucache.New[resourceKey, fileLocation](maxResources),
		tasks:            lrucache.New[resourceKey, *taskState](maxResources),
		sessionTasks:     lrucache.New[resourceKey, string](maxResources),
		pausedUntil:      lrucache.New[string, time.Time](maxServers),
		printedWarnings:  lrucache.New[string, struct{}](maxServers),
		unfinishedCounts: map[string]int{},
	}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// handleTrigger starts the probes for trigger. It never blocks.
func (p *Prober) handleTrigger(trigger Trigger) {
	if !isSafeBasePath(trigger.Caller.Base) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch trigger.Kind {
	case CallerAccepted:
		p.startJobOnce(p.rejectionPool, trigger.Caller, newCallerKey(trigger.Caller, "server"), (*probeJob).probeServerRejections)
	case ObjectOwned:
		p.startObjectProbes(trigger.Caller, trigger.ReadOp, trigger.TaskID+trigger.SessionID+trigger.HarnessID)
	case FileOwned:
		p.startObjectProbes(trigger.Caller, uhp.Download, trigger.ContainerID, trigger.FileID)
		p.startTraversal(trigger.Caller, fileLocation{trigger.ContainerID, trigger.FileID})
	default:
		p.trackTask(trigger)
	}
}

// Close waits for the probes that are due before ctx's deadline, and reports the unfinished ones through Logf.
func (p *Prober) Close(ctx context.Context) {
	p.mu.Lock()
	p.deadline, _ = ctx.Deadline()
	close(p.closing)
	p.mu.Unlock()

	defer context.AfterFunc(ctx, p.cancel)()
	p.jobs.Wait()
	p.cancel()
	var unfinished []string
	for _, name := range slices.Sorted(maps.Keys(p.unfinishedCounts)) {
		unfinished = append(unfinished, fmt.Sprintf("%d %s", p.unfinishedCounts[name], name))
	}
	if unfinished != nil {
		p.opts.Logf("probes left unfinished at shutdown: %s; a longer --drain gives them more time", strings.Join(unfinished, ", "))
	}
}

func (p *Prober) isClosing() bool {
	select {
	case <-p.closing:
		return true
	default:
		return false
	}
}

// sleepUntil returns errShutdown immediately if the Prober is closing and wakeAt is after its deadline.
func (p *Prober) sleepUntil(wakeAt time.Time) error {
	timer := time.NewTimer(time.Until(wakeAt))
	defer timer.Stop()
	for closing := p.closing; ; closing = nil {
		select {
		case <-timer.C:
			return nil
		case <-p.ctx.Done():
			return errShutdown
		case <-closing:
			if !p.deadline.IsZero() && wakeAt.After(p.deadline) {
				return errShutdown
			}
		}
	}
}

func (p *Prober) warnOnce(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.printedWarnings.Contains(line) {
		p.printedWarnings.Add(line, struct{}{})
		p.opts.Logf("%s", line)
	}
}
