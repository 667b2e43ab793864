package active_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
	"github.com/uhp-probe/uhp-probe/probes/active"
)

func TestProberSendsRateLimitedGETsOnce(t *testing.T) {
	runInEnvironment(t, testConfig{options: newSecondTokenOptions(secondToken)}, func(env *testEnvironment) {
		env.header.Set("Proxy-Authorization", "Basic for-the-proxy")
		env.header.Set("X-Api-Key", "a-key-for-the-gateway")
		runAllScripts(env)
		session := "/v1/sessions/" + env.createFileTask().Get("metadata").Get("session_id").GetText() + "/files"
		env.waitForProbes()
		all := env.getProbes("")
		for i, p := range all {
			if p.Method != http.MethodGet || !strings.HasPrefix(p.RequestURI, base+"/v1/") || p.Header.Get("Proxy-Authorization") != "" {
				env.Errorf("sent %s %s %v", p.Method, p.RequestURI, p.Header)
			}
			if (uhp.GetBearerToken(p.Header) == mockserver.DefaultToken) != (p.Header.Get("X-Api-Key") != "") {
				env.Errorf("%s has a part of the caller's credentials", p.name)
			}
			if i >= 10 && p.at.Sub(all[i-10].at) < time.Second-time.Millisecond {
				env.Errorf("eleven requests in %s", p.at.Sub(all[i-10].at))
			}
		}
		env.assertProbeCount(probeid.TraversalControl, 3)
		env.sendGet(session)
		env.createTask(`"input": "Hello."`)
		env.waitForProbes()
		env.assertProbeCount("", len(all))
	})
}

// interceptFileList responds to the client's file list request with one file in each of containers.
func interceptFileList(containers ...string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if getProbeName(r) != clientProbeID || !strings.HasSuffix(r.URL.Path, "/files") {
			return false
		}
		var files []string
		for _, id := range containers {
			files = append(files, fmt.Sprintf(`{"id": %q, "container_id": %[1]q, "download_url": "http://elsewhere.invalid/f"}`, id))
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"files": [%s]}`, strings.Join(files, ","))
		return true
	}
}

func generateContainerIDs(n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint("cntr_", i))
	}
	return ids
}

func TestProberIgnoresUnsafeIDs(t *testing.T) {
	intercept := interceptFileList("..", ".", "../../responses/x/cancel?", "a/b", "a%2fb", `a\b`, "a?b", "a#b", "a b", "a;b", "a\r\nX: y", "a\n", "", "plain")
	runInEnvironment(t, testConfig{intercept: intercept}, func(env *testEnvironment) {
		env.sendGet("/v1/sessions/sess_1/files")
		env.waitForProbes()
		env.assertProbeCount(probeid.TraversalControl, 1)
		for _, p := range env.getProbes("") {
			_, rest, inContainer := strings.Cut(p.RequestURI, "/containers/")
			if inContainer && !strings.HasPrefix(rest, "plain/files/") && !strings.HasSuffix(rest, "etc/files/passwd/content") {
				env.Errorf("sent %s", p.RequestURI)
			}
		}
	})
}

func TestProberIgnoresRejectedRequests(t *testing.T) {
	runInEnvironment(t, testConfig{}, func(env *testEnvironment) {
		env.sendGet("/v1/containers/cntr_1/files/file_1/content")
		env.header.Set("Authorization", "Bearer not-the-token-of-anybody")
		env.sendGet("/v1/uhp")
		env.sendGet("/v1/harnesses")
		env.waitForProbes()
		env.assertProbeCount("", 0)
	})
}

func TestProberDoesNotFollowRedirects(t *testing.T) {
	intercept := func(w http.ResponseWriter, r *http.Request) bool {
		if getProbeName(r) != clientProbeID {
			http.Redirect(w, r, "http://elsewhere.invalid/", http.StatusFound)
		}
		return getProbeName(r) != clientProbeID
	}
	runInEnvironment(t, testConfig{intercept: intercept}, func(env *testEnvironment) {
		env.createFileTask()
		env.waitForProbes()
		env.assertProbeCount(probeid.TraversalControl, 1)
		env.assertFindings()
	})
}

func TestSecondTokenIsUsedOnlyForAnotherValidPrincipal(t *testing.T) {
	for name, test := range map[string]struct {
		options     active.Options
		isTokenSent bool
	}{
		"another server":   {active.Options{SecondToken: secondToken, SecondOrigin: "https://" + host}, false},
		"the caller's own": {newSecondTokenOptions(mockserver.DefaultToken), false},
		"rejected token":   {newSecondTokenOptions("a-token-that-was-revoked"), true},
	} {
		t.Run(name, func(t *testing.T) {
			runInEnvironment(t, testConfig{options: test.options}, func(env *testEnvironment) {
				env.createFileTask()
				env.waitForProbes()
				env.assertProbeCount(probeid.CrossPrincipal, 0)
				env.assertFindings()
				if !test.isTokenSent {
					env.assertProbeCount(probeid.SecondToken, 0)
					return
				}
				env.assertNoticeContains("rejects the second token")
				env.assertRulesPassed("auth-token-oracle")
			})
		})
	}
}

func TestHourlyCapOfTraversalsDoesNotLimitFollowUps(t *testing.T) {
	runInEnvironment(t, testConfig{intercept: interceptFileList(generateContainerIDs(35)...), faults: []string{"stream-disconnect"}}, func(env *testEnvironment) {
		env.sendGet("/v1/sessions/sess_1/files")
		disconnectStream(env)
		disconnectedAt := time.Now()
		env.waitForProbes()
		env.assertProbeCount(probeid.TraversalControl, 30)
		env.assertNoticeContains("cap of 30 an hour")
		env.assertLoss("probe-hourly-cap")
		if polls := env.getProbes(probeid.AfterDisconnect); len(polls) != 1 || polls[0].at.Sub(disconnectedAt) > 3*time.Second {
			env.Error("the follow-up waited for the traversals")
		}
		time.Sleep(time.Hour)
		env.createFileTask()
		env.waitForProbes()
		env.assertProbeCount(probeid.TraversalControl, 31)
	})
}

func TestBackoffHonorsRetryAfter(t *testing.T) {
	for name, retryAfter := range map[string]func() string{
		"seconds": func() string { return "20" },
		"a date":  func() string { return time.Now().Add(21 * time.Second).UTC().Format(http.TimeFormat) },
	} {
		t.Run(name, func(t *testing.T) {
			var hasRejected atomic.Bool
			intercept := func(w http.ResponseWriter, r *http.Request) bool {
				if getProbeName(r) != probeid.Traversal || hasRejected.Swap(true) {
					return false
				}
				w.Header().Set("Retry-After", retryAfter())
				w.WriteHeader(http.StatusTooManyRequests)
				return true
			}
			runInEnvironment(t, testConfig{intercept: intercept}, func(env *testEnvironment) {
				env.createFileTask()
				env.waitForProbes()
				attempts := env.getProbes(probeid.Traversal)[1:3]
				for _, p := range env.getProbes("") {
					if wait := p.at.Sub(attempts[0].at); wait > 0 && wait < 20*time.Second {
						env.Errorf("%s was sent %s after the 429", p.name, wait)
					}
				}
				if attempts[0].RequestURI != attempts[1].RequestURI {
					env.Error("the rejected attempt was not repeated")
				}
			})
		})
	}
}

func TestBackoffAbortsAfterRepeatedFailures(t *testing.T) {
	intercept := func(w http.ResponseWriter, r *http.Request) bool {
		failing := probeid.IsTraversal(getProbeName(r))
		if failing {
			w.WriteHeader(http.StatusBadGateway)
		}
		return failing
	}
	runInEnvironment(t, testConfig{intercept: intercept}, func(env *testEnvironment) {
		env.createFileTask()
		env.waitForProbes()
		env.assertProbeCount(probeid.Traversal, 5)
		attempts := env.getProbes(probeid.Traversal)
		for i := range attempts[1:] {
			if wait := attempts[i+1].at.Sub(attempts[i].at); wait < time.Second<<i {
				env.Errorf("waited %s after failure %d", wait, i+1)
			}
		}
		env.assertLoss("probe-backed-off")
	})
}

func TestBudgetIsSharedByReplicas(t *testing.T) {
	var mu sync.Mutex
	used, failure := map[string]int{}, errors.New("down")
	shared := active.Options{Budget: func(_ context.Context, key string, limit int, _ time.Duration) (bool, error) {
		mu.Lock()
		defer mu.Unlock()
		if strings.Contains(key, "cntr") || strings.Contains(key, mockserver.DefaultToken) {
			t.Errorf("the key %s contains a secret or an id", key)
		}
		if failure != nil {
			return true, failure
		}
		used[key]++
		return used[key] <= limit, nil
	}}
	replica := testConfig{intercept: interceptFileList("cntr_1"), options: shared}
	listFiles := func(env *testEnvironment) {
		env.sendGet("/v1/sessions/sess_1/files")
		env.waitForProbes()
	}
	runInEnvironment(t, replica, func(env *testEnvironment) {
		listFiles(env)
		env.assertProbeCount("", 0)
		env.assertLoss("probe-budget-unavailable")
		failure = nil
		listFiles(env)
		env.assertProbeCount(probeid.TraversalControl, 1)
	})
	runInEnvironment(t, replica, func(env *testEnvironment) {
		listFiles(env)
		env.assertProbeCount("", 0)
	})
}

func TestDryRunListsEveryRequest(t *testing.T) {
	options, sent := newSecondTokenOptions(secondToken), 0
	runInEnvironment(t, testConfig{options: options}, func(env *testEnvironment) {
		runAllScripts(env)
		env.waitForProbes()
		sent = len(env.getProbes(""))
	})
	options.DryRun = true
	runInEnvironment(t, testConfig{options: options}, func(env *testEnvironment) {
		runAllScripts(env)
		env.waitForProbes()
		env.assertProbeCount("", 0)
		env.assertNoticeContains("would probe (no-token): GET http://" + host + base + "/v1/harnesses")
		if len(env.notices) != sent {
			env.Errorf("listed %d requests, where a real run sends %d", len(env.notices), sent)
		}
	})
}

func TestCloseFinishesDueProbesAndReportsOthers(t *testing.T) {
	runInEnvironment(t, testConfig{faults: []string{"artifact-traversal-container", "cancel-not-terminal"}}, func(env *testEnvironment) {
		env.createFileTask()
		cancelTask(env)
		start := time.Now()
		env.closeProber(10 * time.Second)
		if elapsed := time.Since(start); elapsed >= 10*time.Second {
			env.Errorf("waited %s, for a poll that could not be in time", elapsed)
		}
		env.assertFindings("violation artifact-traversal outside-content")
		env.assertProbeCount(probeid.UnknownID, 2)
		env.assertNoticeContains("unfinished at shutdown: 1 follow-up;")
		env.assertLoss("probe-unfinished")
	})
}
