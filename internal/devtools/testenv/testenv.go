// Package testenv provides test assertions and locates the external programs and files that tests need. If one is
// missing, the test is skipped, or fails if UHP_TEST_NO_SKIP is set, as in CI.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// FindProgram returns the path of an installed program.
func FindProgram(t testing.TB, name string) string {
	t.Helper()
	// Debian installs servers in /usr/sbin, which is not on a non-root user's PATH.
	for _, candidate := range []string{name, filepath.Join("/usr/sbin", name)} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	SkipOrFail(t, name+" is not installed")
	return ""
}

// GetSharedPath returns the path of elem in ../shared, the optional directory of reference material next to the checkout.
func GetSharedPath(t testing.TB, elem ...string) string {
	t.Helper()
	path := filepath.Join(GetRepositoryRoot(), "..", "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		SkipOrFail(t, "../shared/"+filepath.Join(elem...)+" is absent")
	}
	return path
}

// GetRepositoryRoot returns the root directory of the checkout.
func GetRepositoryRoot() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// SkipOrFail skips the test with reason, or fails it if UHP_TEST_NO_SKIP is set.
func SkipOrFail(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("UHP_TEST_NO_SKIP") != "" {
		t.Fatalf("UHP_TEST_NO_SKIP is set, but %s", reason)
	}
	// t.Skip prints nothing without -v.
	fmt.Fprintf(os.Stderr, "SKIPPED %s: %s\n", t.Name(), reason)
	t.Skip(reason)
}
