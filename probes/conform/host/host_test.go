//go:build unix

package host

import (
	"io"
	"strings"
	"testing"
	"time"
)

func TestServerStartAndStop(t *testing.T) {
	const ready, shortTimeout, longTimeout = "echo my-server-url=http://127.0.0.1:1/api; ", 50 * time.Millisecond, time.Minute
	for _, c := range []struct {
		command                               string
		startTimeout, stopTimeout             time.Duration
		expectedStartError, expectedStopError string
	}{
		{ready + "cat", longTimeout, longTimeout, "", ""},
		{`printf 'x-url=http://127.0.0.1:1/api\r\n'; cat`, longTimeout, longTimeout, "", ""},
		{ready + "echo private; cat", longTimeout, longTimeout, "", "second line"},
		{ready + "cat; printf private", longTimeout, longTimeout, "", "second line"},
		{ready + "sleep 100; true", longTimeout, shortTimeout, "", "was killed"},
		{"echo private; cat", longTimeout, longTimeout, "first line", ""},
		{"exit 3", longTimeout, longTimeout, "ended before it printed NAME-url=URL (exit status 3)", ""},
		{"sleep 100; true", shortTimeout, longTimeout, "within 50ms", ""},
	} {
		assertError := func(err error, expected string) {
			if (err == nil) != (expected == "") || err != nil && (!strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "private")) {
				t.Errorf("%s: actual %v, expected %q", c.command, err, expected)
			}
		}
		server, err := startWithTimeouts(t.Context(), c.command, io.Discard, c.startTimeout, c.stopTimeout)
		if assertError(err, c.expectedStartError); err != nil {
			continue
		}
		if server.URL != "http://127.0.0.1:1/api" {
			t.Errorf("%s: the URL is %q", c.command, server.URL)
		}
		assertError(server.Stop(), c.expectedStopError)
	}
}
