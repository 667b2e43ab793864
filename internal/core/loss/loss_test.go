package loss

import (
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestCounterSumsConcurrentAddsAndCallsOnFirstOnce(t *testing.T) {
	var firstReasons []string
	var counter Counter
	counter.OnFirst = func(reason string) {
		firstReasons = append(firstReasons, reason)
		counter.GetCounts() // deadlocks if Add still holds the lock
	}
	counter.Add("zero", 0)
	var group sync.WaitGroup
	for range 50 {
		group.Go(func() { counter.Add("a", 2) })
	}
	group.Wait()
	snapshot := counter.GetCounts()
	counter.Add("b", 1)

	testenv.AssertEqual(t, map[string]int64{"a": 100}, snapshot)
	testenv.AssertEqual(t, map[string]int64{"a": 100, "b": 1}, counter.GetCounts())
	testenv.AssertEqual(t, []string{"a", "b"}, firstReasons)
}

func TestCounterDiscardsIfNil(t *testing.T) {
	var counter *Counter
	counter.Add("a", 1)
	testenv.AssertEqual(t, nil, counter.GetCounts())
}

func TestReasonsMatchGoldenFile(t *testing.T) {
	var page strings.Builder
	page.WriteString("<!-- Generated from internal/core/loss/reasons.go by `go generate ./internal/core/loss`. -->\n# Losses\n\n" +
		"uhp-probe never blocks traffic in order to inspect, log or store it. At a limit, or when an output fails, it drops that\n" +
		"work and counts a loss. The counts are in `losses` in the [report](reports.md#json) and in the\n" +
		"[metric](telemetry.md) `uhp_probe_losses_total`. A rule that lacks data because of a loss is \"not verified\".\n")
	writeTable := func(introduction string, reasons []Reason) {
		fmt.Fprintf(&page, "\n%s\n\n| Reason | What was lost | What to do |\n|---|---|---|\n", introduction)
		for _, reason := range reasons {
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", reason.Name, reason.Description, reason.Action)
		}
	}
	writeTable("These losses make a run [incomplete](evaluation.md#verdict):", InspectionReasons)
	writeTable("These do not affect the verdict:", otherReasons)
	testenv.AssertGolden(t, "../../../docs/losses.md", page.String())
}

// otherLiterals lists the hyphenated string literals in the scanned packages that are not loss reasons.
var otherLiterals = []string{
	"artifact-traversal", "cancel-not-terminal", "error-envelope", "stream-buffered-blocks", "follow-up", "share-link", "uhp-probe",
}

// Most reasons reach Counter.Add through a table, a return value or an error. The test therefore treats every
// hyphenated lower-case string literal as a reason, in each package that calls Add on a variable named after losses.
func TestReasonsMatchSource(t *testing.T) {
	sourceByDirectory := map[string][]byte{}
	root := os.DirFS(testenv.GetRepositoryRoot())
	testenv.RequireNoError(t, fs.WalkDir(root, ".", func(path string, _ fs.DirEntry, err error) error {
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, path)
		sourceByDirectory[filepath.Dir(path)] = append(sourceByDirectory[filepath.Dir(path)], source...)
		return err
	}))

	addCall, hyphenated := regexp.MustCompile(`(?i)loss\w*\.Add\(`), regexp.MustCompile(`^"[a-z]+(-[a-z0-9]+)+"$`)
	directoryByLiteral := map[string]string{}
	for directory, source := range sourceByDirectory {
		if !addCall.Match(source) {
			continue
		}
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(directory, -1, len(source)), source, nil, 0)
		for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
			if hyphenated.MatchString(literal) {
				directoryByLiteral[strings.Trim(literal, `"`)] = directory
			}
		}
	}
	for _, reason := range Reasons {
		if directoryByLiteral[reason.Name] == "" {
			t.Errorf("%q is listed twice in Reasons, or no package counts it", reason.Name)
		}
		delete(directoryByLiteral, reason.Name)
	}
	for _, literal := range slices.Sorted(maps.Keys(directoryByLiteral)) {
		if !slices.Contains(otherLiterals, literal) {
			t.Errorf("%s has the literal %q: add it to Reasons, or to otherLiterals if it is not a loss reason", directoryByLiteral[literal], literal)
		}
	}
}

func TestInspectionDescriptionsHaveNoLink(t *testing.T) {
	for _, reason := range InspectionReasons {
		if strings.Contains(reason.Description, "](") {
			t.Errorf("the Description of %s has a Markdown link, which a terminal shows as source text", reason.Name)
		}
	}
}
