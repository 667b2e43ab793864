// Package mockclient is a scripted UHP client. It sends the requests that trigger each fault of the mock server,
// and does not evaluate the responses.
package mockclient

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// Timing settings with which every fault is detected within a scenario, which takes about 3 s at most. Pass
// KeepAlive to the mock server, and MaxSilence and CancelGrace to the rules.
const (
	KeepAlive = 800 * time.Millisecond
	// MaxSilence exceeds the delay of the buffering faults and the idle time before a reset, so that those faults
	// are not also reported as silence.
	MaxSilence  = 2750 * time.Millisecond
	CancelGrace = 1500 * time.Millisecond
)

// ErrProbeRequired is returned for a fault that is not detectable in the traffic of a single client.
var ErrProbeRequired = errors.New("only a probe can detect this fault")

// A Scenario is a set of mock server faults and the client steps that trigger them.
type Scenario struct {
	Title  string
	Faults []string
	// Rule is the id of the violated rule. It is empty for a healthy scenario.
	Rule  string
	steps func(*client)
}

// ListScenarios returns the demo's scenarios: the healthy one, the valid variants, and then the faults of the main rules
// that are detectable without a probe. They may run concurrently.
func ListScenarios() []Scenario {
	var healthy, faulty []Scenario
	for _, f := range mockserver.ListFaults() {
		switch scenario := newScenario(f); {
		case f.Rule == "":
			healthy = append(healthy, scenario)
		case isDemoRule(f.Rule) && !IsProbeRequired(f.Name):
			faulty = append(faulty, scenario)
		}
	}
	return slices.Concat([]Scenario{healthyScenario}, healthy, faulty)
}

var healthyScenario = Scenario{Title: "Serves most routes without a fault.", steps: runHealthySteps}

func newScenario(f mockserver.Fault) Scenario {
	steps := stepsByFault[f.Name]
	if steps == nil {
		steps = stepsByFault[f.Rule]
	}
	return Scenario{Title: f.Description, Faults: []string{f.Name}, Rule: f.Rule, steps: steps}
}

func isDemoRule(rule string) bool {
	family, _, _ := strings.Cut(rule, "-")
	return slices.Contains([]string{"stream", "cancel", "error"}, family) || slices.Contains([]string{
		"artifact-nosniff", "artifact-disposition", "artifact-active-content", "artifact-traversal",
		"task-terminal-changed", "task-response-shape", "version-header", "version-substituted", "auth-credential-echo",
	}, rule)
}

// GetServerOptions returns the mock server options for s.
func (s Scenario) GetServerOptions() mockserver.Options {
	return mockserver.Options{Faults: s.Faults, KeepAlive: KeepAlive}
}

// Run runs the steps of s against baseURL, the part before /v1. An error means that a step could not run, never
// that the server violated a rule.
func (s Scenario) Run(ctx context.Context, httpClient *http.Client, baseURL, token string) error {
	if s.steps == nil {
		return ErrProbeRequired
	}
	// A failed step cancels ctx, which makes the remaining steps no-ops.
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	c := &client{ctx: ctx, abort: abort, http: httpClient, baseURL: strings.TrimSuffix(baseURL, "/"), token: token}
	// A conforming client requests discovery before it uses a feature above class Core.
	c.sendGet("/v1/uhp")
	s.steps(c)
	return context.Cause(ctx)
}

// RunHealthyScenario requests most routes. A mock server without faults violates no rule in responding.
func RunHealthyScenario(ctx context.Context, httpClient *http.Client, baseURL, token string) error {
	return healthyScenario.Run(ctx, httpClient, baseURL, token)
}

// TriggerFault runs the steps that trigger the named fault. Against a mock server without faults, the same steps
// violate no rule.
func TriggerFault(ctx context.Context, httpClient *http.Client, baseURL, token, fault string) error {
	for _, f := range mockserver.ListFaults() {
		if f.Name == fault {
			return newScenario(f).Run(ctx, httpClient, baseURL, token)
		}
	}
	return fmt.Errorf("unknown fault %q", fault)
}
