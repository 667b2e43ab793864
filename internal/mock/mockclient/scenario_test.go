package mockclient_test

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockclient"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

const maxScenarioDuration = 3300 * time.Millisecond

func newFaultScript(fault string) script {
	return func(ctx context.Context, client *http.Client, baseURL, token string) error {
		return mockclient.TriggerFault(ctx, client, baseURL, token, fault)
	}
}

func TestTriggerFaultChangesTraffic(t *testing.T) {
	for _, f := range mockserver.ListFaults() {
		if f.Name == "auth-cross-principal" || f.Name == "auth-token-oracle" { // these need a second token
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			healthy := runScript(t, mockserver.Options{KeepAlive: mockclient.KeepAlive}, newFaultScript(f.Name))
			faulty := runScript(t, mockserver.Options{KeepAlive: mockclient.KeepAlive, Faults: []string{f.Name}}, newFaultScript(f.Name))
			testenv.RequireNoError(t, errors.Join(healthy.err, faulty.err))
			if faulty.transcript == healthy.transcript {
				t.Errorf("the fault changed nothing:\n%s", faulty.transcript)
			}
			if elapsed := max(healthy.elapsed, faulty.elapsed); elapsed > maxScenarioDuration {
				t.Errorf("took %s, expected at most %s", elapsed, maxScenarioDuration)
			}
		})
	}
}

// If two healthy runs differed, TestTriggerFaultChangesTraffic would pass vacuously.
func TestHealthyScenarioIsDeterministic(t *testing.T) {
	first, second := runScript(t, mockserver.Options{}, mockclient.RunHealthyScenario), runScript(t, mockserver.Options{}, mockclient.RunHealthyScenario)
	testenv.AssertEqual(t, first.transcript, second.transcript)
}

func TestHealthyScenarioGetsOnlyExpectedErrors(t *testing.T) {
	result := runScript(t, mockserver.Options{}, mockclient.RunHealthyScenario)
	if result.err != nil || result.elapsed > maxScenarioDuration {
		t.Fatalf("took %s: %v", result.elapsed, result.err)
	}
	var rejected []string
	for _, m := range regexp.MustCompile(`(?m)^(\w+ \S+?)(?:_\w+)? -> ([^2]\d\d)$`).FindAllStringSubmatch(result.transcript, -1) {
		rejected = append(rejected, m[1]+" "+m[2])
	}
	expected := []string{
		"GET /api/v1/harnesses/chrn 404", "GET /api/v1/sessions/hsess 404", "GET /api/share/shr 404",
		"GET /api/v1/responses/resp 404", "GET /api/v1/uhp 400",
	}
	testenv.AssertEqual(t, expected, rejected)
}

func TestScenariosListHealthyFirstAndCoverDemoRules(t *testing.T) {
	var rules []string
	for _, scenario := range mockclient.ListScenarios() {
		if scenario.Rule == "" && len(rules) > 0 {
			t.Errorf("healthy scenario %q follows a faulty one", scenario.Title)
		}
		if slices.ContainsFunc(scenario.Faults, mockclient.IsProbeRequired) {
			t.Errorf("the demo sends no probe, so it cannot detect %q", scenario.Title)
		}
		if scenario.Rule != "" {
			rules = append(rules, scenario.Rule)
		}
		if result := runScript(t, scenario.GetServerOptions(), scenario.Run); result.err != nil {
			t.Errorf("%s: %v", scenario.Title, result.err)
		}
	}
	for _, rule := range []string{"stream-buffered", "cancel-not-terminal", "artifact-traversal", "error-envelope"} {
		if !slices.Contains(rules, rule) {
			t.Errorf("no scenario violates %s", rule)
		}
	}
}

func TestScenarioErrorsNameTheCause(t *testing.T) {
	for expected, result := range map[string]scriptResult{
		"invalid_credential":                runScript(t, mockserver.Options{Token: "another-token"}, mockclient.RunHealthyScenario),
		`unknown fault "nonsense"`:          runScript(t, mockserver.Options{}, newFaultScript("nonsense")),
		mockclient.ErrProbeRequired.Error(): runScript(t, mockserver.Options{}, newFaultScript("auth-cross-principal")),
	} {
		if result.err == nil || !strings.Contains(result.err.Error(), expected) {
			t.Errorf("error is %v, expected it to contain %q", result.err, expected)
		}
	}
}
