package redis

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

var requiredFindingPattern = regexp.MustCompile(`^(cancel-[a-z-]+|task-terminal-changed|session-busy) `)

// processLocalFindings maps a fixture to the extra finding that is allowed because it depends on process-local
// state outside the fact store. docs/replicas.md lists that state.
var processLocalFindings = map[string]string{
	"transport-hsts/missing.yaml":                     "transport-hsts ",
	"transport-http-version/old-client.yaml":          "transport-http-version ",
	"transport-tls/private-network.yaml":              "transport-tls ",
	"transport-tls/public-name.yaml":                  "transport-tls ",
	"auth-credential-echo/sent-by-the-client.yaml":    "auth-credential-echo caller-token warning ",
	"auth-credential-echo/in-an-artifact.yaml":        "auth-credential-echo caller-token warning ",
	"auth-credential-echo/in-the-feed.yaml":           "auth-credential-echo caller-token warning ",
	"discovery-principal-data/names-the-account.yaml": "discovery-principal-data differs ",
	"version-header/versioned-base-path.yaml":         "version-header missing ",
}

func TestFactReplicatorMatchesStandaloneOnCorpus(t *testing.T) {
	client := connectRedis(t, testenv.NewRedis(t).Start())
	paths, _ := filepath.Glob(filepath.Join(testenv.GetRepositoryRoot(), "testdata", "*", "*.yaml"))
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	for _, path := range paths {
		name := filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			file, err := os.Open(path)
			testenv.RequireNoError(t, err)
			defer file.Close()
			f, err := fixture.Read(file)
			testenv.RequireNoError(t, err)
			var standalone summarySink
			played := f.Play("fixture", rules.NewEngine(engine.Config{CancelGrace: f.Settings.CancelGrace, MaxSilence: f.Settings.MaxSilence}, &standalone))

			routes := []func() int{newRoundRobin()}
			for seed := range min(3, played.Exchanges-2) {
				random := rand.New(rand.NewPCG(uint64(seed), uint64(factstore.NewKey(filepath.Base(path)))))
				routes = append(routes, func() int { return random.IntN(2) })
			}
			for i, route := range routes {
				g := newTestGroup(t, client, f.Settings, route)
				g.skipsIdleSyncs = true
				for _, m := range g.members {
					m.lease = 1000 * factstore.MaxAge
				}
				split, missed := g.playFixture(f), slices.Clone(standalone.summaries)
				for _, summary := range split.summaries {
					if at := slices.Index(missed, summary); at >= 0 {
						missed = slices.Delete(missed, at, at+1)
					} else if allowed := processLocalFindings[name]; allowed == "" || !strings.HasPrefix(summary, allowed) {
						t.Errorf("split %d adds %s to %q", i, summary, standalone)
					}
				}
				if slices.ContainsFunc(missed, requiredFindingPattern.MatchString) {
					t.Errorf("split %d misses %q", i, missed)
				}
				for _, m := range g.members {
					if lost := m.losses.GetCounts(); len(lost) > 0 {
						t.Errorf("split %d lost %v", i, lost)
					}
				}
			}
		})
	}
}
