package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// startIgnoringCancelServer starts a server that responds to a cancel with cancelled, and to a read with in_progress.
func startIgnoringCancelServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := "in_progress"
		if r.Method == http.MethodPost {
			status = "cancelled"
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("UHP-Version", "2026-08-11")
		fmt.Fprintf(w, `{"id": "resp_1", "object": "response", "created_at": 1, "status": %q, "model": "m", "output": [], "usage": null,
			"metadata": {"session_id": "sess_1", "harness_id": "chrn_1"}}`, status)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestCauseOnOneReplicaRetractsSymptomOnAnother(t *testing.T) {
	t.Parallel()
	const symptom, cause = "task-terminal-changed", "cancel-not-terminal"
	upstream, redis := startIgnoringCancelServer(t), testenv.NewRedis(t).Start()
	// With these values of --cancel-grace, only causeReplica can find the cause.
	symptomReplica := newProxy(t, "--upstream", upstream, "--redis", redis.URL, "--cancel-grace", "1h").startAndWait()
	causeReplica := newProxy(t, "--upstream", upstream, "--redis", redis.URL, "--cancel-grace", "1ms").startAndWait()
	tail := newProcess(t, "tail", "--rule", symptom, causeReplica.getWebUIURL()).startProcess()
	fetchBody(t, http.MethodPost, symptomReplica.url+"/v1/responses/resp_1/cancel", "")
	waitUntil(t, func() bool {
		fetchBody(t, http.MethodGet, symptomReplica.url+"/v1/responses/resp_1", "")
		return strings.Contains(symptomReplica.stderr.String(), symptom)
	}, "the symptom is not reported")
	tail.waitForOutput(&tail.stdout, symptom)

	waitUntil(t, func() bool {
		fetchBody(t, http.MethodGet, causeReplica.url+"/v1/responses/resp_1", "")
		return strings.Contains(causeReplica.stderr.String(), cause)
	}, "the cause is not reported")
	tail.waitForOutput(&tail.stdout, "retracted  "+symptom)
	tail.stopWithStatus(0)
	for _, replica := range []*process{symptomReplica, causeReplica} {
		if found := replica.searchFindings("").Findings; len(found) != 1 || found[0].Rule != cause {
			t.Errorf("the API returns %+v", found)
		}
	}
	testenv.AssertContains(t, symptomReplica.fetchFromAdmin("/metrics"), `retractions_total{rule="`+symptom+`",severity="violation",source="client",state="active"} 1`)
	symptomReplica.stopWithStatus(0).assertFindings().assertStderrContains("explained by " + cause)
	causeReplica.stopWithStatus(1).assertFindings(cause + " still-running")
}
