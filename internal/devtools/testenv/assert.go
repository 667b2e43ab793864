package testenv

import (
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// AssertEqual fails the test if actual differs from expected. It compares unexported fields too.
func AssertEqual[T any](t testing.TB, expected, actual T, options ...cmp.Option) {
	t.Helper()
	options = append(options, cmp.Exporter(func(reflect.Type) bool { return true }))
	if diff := cmp.Diff(expected, actual, options...); diff != "" {
		t.Errorf("mismatch (-expected +actual):\n%s", diff)
	}
}

// AssertContains fails the test for each substring that text lacks.
func AssertContains(t testing.TB, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			t.Errorf("expected %q in:\n%s", substring, text)
		}
	}
}

// AssertNotContains fails the test for each substring that text contains.
func AssertNotContains(t testing.TB, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if strings.Contains(text, substring) {
			t.Errorf("unexpected %q in:\n%s", substring, text)
		}
	}
}

// RequireNoError stops the test if err is not nil.
func RequireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var updateGolden = flag.Bool("update", false, "write golden files instead of comparing them")

// AssertGolden compares actual with the file at path. With -update, or if UHP_TEST_UPDATE is set, it writes the file instead.
func AssertGolden(t testing.TB, path, actual string) {
	t.Helper()
	if *updateGolden || os.Getenv("UHP_TEST_UPDATE") != "" {
		RequireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		RequireNoError(t, os.WriteFile(path, []byte(actual), 0o644))
	}
	expected, _ := os.ReadFile(path) // a missing file shows as a difference
	if diff := cmp.Diff(string(expected), actual); diff != "" {
		t.Errorf("%s is stale; to update it, rerun the test with -update (-file +actual):\n%s", path, diff)
	}
}

// WaitUntil polls condition until it is true, and stops the test after one minute.
func WaitUntil(t testing.TB, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", description)
		}
	}
}
