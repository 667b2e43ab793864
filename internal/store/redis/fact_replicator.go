package redis

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

const (
	// enqueueDelay is the maximum time between the timestamp of a fact and its arrival in the queue.
	enqueueDelay = 100 * time.Millisecond
	// peerTimeout is how long a fact waits for the watermark of the slowest replica.
	peerTimeout = 5 * time.Second
)

// A skipReason says why a fact was not evaluated: lossReason for the loss counter, and message for the report of
// its rules.
type skipReason struct{ lossReason, message string }

var (
	skipUnavailable = skipReason{"redis-unavailable", "Redis was unavailable, so exchanges could not be compared"}
	skipQueueFull   = skipReason{"redis-queue-full", "Redis was too slow, so exchanges could not be compared"}
	skipPeerBehind  = skipReason{"replica-behind", "another replica was not writing to Redis, so its exchanges were unknown"}
	skipHistoryLost = skipReason{"redis-history-lost", "Redis had missed or lost part of the history"}
	skipUnreadable  = skipReason{"redis-unreadable", "Redis held a fact that this version cannot read"}

	errPeerBehind = errors.New("another replica has stopped writing to Redis")
)

// factReplicator writes the facts of this replica to Redis and then evaluates them. Only handleQueueOverflow is
// safe for concurrent use.
type factReplicator struct {
	factClient
	options   Options
	ctx       context.Context
	evaluator factstore.Evaluator

	// pendingFacts are written but not yet evaluated. They then move to localFacts.
	pendingFacts []factstore.Fact
	localFacts   *factstore.Memory
	group        groupState
	// hasUnreportedLoss is set until a loss of facts has been recorded in Redis.
	hasUnreportedLoss atomic.Bool
	failureLogger     logging.FailureLogger
	// syncErr is the first error of the current sync cycle, which sends no command after it.
	syncErr error
}

func newFactReplicator(ctx context.Context, client *redis.Client, codec *factstore.Codec, id string, o Options) *factReplicator {
	getRedisTime := func(ctx context.Context) (time.Time, error) { return client.Time(ctx).Result() }
	r := &factReplicator{
		redis: client, id: id, codec: codec, lease: leaseDuration, clock: clockSync{getLocalTime: time.Now, getRedisTime: getRedisTime},
		options: o, ctx: ctx, localFacts: factstore.NewMemory(),
	}
	subject := "sharing through Redis at " + client.Options().Addr
	r.failureLogger = logging.FailureLogger{
		Log: o.Log, FailureMessage: "traffic is unaffected, but rules that span exchanges are not verified, as " + subject + " has stopped", RecoveryMessage: subject + " works again",
	}
	return r
}

// isFirstOccurrence reports whether no replica has reported findingKey yet. It returns true if Redis fails,
// because a duplicate finding is better than none.
func (r *factReplicator) isFirstOccurrence(findingKey factstore.Key) bool {
	isFirst := false
	if r.syncErr == nil {
		isFirst, r.syncErr = r.claimFinding(r.ctx, findingKey)
	}
	return isFirst || r.syncErr != nil
}

func (r *factReplicator) handleQueueOverflow(f factstore.Fact) { r.dropFacts(skipQueueFull, f) }

// dropFacts skips facts that were not written, and flags the loss for the other replicas.
func (r *factReplicator) dropFacts(reason skipReason, facts ...factstore.Fact) {
	if len(facts) > 0 {
		r.hasUnreportedLoss.Store(true)
	}
	r.skipFacts(reason, facts...)
}

func (r *factReplicator) skipFacts(reason skipReason, facts ...factstore.Fact) {
	r.options.Losses.Add(reason.lossReason, len(facts))
	for _, f := range facts {
		r.evaluator.Skip(f, reason.message)
	}
}

// skipWrittenFacts skips facts but retains them, as Redis does, because they may prevent a false finding on a
// later fact.
func (r *factReplicator) skipWrittenFacts(reason skipReason, facts []factstore.Fact) {
	for _, f := range facts {
		if r.isAfterLastLoss(factstore.GetEarliestTime(f)) {
			r.localFacts.Insert(f)
		}
	}
	r.skipFacts(reason, facts...)
}

// syncOnce runs one sync cycle. It writes facts, which complete everything added up to watermark, and evaluates
// the pending facts that the group watermark has passed.
func (r *factReplicator) syncOnce(facts []factstore.Fact, watermark time.Time) {
	if r.syncErr = r.publishFacts(facts, watermark); r.syncErr != nil {
		r.dropFacts(skipUnavailable, facts...)
		r.skipWrittenFacts(skipUnavailable, r.dequeuePending(r.clock.getLocalTime().Add(-peerTimeout)))
		r.logSyncResult(r.syncErr)
		return
	}
	r.pendingFacts = append(r.pendingFacts, facts...)
	groupWatermark, timeoutCutoff := r.clock.toLocalTime(r.group.watermark), r.clock.getLocalTime().Add(-peerTimeout)
	r.evaluateFacts(r.dequeuePending(groupWatermark.Add(-enqueueDelay - r.clock.uncertainty)))
	r.skipWrittenFacts(skipPeerBehind, r.dequeuePending(timeoutCutoff))
	if r.syncErr == nil && groupWatermark.Before(timeoutCutoff) && watermark.After(timeoutCutoff) {
		r.syncErr = errPeerBehind
	}
	r.logSyncResult(r.syncErr)
}

func (r *factReplicator) publishFacts(facts []factstore.Fact, watermark time.Time) error {
	jumped, err := r.clock.updateOffset(r.ctx)
	if jumped {
		r.hasUnreportedLoss.Store(true)
	}
	if err != nil {
		return err
	}
	var lostUntil int64
	hadLoss := r.hasUnreportedLoss.Swap(false)
	if hadLoss {
		lostUntil = r.clock.toRedisMillis(r.clock.getLocalTime().Add(r.clock.uncertainty + time.Millisecond))
	}
	if watermark.IsZero() { // the queue was too full for a watermark
		watermark = r.clock.toLocalTime(r.ackedWatermark)
	}
	group, err := r.writeFacts(r.ctx, facts, watermark, lostUntil)
	if err != nil {
		if hadLoss {
			r.hasUnreportedLoss.Store(true)
		}
		return err
	}
	if group.lostUntil > r.group.lostUntil {
		r.localFacts = factstore.NewMemory()
	}
	r.group = groupState{watermark: group.watermark, lostUntil: max(group.lostUntil, r.group.lostUntil)}
	return nil
}

// isAfterLastLoss reports whether no fact was lost at or after t. No rule reports a finding because older facts
// are missing, so a history that begins after the last loss is safe to evaluate.
func (r *factReplicator) isAfterLastLoss(t time.Time) bool {
	return r.clock.toRedisMillis(t.Add(-r.clock.uncertainty)) > r.group.lostUntil
}

// dequeuePending removes and returns the pending facts that precede the first one later than until.
func (r *factReplicator) dequeuePending(until time.Time) []factstore.Fact {
	n := slices.IndexFunc(r.pendingFacts, func(f factstore.Fact) bool { return f.GetMetadata().At.After(until) })
	if n < 0 {
		n = len(r.pendingFacts)
	}
	dequeued := slices.Clone(r.pendingFacts[:n])
	r.pendingFacts = slices.Delete(r.pendingFacts, 0, n)
	return dequeued
}

func (r *factReplicator) logSyncResult(err error) {
	neverResponded := r.clock.lastSyncAt.IsZero() && (errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET))
	if neverResponded && r.redis.Options().TLSConfig == nil {
		err = errors.New("the server closed the connection without a response; if it requires TLS, use rediss://")
	}
	// The error for an unknown command quotes its arguments, which can include the password.
	if password := r.redis.Options().Password; err != nil && password != "" {
		err = errors.New(strings.ReplaceAll(err.Error(), password, "***"))
	}
	if r.ctx.Err() == nil {
		r.failureLogger.RecordResult(err)
	}
}

// leaveGroup evaluates the pending facts once the other replicas have caught up, and removes this replica from
// membersKey.
func (r *factReplicator) leaveGroup() {
	for len(r.pendingFacts) > 0 && r.syncErr == nil {
		time.Sleep(enqueueDelay / 2)
		r.syncOnce(nil, r.clock.getLocalTime())
	}
	reason := skipUnavailable
	if r.ctx.Err() != nil || errors.Is(r.syncErr, errPeerBehind) {
		reason = skipPeerBehind
	}
	r.skipFacts(reason, r.pendingFacts...)
	// After an unreported loss, or if ZREM fails, the lease expires instead, which records a loss.
	if !r.hasUnreportedLoss.Load() {
		r.redis.ZRem(r.ctx, membersKey, r.id)
	}
}
