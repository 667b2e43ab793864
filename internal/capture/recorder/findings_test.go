package recorder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/replaytest"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// findingSummaries has one line per finding, with its fix, but without the evidence, which redaction can change.
type findingSummaries struct {
	finding.NopSink
	lines      []string
	omitsFixes bool
}

func (l *findingSummaries) OnFinding(f *finding.Finding) {
	line := fmt.Sprintln(f.Rule, f.Cause, f.Severity, f.Blame, f.Route)
	if !l.omitsFixes {
		line += f.Fix
	}
	l.lines = append(l.lines, line)
	slices.Sort(l.lines)
}

// maskSensitiveFixtures lists the fixtures whose findings depend on masked text.
var maskSensitiveFixtures = []string{
	"artifact-listed/cited-file-missing.yaml", "artifact-raw/wrapped.yaml", "discovery-principal-data/other-values.yaml",
	"error-leak/path-in-an-event.yaml", "harness-skill-roundtrip/bytes-changed.yaml", "share-leak/provider-key.yaml",
}

// reorderedTextFixture has one stream whose deltas differ from the final text only in order, which masking hides.
const reorderedTextFixture = "stream-text-mismatch/kinds-of-difference.yaml"

// sizeSensitiveFixture depends on the sizes of zstd reads, which cannot be padded.
const sizeSensitiveFixture = "stream-buffered/zstd-in-blocks.yaml"

func TestRecorderPreservesFixtureFindings(t *testing.T) {
	paths, err := filepath.Glob("../../../testdata/*/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, path := range paths {
		name := filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
		for _, redact := range []bool{false, true} {
			if name == sizeSensitiveFixture {
				continue
			}
			t.Run(fmt.Sprint(name, " redact=", redact), func(t *testing.T) {
				file, err := os.Open(path)
				testenv.RequireNoError(t, err)
				defer file.Close()
				f, err := fixture.Read(file)
				testenv.RequireNoError(t, err)
				settings := engine.Config{CancelGrace: f.Settings.CancelGrace, MaxSilence: f.Settings.MaxSilence}
				// These rules select a fix by the text, which is masked.
				omitsFixes := redact && slices.Contains([]string{"stream-event-shape", "stream-text-mismatch"}, filepath.Dir(name))
				live, replayed := findingSummaries{omitsFixes: omitsFixes}, findingSummaries{omitsFixes: omitsFixes}
				rt := recordAndReplay(t, Options{Redact: redact}, func(o traffic.Observer) { f.Play("f", traffic.NewMultiObserver(o, rules.NewEngine(settings, &live))) })
				engine := rules.NewEngine(settings, &replayed)
				replaytest.ReplayFile(t, rt.path, engine)
				if redact && slices.Contains(maskSensitiveFixtures, name) {
					live.lines = nil
					assertUnverified(t, engine, filepath.Dir(name))
				}
				if redact && name == reorderedTextFixture {
					live.lines = live.lines[1:]
				}
				testenv.AssertEqual(t, live.lines, replayed.lines)
			})
		}
	}
}

func assertUnverified(t *testing.T, engine *engine.Engine, rule string) {
	t.Helper()
	for _, counts := range engine.GetRuleCounts() {
		if counts.Rule == rule && (counts.Unverified == 0 || counts.Passed > 0) {
			t.Errorf("expected the rule to be unverified, actual %+v", counts)
		}
	}
}
