// Package replaytest replays capture files in tests.
package replaytest

import (
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/replay"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// ReplayFile replays the file at path to observer, and stops the test on any error.
func ReplayFile(t testing.TB, path string, observer traffic.Observer) replay.Result {
	t.Helper()
	source, err := replay.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	result, err := source.Play(t.Context(), observer, replay.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}
