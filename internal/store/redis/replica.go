// Package redis lets several proxies share their facts, findings and probe budget through Redis.
//
// The forwarding path only pushes onto a queue. In each sync cycle a replica writes the queued facts and its
// watermark, the time up to which it has written every fact. It then evaluates its facts that are older than the
// watermarks of all replicas.
package redis

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	redislogging "github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
	"github.com/uhp-probe/uhp-probe/internal/platform/queue"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

const (
	// keyPrefix starts every Redis key. Increment its number when an older replica would misread what a newer one
	// writes.
	keyPrefix      = "uhp-probe:1:"
	syncInterval   = 200 * time.Millisecond
	commandTimeout = 2 * time.Second
	maxQueueLength = 1 << 15
)

// Options configure a Replica. All but OnSuperseding are required.
type Options struct {
	URL string
	// Name identifies this replica to the operator.
	Name string
	// GetReport returns the local report.
	GetReport func() *report.Report
	// LocalStore has the local findings and exchanges.
	LocalStore *memory.Store
	// OnSuperseding is called with each finding of another replica that supersedes an earlier one.
	OnSuperseding func(*finding.Finding)
	// FactTypes lists the types of the facts that are added.
	FactTypes []factstore.Type
	Losses    *loss.Counter
	Log       logging.Logger
}

// Replica is the membership of this process in the group. It implements factstore.Store.
type Replica struct {
	Peers *Peers

	redis   *redis.Client
	queue   *queue.Queue[queueItem]
	facts   *factReplicator
	reports *reportReplicator
	closing chan struct{}
	jobs    sync.WaitGroup
	// abort cancels the pending Redis calls when Close times out.
	abort context.CancelFunc
}

// queueItem is a fact or, if fact is nil, a watermark: every fact added before that time precedes it in the queue.
type queueItem struct {
	fact      factstore.Fact
	watermark time.Time
}

// go-redis would otherwise log each failed dial to stderr.
var disableLibraryLogging = sync.OnceFunc(redislogging.Disable)

// JoinGroup returns immediately and connects to Redis in the background. Its error never contains the password.
func JoinGroup(o Options) (*Replica, error) {
	codec, err := factstore.NewCodec(o.FactTypes...)
	if err != nil {
		return nil, err
	}
	client, err := newClient(o.URL)
	if err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancel(context.Background())
	id := rand.Text()[:10]
	r := &Replica{
		Peers: newPeers(client, o.Name), redis: client, abort: abort, closing: make(chan struct{}),
		facts: newFactReplicator(ctx, client, codec, id, o), reports: &reportReplicator{redis: client, options: o},
	}
	r.runPeriodically(reportInterval, r.reports.publishReport)
	r.runPeriodically(findingsInterval, newPublisher(client, o).publishFindings)
	r.queue = queue.New(maxQueueLength, syncInterval, r.syncBatch)
	r.enqueueWatermark()
	return r, nil
}

// runPeriodically runs job after each interval, and once more when the replica closes.
func (r *Replica) runPeriodically(interval time.Duration, job func()) {
	r.jobs.Go(func() {
		for isOpen := true; isOpen; {
			select {
			case <-time.After(interval):
			case _, isOpen = <-r.closing:
			}
			job()
		}
	})
}

func newClient(address string) (*redis.Client, error) {
	o, err := redis.ParseURL(address)
	// An unescaped / ? or # moves part of the password into URL components that errors and logs would quote.
	hasMisplacedAtSign := err == nil && o.Network == "tcp" && o.Username+o.Password == "" && strings.Contains(address, "@")
	switch {
	case hasMisplacedAtSign || err != nil && strings.Contains(address, "@"):
		return nil, errors.New("--redis: not a URL of the form redis://USER:PASSWORD@HOST:PORT/NUMBER with known options; percent-encode any / ? # or % in the password")
	case err != nil:
		return nil, fmt.Errorf("--redis: %w", err)
	}
	disableLibraryLogging()
	// The next sync cycle is the retry, and a script that timed out may have run.
	o.MaxRetries, o.DialerRetries = -1, 1
	o.DialTimeout, o.ReadTimeout, o.WriteTimeout, o.ContextTimeoutEnabled = commandTimeout, commandTimeout, commandTimeout, true
	// Maintenance notifications would let the server redirect the client to an address that the operator did not
	// configure.
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return redis.NewClient(o), nil
}

// Start implements factstore.Store.
func (r *Replica) Start(evaluator factstore.Evaluator) { r.facts.evaluator = evaluator }

// Add implements factstore.Store. f is evaluated later, once every replica has written up to its time.
func (r *Replica) Add(f factstore.Fact) {
	if !r.queue.Push(queueItem{fact: f}) {
		r.facts.handleQueueOverflow(f)
	}
}

// IsShared implements factstore.Store.
func (*Replica) IsShared() bool { return true }

// enqueueWatermark also keeps the sync cycles running while there is no traffic.
func (r *Replica) enqueueWatermark() { r.queue.Push(queueItem{watermark: time.Now()}) }

func (r *Replica) syncBatch(batch []queueItem) {
	r.enqueueWatermark()
	var watermark time.Time
	facts := make([]factstore.Fact, 0, len(batch))
	for _, item := range batch {
		if item.fact == nil {
			watermark = item.watermark
		} else {
			facts = append(facts, item.fact)
		}
	}
	r.facts.syncOnce(facts, watermark)
}

// Close evaluates the queued facts, publishes the last findings and leaves the group. Call it after the last
// exchange.
func (r *Replica) Close(ctx context.Context) error {
	// Closing the client aborts every call immediately, which leaves time to count the unevaluated facts.
	const lossAccountingTime = 500 * time.Millisecond
	closeTimeout := commandTimeout
	if deadline, ok := ctx.Deadline(); ok {
		closeTimeout = time.Until(deadline) - lossAccountingTime
	}
	disconnect := sync.OnceFunc(func() {
		r.abort()
		r.redis.Close()
	})
	defer disconnect()
	defer time.AfterFunc(closeTimeout, disconnect).Stop()

	err := r.queue.Close(ctx)
	if err == nil {
		r.facts.leaveGroup()
	}
	close(r.closing)
	r.jobs.Wait()
	return err
}

var claimQuotaScript = redis.NewScript(`
	local limit, period = tonumber(ARGV[1]), tonumber(ARGV[2])
	local time = redis.call('TIME')
	local now = time[1] * 1000 + math.floor(time[2] / 1000)
	local oldest = redis.call('LINDEX', KEYS[1], limit - 1)
	if limit < 1 or oldest and now - oldest < period then return 0 end
	redis.call('LPUSH', KEYS[1], now)
	redis.call('LTRIM', KEYS[1], 0, limit - 1)
	redis.call('PEXPIRE', KEYS[1], period)
	return 1`)

// ClaimQuota takes one use of key from a quota of limit uses per sliding period, which all replicas share. It reports
// whether one was available.
func (r *Replica) ClaimQuota(ctx context.Context, key string, limit int, period time.Duration) (bool, error) {
	return claimQuotaScript.Run(ctx, r.redis, []string{keyPrefix + "budget:" + formatKey(factstore.NewKey(key))}, limit, period.Milliseconds()).Bool()
}

// GetMergedReport returns the merged report of all replicas.
func (r *Replica) GetMergedReport() *report.Report { return r.reports.getMergedReport() }
