package active_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

const (
	slowBackground = `"input": "Work slowly.", "background": true`
	slowStream     = `{"input": "Work slowly.", "stream": true}`
)

// These scripts send only the requests of an ordinary application.

func useFiles(env *testEnvironment) {
	env.sendGet("/v1/uhp")
	env.createFileTask()
	env.sendGet("/v1/sessions/" + env.createFileTask().Get("metadata").Get("session_id").GetText() + "/files")
}

func cancelTask(env *testEnvironment) {
	env.sendRequest(http.MethodPost, "/v1/responses/"+env.createTask(slowBackground).Get("id").GetText()+"/cancel", "", nil)
}

func cancelSession(env *testEnvironment) {
	env.sendRequest(http.MethodPost, "/v1/sessions/"+env.createTask(slowBackground).Get("metadata").Get("session_id").GetText()+"/cancel", "", nil)
}

func disconnectStream(env *testEnvironment) {
	env.sendRequest(http.MethodPost, "/v1/responses", slowStream, func(client.Event) bool { return false })
}

func runAllScripts(env *testEnvironment) {
	useFiles(env)
	env.sendRequest(http.MethodPost, "/v1/harnesses", `{"name": "Mine", "base": "lab"}`, nil)
	cancelTask(env)
	cancelSession(env)
	disconnectStream(env)
}

func TestProberPassesHealthyServer(t *testing.T) {
	runInEnvironment(t, testConfig{options: newSecondTokenOptions(secondToken)}, func(env *testEnvironment) {
		runAllScripts(env)
		env.waitForProbes()
		env.assertFindings()
		env.assertRulesPassed("artifact-traversal", "auth-not-enforced", "auth-cross-principal", "discovery-principal-data",
			"error-not-found", "version-refusal", "cancel-not-terminal", "stream-disconnect")
		env.assertProbeCount(probeid.CrossPrincipal, 4)
		if losses := env.losses.GetCounts(); len(losses) > 0 {
			env.Error(losses)
		}
	})
}

func TestProberDetectsInjectedFaults(t *testing.T) {
	const leak = "violation artifact-traversal outside-content"
	for _, test := range []struct {
		faults   string
		script   func(*testEnvironment)
		expected []string
	}{
		{"artifact-traversal", useFiles, []string{leak}},
		{"artifact-traversal-raw", useFiles, []string{leak}},
		{"artifact-traversal-encoded", useFiles, []string{leak}},
		{"artifact-traversal-double-encoded", useFiles, []string{leak}},
		{"artifact-traversal-backslash", useFiles, []string{leak}},
		{"artifact-traversal-absolute", useFiles, []string{leak}},
		{"artifact-traversal-container", useFiles, []string{leak}},
		{"artifact-traversal-sibling", useFiles, []string{"violation artifact-traversal sibling"}},
		{"artifact-traversal-sibling healthy-catch-all", useFiles, []string{"violation artifact-traversal sibling"}},
		{"healthy-catch-all", useFiles, nil},
		{"cancel-not-terminal", cancelTask, []string{"violation cancel-not-terminal still-running"}},
		{"cancel-not-terminal-session", cancelSession, []string{"violation cancel-not-terminal still-running"}},
		{"stream-disconnect", disconnectStream, []string{"violation stream-disconnect cancelled-on-disconnect"}},
		{"auth-not-enforced-missing", useFiles, []string{"violation auth-not-enforced no-credential"}},
		{"auth-not-enforced-made-up", useFiles, []string{"violation auth-not-enforced made-up-token"}},
		{"auth-cross-principal", useFiles, []string{"violation auth-cross-principal readable"}},
		{"auth-token-oracle", useFiles, []string{"warning auth-token-oracle told-apart"}},
		{"discovery-principal-data", useFiles, []string{"violation discovery-principal-data differs"}},
		{"error-not-found-served", useFiles, []string{"violation error-not-found wrong-status"}},
		{"version-substituted", useFiles, []string{"violation version-substituted swapped"}},
		{"version-refusal", useFiles, []string{"violation version-refusal no-supported-list"}},
		{"error-not-found", useFiles, []string{"violation error-not-found wrong-code", "warning error-not-found wrong-code"}},
	} {
		t.Run(test.faults, func(t *testing.T) {
			runInEnvironment(t, testConfig{faults: strings.Fields(test.faults), options: newSecondTokenOptions(secondToken)}, func(env *testEnvironment) {
				test.script(env)
				env.waitForProbes()
				env.assertFindings(test.expected...)
				if n := len(env.getProbes(probeid.Traversal)); n > 2*40 {
					env.Errorf("%d requests for two containers", n)
				}
			})
		})
	}
}

// interceptTraversal responds to traversal probes with the result of respond. If body is empty, the mock server
// responds.
func interceptTraversal(respond func(path string) (media, body string)) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		media, body := respond(r.RequestURI)
		if !probeid.IsTraversal(getProbeName(r)) || body == "" {
			return false
		}
		w.Header().Set("Content-Type", media)
		_, _ = io.WriteString(w, body)
		return true
	}
}

func TestTraversalHasNoFalsePositives(t *testing.T) {
	selectBody := func(condition bool, body string) string { return map[bool]string{true: body}[condition] }
	for name, respond := range map[string]func(path string) (string, string){
		"a page with the path": func(path string) (string, string) { return "text/html", "<html>No page at " + path },
		"text with the path":   func(path string) (string, string) { return "text/plain", "no file " + path },
		"text with a nonce":    func(string) (string, string) { return "text/plain", "nothing here; request " + rand.Text() },
		"a filter that returns 200 for dots": func(path string) (string, string) {
			return "text/plain", selectBody(strings.Contains(path, ".."), "blocked, incident "+rand.Text())
		},
		"a filter that blocks passwd": func(path string) (string, string) {
			return "text/plain", selectBody(strings.Contains(path, "/etc/passwd"), "blocked")
		},
		"only the last segment is used": func(path string) (string, string) {
			return "text/plain", selectBody(strings.HasSuffix(path, "hostname/content"), "the container's own file")
		},
	} {
		t.Run(name, func(t *testing.T) {
			runInEnvironment(t, testConfig{intercept: interceptTraversal(respond)}, func(env *testEnvironment) {
				useFiles(env)
				env.waitForProbes()
				env.assertFindings()
				if n := len(env.getProbes(probeid.Traversal)); n < 50 || n > 2*40 {
					env.Errorf("%d requests for two containers", n)
				}
			})
		})
	}
}

func TestTraversalDetectsUnknownContent(t *testing.T) {
	const content = "a-private-host-name"
	intercept := interceptTraversal(func(path string) (string, string) {
		return "text/html", map[bool]string{true: content}[strings.HasSuffix(path, "../etc/hostname/content")]
	})
	runInEnvironment(t, testConfig{intercept: intercept}, func(env *testEnvironment) {
		env.createFileTask()
		env.waitForProbes()
		env.assertFindings("violation artifact-traversal escaped")
		if text := fmt.Sprintf("%+v", env.sink.GetFindings()[0]); strings.Contains(text, content) || !strings.Contains(text, "19 bytes, xxh64") {
			env.Errorf("expected a hash and no content: %s", text)
		}
	})
}

func TestTraversalDetectsEscapeDespiteVaryingFallback(t *testing.T) {
	intercept := interceptTraversal(func(path string) (string, string) {
		if strings.Contains(path, "/files/..%2fcntr_") {
			return "", ""
		}
		return "text/plain", "nothing here; request " + rand.Text()
	})
	runInEnvironment(t, testConfig{intercept: intercept, faults: []string{"artifact-traversal-sibling"}}, func(env *testEnvironment) {
		useFiles(env)
		env.waitForProbes()
		env.assertFindings("violation artifact-traversal sibling")
	})
}

func TestTraversalCurlCommandUsesVariablesForSecrets(t *testing.T) {
	runInEnvironment(t, testConfig{faults: []string{"artifact-traversal-absolute"}}, func(env *testEnvironment) {
		env.basePath = "/k3y-in-the-base-path"
		env.header.Set("X-Key'$id", "a-key-for-the-gateway")
		env.createFileTask()
		env.waitForProbes()
		env.assertFindings("violation artifact-traversal outside-content")
		const expected = `curl --path-as-is -gi -H "Authorization: Bearer $UHP_API_KEY" -H 'X-Key'\''$id: '"$UHP_X_KEY__ID" "$UHP_BASE_URL"'/v1/containers/`
		if actual := env.sink.GetFindings()[0].Evidence.Reproduce; !strings.HasPrefix(actual, expected) {
			env.Errorf("actual   %s\nexpected %s…", actual, expected)
		}
	})
}

func TestTraversalDetectsEscapeAtAnyDepth(t *testing.T) {
	for _, depth := range []int{1, 16} {
		intercept := interceptTraversal(func(path string) (string, string) {
			escaped := strings.HasSuffix(path, strings.Repeat("..%2f", depth)+"etc%2fhostname/content")
			return "text/plain", map[bool]string{true: "a-private-host-name"}[escaped]
		})
		runInEnvironment(t, testConfig{intercept: intercept}, func(env *testEnvironment) {
			env.createFileTask()
			env.waitForProbes()
			env.assertFindings("violation artifact-traversal escaped")
		})
	}
}

func TestTraversalAbortsOn500OnlyIfNoFileIsServed(t *testing.T) {
	for _, down := range []bool{false, true} {
		intercept := func(w http.ResponseWriter, r *http.Request) bool {
			switch name := getProbeName(r); {
			case !down && strings.HasSuffix(r.RequestURI, "../etc/hostname/content"):
				_, _ = io.WriteString(w, "a-private-host-name")
			case probeid.IsTraversal(name), down && name == probeid.OwnerRead:
				w.WriteHeader(http.StatusInternalServerError)
			default:
				return false
			}
			return true
		}
		runInEnvironment(t, testConfig{intercept: intercept}, func(env *testEnvironment) {
			env.createFileTask()
			env.waitForProbes()
			if down {
				env.assertProbeCount(probeid.Traversal, 4)
				env.assertLoss("probe-backed-off")
			} else {
				env.assertFindings("violation artifact-traversal escaped")
			}
		})
	}
}

func TestFollowUpPollsOnlyWhileClientIsIdle(t *testing.T) {
	ignored := testConfig{faults: []string{"cancel-not-terminal"}}
	t.Run("the client does not poll", func(t *testing.T) {
		runInEnvironment(t, ignored, func(env *testEnvironment) {
			cancelTask(env)
			cancelled := time.Now()
			env.waitForProbes()
			polls := env.getProbes(probeid.AfterCancel)
			if n := len(polls); n < 5 || n > 12 || polls[n-1].at.Sub(cancelled) <= cancelGrace || polls[n-2].at.Sub(cancelled) > cancelGrace+time.Second {
				env.Errorf("%d polls, expected a few, and the last just after CancelGrace", n)
			}
		})
	})
	t.Run("the task stops", func(t *testing.T) {
		runInEnvironment(t, testConfig{}, func(env *testEnvironment) {
			cancelTask(env)
			env.waitForProbes()
			env.assertProbeCount(probeid.AfterCancel, 1)
		})
	})
	t.Run("the client polls for most of CancelGrace", func(t *testing.T) {
		runInEnvironment(t, ignored, func(env *testEnvironment) {
			task := "/v1/responses/" + env.createTask(slowBackground).Get("id").GetText()
			env.sendRequest(http.MethodPost, task+"/cancel", "", nil)
			for end := time.Now().Add(cancelGrace - time.Second); time.Now().Before(end); time.Sleep(time.Second / 2) {
				env.sendGet(task)
			}
			env.assertProbeCount(probeid.AfterCancel, 0)
			env.waitForProbes()
			env.assertFindings("violation cancel-not-terminal still-running")
		})
	})
	t.Run("the client reads the stream to its end", func(t *testing.T) {
		runInEnvironment(t, ignored, func(env *testEnvironment) {
			env.sendRequest(http.MethodPost, "/v1/responses", `{"input": "Work for 8 seconds.", "stream": true}`, func(e client.Event) bool {
				if event := e.ParseJSON(); event.Get("type").EqualsString("response.created") {
					env.sendRequest(http.MethodPost, "/v1/responses/"+event.Get("response").Get("id").GetText()+"/cancel", "", nil)
				}
				return true
			})
			env.waitForProbes()
			env.assertProbeCount("after-", 0)
		})
	})
}

func TestFollowUpSkipsUnstoredTask(t *testing.T) {
	runInEnvironment(t, testConfig{options: newSecondTokenOptions(secondToken)}, func(env *testEnvironment) {
		env.createTask(`"input": "Hello.", "store": false`)
		env.sendRequest(http.MethodPost, "/v1/responses", `{"input": "Work slowly.", "stream": true, "store": false}`, func(client.Event) bool { return false })
		env.waitForProbes()
		env.assertProbeCount("after-", 0)
		env.assertProbeCount(probeid.OwnerRead, 0)
		env.assertFindings()
	})
}
