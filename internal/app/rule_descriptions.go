package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// describeRules returns the rule manual of the web UI.
func describeRules() []api.Rule {
	faultsByRule := map[string][]string{}
	for _, f := range mockserver.ListFaults() {
		faultsByRule[f.Rule] = append(faultsByRule[f.Rule], f.Name)
	}
	var all []api.Rule
	for _, r := range rules.Builtin.Rules {
		all = append(all, api.Rule{
			ID: r.ID, Level: r.Level, Blame: r.Blame, Spec: r.Spec, Explanation: r.Explanation, Fix: r.Fix,
			Exercise: describeExercise(r), Faults: faultsByRule[r.ID],
		})
	}
	return all
}

// requestsByFamily has the traffic for the rules whose hooks select no route.
var requestsByFamily = map[string]string{
	"cancel":   "Start a long task, cancel it twice, and then read the task and its session.",
	"artifact": "Run a task that writes a file, and then list, download and archive the files of its session.",
	"error":    "Send a request that the server rejects, such as `GET /v1/responses/{id}` with an unknown id.",
	"task":     "Create a task of the kind described above with `POST /v1/responses`, and then read it with `GET /v1/responses/{id}`.",
	"session":  "Create a task, and then continue its session with `previous_response_id` in the situation described above.",
	"harness":  "Create a harness with `POST /v1/harnesses`, and then update and delete it. Read it after each step.",
	"share":    "Share a session, open the link without a credential, revoke it, and open it again.",
}

// describeExercise returns the instructions for producing traffic that r evaluates.
func describeExercise(r *engine.Rule) string {
	var text string
	switch scope := r.GetScope(); {
	case strings.HasPrefix(r.Probe, "--"):
		text = "Add `" + r.Probe + "`, which sends the requests that this rule needs."
	case r.Probe != "":
		text = "Run `uhp-probe " + r.Probe + "`, which sends the requests that this rule needs."
	case scope.HasEvents && !scope.HasAnyRoute && len(scope.Ops) == 0 || finding.GetFamily(r.ID) == "stream":
		text = "Send `POST /v1/responses` with `\"stream\": true`."
	case scope.HasAnyRoute || scope.HasFacts || slices.Contains(scope.Ops, uhp.NonUHP):
		text = cmp.Or(requestsByFamily[finding.GetFamily(r.ID)], "Send a request of the kind described above to any route under `/v1/`.")
	default:
		text = "Send `" + strings.Join(listRoutes(scope.Ops), "` or `") + "`."
	}
	if r.RequiresCapability {
		text += " First send `GET /v1/uhp`, which must declare `" + r.Capability + "`."
	}
	return text
}

// listRoutes returns the first few routes of ops.
func listRoutes(ops []uhp.Op) []string {
	const maxRoutes = 3
	routes := slices.DeleteFunc(uhp.ListTemplates(), func(template string) bool {
		method, path, _ := strings.Cut(template, " ")
		return !slices.Contains(ops, uhp.MatchRoute(method, path).Op)
	})
	return routes[:min(len(routes), maxRoutes)]
}
