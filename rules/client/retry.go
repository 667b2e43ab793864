package client

import (
	"math"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

const (
	// retryWindow is how long after a failure and its Retry-After delay an identical request counts as a retry.
	retryWindow = 2 * time.Minute
	// maxReadTimeout is the default timeout of the OpenAI SDKs. The end of an injected stall is not observed, so it extends
	// retryWindow.
	maxReadTimeout = 10 * time.Minute
	// excessiveAttemptCount is more attempts than an SDK makes, and more than fit in tightLoopWindow with backoff.
	excessiveAttemptCount = 10
	tightLoopWindow       = 10 * time.Second
	// maxCloseDelay is how long after a retry the close of the previous attempt can be observed. They use separate connections.
	maxCloseDelay = 250 * time.Millisecond
)

type failureKind uint8

const (
	failureNone failureKind = iota
	// failureTransient is a timeout, a lost connection or a 5xx, after which the task may be running.
	failureTransient
	failureSessionBusy
	failureRateLimited
	failureNonRetryable
)

// failedAttempt is the latest failure of a request. It is cached per process, because detecting retries in the
// fact store would require a fact for every request.
type failedAttempt struct {
	kind failureKind
	// lastFailedAt is the end of the latest attempt, and firstFailedAt the end of the first consecutive attempt of
	// this kind.
	lastFailedAt, firstFailedAt time.Time
	attemptCount                int
	// retryAfter is the delay in the Retry-After header.
	retryAfter time.Duration
	// window is how long after lastFailedAt an identical request counts as a retry.
	window         time.Duration
	idempotencyKey factstore.Key
	// isClientTimeout is set if the client closed the attempt after a wait.
	isClientTimeout bool
}

func (failure *failedAttempt) isTightLoop(x *engine.Exchange) bool {
	return failure.attemptCount >= excessiveAttemptCount && x.Request.Start.Sub(failure.firstFailedAt) < tightLoopWindow
}

// newRequestKey hashes the caller, host, method, target and body. It returns 0 for a probe, and if the body cannot
// be compared.
func newRequestKey(x *engine.Exchange) factstore.Key {
	var digest uint64
	if x.Task != nil {
		digest = x.Task.Digest
	}
	if x.Source.Probe != "" || !x.RequestBody.IsComplete || x.RequestBody.WireSize > 0 && digest == 0 {
		return 0
	}
	return factstore.NewKey(x.Source.Host, "failed-attempt", x.Request.Method, x.Request.Target) ^ factstore.Key(x.Source.Caller^digest)
}

// failedAttempts has the latest failure of each request, by newRequestKey.
var failedAttempts = &engine.Cache[*failedAttempt]{Size: 1 << 14}

func detectRetry(c *engine.Check, x *engine.Exchange) {
	failure, ok := c.GetCache(failedAttempts).Peek(newRequestKey(x))
	if ok && !failure.lastFailedAt.After(x.Request.Start) && x.Request.Start.Sub(failure.lastFailedAt) <= failure.window {
		x.SetState(failure)
	}
}

// detectRetryBeforeClose detects a retry whose request was observed just before the close of the previous attempt.
func detectRetryBeforeClose(c *engine.Check, x *engine.Exchange) {
	if x.GetState[failedAttempt]() != nil {
		return
	}
	failure, ok := c.GetCache(failedAttempts).Peek(newRequestKey(x))
	if !ok || !failure.isClientTimeout {
		return
	}
	// A client that exits closes all of its concurrent requests at once.
	isClosedTogether := x.End.Ending == traffic.ClientClosed && x.Now.Sub(failure.lastFailedAt) <= maxCloseDelay
	if delay := failure.lastFailedAt.Sub(x.Request.Start); delay >= 0 && delay <= maxCloseDelay && !isClosedTogether {
		x.SetState(failure)
	}
}

func recordFailedAttempt(c *engine.Check, x *engine.Exchange) {
	kind, previous := classifyFailure(x), x.GetState[failedAttempt]()
	if kind == failureNone && previous == nil {
		return
	}
	key := newRequestKey(x)
	if kind == failureNone || key == 0 || x.Request.IsDurationUnknown {
		c.GetCache(failedAttempts).Remove(key)
		return
	}
	failure := &failedAttempt{kind: kind, lastFailedAt: x.Now, firstFailedAt: x.Now, attemptCount: 1, retryAfter: getRetryAfter(x)}
	failure.window = failure.retryAfter + retryWindow
	if injected := traffic.FindInjectedFailure(x.End.Injections); injected != nil && injected.IsStall {
		failure.window += maxReadTimeout
	}
	failure.isClientTimeout = x.End.Ending == traffic.ClientClosed && x.Now.Sub(x.Request.Start) >= 2*maxCloseDelay
	if previous != nil && previous.kind == kind {
		failure.firstFailedAt, failure.attemptCount = previous.firstFailedAt, previous.attemptCount+1
	}
	if x.Task != nil {
		failure.idempotencyKey = x.Task.IdempotencyKey
	}
	c.GetCache(failedAttempts).Add(key, failure)
}

// classifyFailure classifies what the client received, which under injection is not what the server sent.
func classifyFailure(x *engine.Exchange) failureKind {
	// A disconnect from an active stream is a user's stop. A disconnect after this much idle time is a read
	// timeout.
	const minReadTimeout = 5 * time.Second
	status, code, ending := x.GetStatus(), x.GetErrorCode(), x.End.Ending
	injected := traffic.FindInjectedFailure(x.End.Injections)
	if injected != nil {
		status, code = injected.Status, injected.ErrorCode
	}
	switch {
	case injected != nil && injected.IsInterruption:
		return failureTransient
	case injected == nil && ending == traffic.Aborted:
	case code == "session_busy":
		return failureSessionBusy
	case code == "quota_exhausted", code == "harness_mismatch", status == http.StatusNotFound && x.Task != nil,
		status == http.StatusBadRequest, status == http.StatusUnauthorized,
		status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return failureNonRetryable
	case status == http.StatusTooManyRequests:
		return failureRateLimited
	case status >= 500:
		return failureTransient
	case x.Task == nil || x.IsError() || injected != nil:
	case x.Stream == nil && ending != traffic.Complete,
		x.Stream != nil && x.Stream.Terminal == nil && x.ResponseBody.SkipReason == "" && (ending != traffic.ClientClosed || x.Silence >= minReadTimeout):
		return failureTransient
	}
	return failureNone
}

// getRetryAfter returns the Retry-After delay of a 429 or 503 response, or 0.
func getRetryAfter(x *engine.Exchange) time.Duration {
	var delay time.Duration
	status := x.GetStatus()
	if injected := traffic.FindInjectedFailure(x.End.Injections); injected != nil {
		status, delay = injected.Status, injected.RetryAfter
	} else if status >= http.StatusBadRequest {
		delay, _ = uhp.ParseRetryAfter(x.Response.Header)
	}
	if status != http.StatusTooManyRequests && status != http.StatusServiceUnavailable {
		return 0
	}
	// Without a limit, a distant date would overflow when retryWindow is added.
	return min(delay, math.MaxInt32*time.Second)
}

// onRetry calls run for a request that repeats a recently failed request.
func onRetry(run func(*engine.Check, *engine.Exchange, *failedAttempt), ops ...uhp.Op) engine.Hook {
	return engine.OnRequest(func(c *engine.Check, x *engine.Exchange) {
		if failure := x.GetState[failedAttempt](); failure != nil {
			run(c, x, failure)
		}
	}, ops...)
}

var clientRetryWithoutKey = &engine.Rule{
	ID: "client-retry-without-key", Level: finding.Must, Blame: finding.Client, Spec: "errors §4",
	AppliesToUnknownVersions: true,
	Title:                    "A retried task has an Idempotency-Key",
	Explanation: "The first attempt may still be running, so the retry repeats the work on the same files. A request counts as a retry " +
		"if the same caller recently sent the same body, and that attempt timed out, lost its connection or got a 5xx.",
	Fix: "Make one `Idempotency-Key` for each task and send it on every attempt, or turn the SDK's automatic retries off.",
	Causes: map[string]string{
		"no-key": "A task was retried without `Idempotency-Key` after an attempt that may have started it.",
	},
	// The later hooks are for detectRetryBeforeClose.
	Hooks: []engine.Hook{
		engine.OnRequest(checkRetryKey, uhp.CreateTask), engine.OnResponseHeader(checkRetryKey, uhp.CreateTask), engine.OnEnd(checkRetryKey, uhp.CreateTask),
	},
}

func checkRetryKey(c *engine.Check, x *engine.Exchange) {
	switch failure := x.GetState[failedAttempt](); {
	case failure == nil || failure.kind != failureTransient || x.Task == nil:
	case x.Task.IdempotencyKey == 0:
		c.Warn("no-key", "A task was sent again without an Idempotency-Key, %s after an attempt that may have started it.",
			sanitize.RoundDuration(max(0, x.Request.Start.Sub(failure.lastFailedAt))))
	case x.Task.IdempotencyKey == failure.idempotencyKey:
		c.Pass()
	default:
		c.MarkUnverified("the same request had a different Idempotency-Key, so it may not be a retry")
	}
}

var clientBusyRetry = &engine.Rule{
	ID: "client-busy-retry", Level: finding.Should, Blame: finding.Client, Spec: "lifecycle §5",
	AppliesToUnknownVersions: true,
	Title:                    "After session_busy, a client waits for the running task",
	Explanation: "Tasks run for minutes, so a tight retry loop only adds load. The finding requires ten rejections of one request within " +
		"ten seconds. The few retries of an SDK, and retries with backoff, are allowed.",
	Fix: "Follow the running task's stream, or poll it, and send the next task once it has ended.",
	Causes: map[string]string{
		"tight-loop": "A task was retried after ten or more `session_busy` errors within 10 s.",
	},
	Hooks: []engine.Hook{
		onRetry(func(c *engine.Check, x *engine.Exchange, failure *failedAttempt) {
			if failure.kind == failureSessionBusy && failure.isTightLoop(x) {
				c.Warn("tight-loop", "The task was sent again after %d session_busy refusals in %s.", failure.attemptCount, sanitize.RoundDuration(failure.lastFailedAt.Sub(failure.firstFailedAt)))
			}
		}, uhp.CreateTask),
		engine.OnResponseHeader(func(c *engine.Check, x *engine.Exchange) {
			if failure := x.GetState[failedAttempt](); failure != nil && failure.kind == failureSessionBusy && x.IsSuccess() {
				c.Pass()
			}
		}, uhp.CreateTask),
	},
}

var clientRetryPolicy = &engine.Rule{
	ID: "client-retry-policy", Level: finding.Should, Blame: finding.Client, Spec: "errors §4",
	AppliesToUnknownVersions: true,
	Title:                    "A client obeys Retry-After, backs off, and does not retry a non-retryable error",
	Explanation: "Immediate retries prevent an overloaded server from recovering. The findings are a retry before `Retry-After`, ten " +
		"failed attempts within ten seconds, and ten repeats of a request that was rejected as invalid or over quota. The few " +
		"retries of an SDK are allowed.",
	Fix: "Wait out `Retry-After`, double the delay after each 5xx, and do not repeat a request that got 400, 401, 413, 422 or `quota_exhausted`.",
	Causes: map[string]string{
		"hopeless":   "A request was retried unchanged after ten or more non-retryable errors.",
		"no-backoff": "A request was retried after ten or more failed attempts within 10 s.",
		"too-soon":   "A request was retried before the `Retry-After` delay had elapsed.",
	},
	Hooks: []engine.Hook{onRetry(func(c *engine.Check, x *engine.Exchange, failure *failedAttempt) {
		const (
			timingTolerance = 250 * time.Millisecond
			minBackoff      = 100 * time.Millisecond
		)
		switch delay := x.Request.Start.Sub(failure.lastFailedAt); {
		case failure.kind == failureSessionBusy:
		case delay+timingTolerance < failure.retryAfter:
			c.Warn("too-soon", "The request was repeated after %s, where Retry-After asked for %s.", sanitize.RoundDuration(delay), failure.retryAfter)
		case failure.kind == failureNonRetryable:
			if failure.attemptCount >= excessiveAttemptCount {
				c.Warn("hopeless", "The request was repeated unchanged after %d non-retryable errors.", failure.attemptCount)
			}
		case failure.isTightLoop(x):
			c.Warn("no-backoff", "The request was repeated after %d failed attempts in %s.", failure.attemptCount, sanitize.RoundDuration(failure.lastFailedAt.Sub(failure.firstFailedAt)))
		case delay >= minBackoff:
			c.Pass()
		}
	})},
}
