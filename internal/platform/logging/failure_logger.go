// Package logging logs the failure and recovery of optional components, and formats panics.
package logging

import (
	"sync"
	"time"
)

// minWarningInterval keeps a flapping component from flooding the log.
const minWarningInterval = 10 * time.Minute

// A Logger writes messages for the user. Its methods never block.
type Logger interface {
	Infof(format string, args ...any)
	Warnf(format string, args ...any)
}

// FailureLogger logs once when a repeated operation starts to fail, and once when it recovers.
type FailureLogger struct {
	Log Logger
	// The failure message is logged with the error appended, and the recovery message as it is.
	FailureMessage, RecoveryMessage string

	mu        sync.Mutex
	isFailing bool
	warnedAt  time.Time
}

// RecordResult records the result of one attempt. A nil err is a success.
func (r *FailureLogger) RecordResult(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case err == nil && r.isFailing:
		r.isFailing = false
		r.Log.Infof("%s", r.RecoveryMessage)
	case err != nil && !r.isFailing && time.Since(r.warnedAt) >= minWarningInterval:
		r.isFailing, r.warnedAt = true, time.Now()
		r.Log.Warnf("%s: %v", r.FailureMessage, err)
	}
}
