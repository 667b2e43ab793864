package rules_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// headerNamePattern matches a literal name in a call or an index that reads a header, and in a constant for one.
var headerNamePattern = regexp.MustCompile(`(?:Header(?:Value|Text)?\((?:[\w.]+, )?|(?:[hH]eader|\bh)(?:\.Get\(|\.Values\(|\[)|Header += )"([A-Z][\w-]*)"`)

// A replay gives the same findings only if the recording has the value of each header that a rule reads.
func TestEvaluatedHeadersAreNonSecret(t *testing.T) {
	var names []string
	for _, pattern := range []string{"*/*.go", "../internal/wire/*/*.go", "../internal/core/uhp/*.go"} {
		paths, err := filepath.Glob(pattern)
		testenv.RequireNoError(t, err)
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
			source, err := os.ReadFile(path)
			testenv.RequireNoError(t, err)
			for _, match := range headerNamePattern.FindAllSubmatch(source, -1) {
				name := http.CanonicalHeaderKey(string(match[1]))
				// Credentials are only compared, and their pseudonyms preserve equality. Location keeps its route.
				if names = append(names, name); name != "Location" && !sanitize.IsNonSecretHeader(name) && !sanitize.IsSecretParameterName(name) {
					t.Errorf("%s reads the header %s, which a recording redacts", path, name)
				}
			}
		}
	}
	for _, expected := range []string{"Age", "Origin", "If-Match", "Via", "Access-Control-Allow-Origin"} {
		if !slices.Contains(names, expected) {
			t.Errorf("headerNamePattern did not find %s", expected)
		}
	}
}
