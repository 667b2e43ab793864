package active

import (
	"context"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

const (
	requestTimeout = 10 * time.Second
	// maxFileBytes is the number of bytes that a probe reads of a file.
	maxFileBytes = 64 << 10

	initialBackoff = time.Second
	// A job ends after maxFailures consecutive failures, or if the server requests a delay above maxRetryDelay.
	maxFailures   = 5
	maxRetryDelay = 2 * time.Minute
)

// A probeJob is a sequence of requests made with one caller's credentials, which it holds until it ends.
type probeJob struct {
	*Prober
	pool              *workerPool
	caller            Caller
	remainingRequests int
	failureCount      int
	backoffUntil      time.Time
	// returns500ForMissing is set if the server serves existing files but returns 500 for a missing one.
	returns500ForMissing bool
}

// A probeRequest is a GET of path, which is relative to Caller.Base.
type probeRequest struct {
	probe, path string
	header      http.Header
	limit       int
}

func (j *probeJob) getOrigin() string { return j.caller.Scheme + "://" + j.caller.Host }

// sendGet is the only function that jobs use to send requests. It sends r to the caller's origin, and retries
// after 429 or 503. The status is 0 in a dry run, and if no response arrived.
func (j *probeJob) sendGet(r probeRequest) (*client.HTTPResponse, error) {
	if j.opts.DryRun {
		j.opts.Logf("would probe (%s): GET %s%s%s", r.probe, j.getOrigin(), j.caller.RedactBase(), r.path)
		return new(client.HTTPResponse), nil
	}
	for {
		if err := j.waitForRateLimit(); err != nil {
			return nil, err
		}
		response := j.sendOnce(r)
		if j.ctx.Err() != nil {
			return nil, errShutdown
		}
		if isBusy := j.updateBackoff(response); !isBusy {
			return response, nil
		}
	}
}

func (j *probeJob) sendOnce(r probeRequest) *client.HTTPResponse {
	ctx, cancel := context.WithTimeout(j.ctx, requestTimeout)
	defer cancel()
	// The error is discarded: the observer receives it, and a truncated response still has its status.
	response, _ := j.opts.Client.Do(ctx, client.Request{
		Probe: r.probe, Scheme: j.caller.Scheme, Host: j.caller.Host, Target: j.caller.Base + r.path, Header: r.header, Limit: r.limit,
	})
	if response == nil {
		return new(client.HTTPResponse)
	}
	return response
}

func (j *probeJob) waitForRateLimit() error {
	if j.remainingRequests--; j.remainingRequests < 0 {
		return errRequestCap
	}
	for {
		wakeAt := j.getResumeTime()
		if j.failureCount >= maxFailures || time.Until(wakeAt) > maxRetryDelay {
			return errBackedOff
		}
		if err := j.sleepUntil(wakeAt); err != nil {
			return err
		}
		if j.limiter.Wait(j.ctx) != nil {
			return errShutdown
		}
		// Another job may have received a 429 or 503 during the wait.
		if !j.getResumeTime().After(time.Now()) {
			return nil
		}
	}
}

func (j *probeJob) getResumeTime() time.Time {
	j.mu.Lock()
	defer j.mu.Unlock()
	pausedUntil, _ := j.pausedUntil.Get(j.getOrigin())
	return getLaterTime(pausedUntil, j.backoffUntil)
}

// updateBackoff delays this job after a failure, and reports whether the status is 429 or 503. Those delay every
// job for the server. A 500 does not, because the probe's path alone may cause it.
func (j *probeJob) updateBackoff(response *client.HTTPResponse) (isBusy bool) {
	isBusy = response.Status == http.StatusTooManyRequests || response.Status == http.StatusServiceUnavailable
	if !isBusy && hasNon5xxStatus(response) {
		j.failureCount = 0
		return false
	}
	if j.isMissingFileError(response) {
		j.failureCount = 0
	}
	retryAfter, _ := uhp.ParseRetryAfter(response.Header)
	j.backoffUntil = time.Now().Add(max(initialBackoff<<j.failureCount, retryAfter))
	j.failureCount++
	if isBusy {
		j.mu.Lock()
		defer j.mu.Unlock()
		pausedUntil, _ := j.pausedUntil.Get(j.getOrigin())
		j.pausedUntil.Add(j.getOrigin(), getLaterTime(pausedUntil, j.backoffUntil))
	}
	return isBusy
}

func (j *probeJob) isMissingFileError(r *client.HTTPResponse) bool {
	return j.returns500ForMissing && r.Status == http.StatusInternalServerError
}

func hasNon5xxStatus(r *client.HTTPResponse) bool {
	return r.Status != 0 && r.Status < http.StatusInternalServerError
}

func isAuthFailure(r *client.HTTPResponse) bool {
	return r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden
}

func getLaterTime(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
