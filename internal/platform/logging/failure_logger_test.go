package logging

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

type testLog []string

func (l *testLog) Infof(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

func (l *testLog) Warnf(format string, args ...any) { l.Infof("warning: "+format, args...) }

func TestFailureLoggerLogsFlappingFailureOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var actual testLog
		r, full := FailureLogger{Log: &actual, FailureMessage: "down", RecoveryMessage: "back"}, errors.New("full")
		for _, err := range []error{nil, full, full, nil, nil, full, nil, full} {
			r.RecordResult(err)
		}
		time.Sleep(minWarningInterval)
		r.RecordResult(errors.New("still full"))
		time.Sleep(minWarningInterval)
		r.RecordResult(full)
		if expected := (testLog{"warning: down: full", "back", "warning: down: still full"}); !slices.Equal(actual, expected) {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	})
}
