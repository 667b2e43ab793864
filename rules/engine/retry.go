package engine

import (
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// usedIdempotencyKeys is the set of idempotency keys that this process has seen, per caller.
var usedIdempotencyKeys = &Cache[struct{}]{Size: 1 << 15}

// clockRounding covers two server timestamps that are both in whole seconds.
const clockRounding = 2 * time.Second

// detectReplayedStream detects the retry of an unobserved request: the task in created predates the request.
func (x *Exchange) detectReplayedStream(created *Event) {
	if GetHeaderValue(x.Request.Header, "Idempotency-Key") == "" {
		return
	}
	createdAt, ok := created.JSON.Get("response").Get("created_at").GetInt()
	if respondedAt, err := http.ParseTime(x.GetHeader("Date")); ok && err == nil {
		requestedAt := respondedAt.Add(-x.Response.At.Sub(x.Request.Start))
		x.Stream.IsReplay = x.Stream.IsReplay || time.Unix(createdAt, 0).Before(requestedAt.Add(-clockRounding))
	}
}

// detectRetryAcrossReplicas marks a request with an idempotency key as a retry if the original may have passed
// another replica: the task in its first Response predates it, or its stream waited as if for the original's result.
func (x *Exchange) detectRetryAcrossReplicas(response jsondoc.Value) {
	const minWait = 500 * time.Millisecond
	if x.Task == nil || x.Task.IdempotencyKey == 0 || !x.engine.config.Store.IsShared() {
		return
	}
	x.IsRetry = x.IsRetry || x.IsTaskOlderThanRequest(response) || x.Stream != nil && x.Now.Sub(x.SentAt) >= minWait
	if x.Stream != nil && x.IsRetry {
		x.Stream.IsReplay = true
	}
}

// IsTaskOlderThanRequest reports whether response was created before the request. It uses the server's clock if
// the Date header shows it.
func (x *Exchange) IsTaskOlderThanRequest(response jsondoc.Value) bool {
	sentAt := x.SentAt
	if date, err := http.ParseTime(x.GetHeader("Date")); err == nil {
		sentAt = date.Add(-x.Response.At.Sub(x.SentAt))
	}
	createdAt, _ := response.Get("created_at").GetInt()
	return createdAt < sentAt.Add(-clockRounding).Unix()
}
