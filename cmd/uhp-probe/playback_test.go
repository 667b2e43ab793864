package main

import (
	"encoding/pem"
	"path/filepath"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// newTaskScript returns a shell script that streams a task from baseURL.
func newTaskScript(t *testing.T, baseURL, token, body string) string {
	return testenv.FindProgram(t, "curl") + " -sSN -H 'Authorization: Bearer " + token + "' --json '" + body + "' " + baseURL + "/v1/responses;"
}

func TestPlaybackServesBothProxyModesWithoutServer(t *testing.T) {
	t.Parallel()
	shell, directory := testenv.FindProgram(t, "sh"), t.TempDir()
	server := newMockServer(t, mockserver.Options{})
	server.StartTLS()
	caFile := testenv.WriteFile(t, filepath.Join(directory, "ca.pem"), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	path := filepath.Join(directory, "story.jsonl")
	recorded := newProcess(t, "exec", "--upstream", server.URL, "--upstream-ca", caFile, "--record", path, "--",
		shell, "-c", newTaskScript(t, "$UHP_BASE_URL", mockserver.DefaultToken, streamedTask)).runWithStatus(0).stdout.String()
	server.Close()

	// The second request gets the same task id, which is no finding.
	script := newTaskScript(t, "$UHP_BASE_URL", "other", `{"stream":true,"input":"Hello."}`) + newTaskScript(t, server.URL, "other", streamedTask)
	p := newProcess(t, "exec", "--playback", path, "--playback-speed", "0")
	p.cmd.Args = append(p.cmd.Args, "--report", p.getPath("report.json"), "--", shell, "-c", script)
	p.runWithStatus(0).assertFindings().assertRulesPassed("stream-terminal").assertStderrContains("playback of story.jsonl")
	testenv.AssertContains(t, recorded, "response.completed")
	testenv.AssertEqual(t, recorded+recorded, p.stdout.String())

	p = newProcess(t, "exec", "--playback", path, "--", shell, "-c", newTaskScript(t, "$UHP_BASE_URL", "other", `{"input":"Goodbye.","stream":true}`)+"exit 7")
	p.runWithStatus(2).assertStderrContains("the nearest is story.jsonl:1", "$.input")
	testenv.AssertContains(t, p.stdout.String(), "uhp_probe_playback_unmatched", "Goodbye.")
	testenv.AssertNotContains(t, p.stderr.String(), "Goodbye.")
}

func TestPlaybackReportsOnlyRecordedServerFindings(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "story.jsonl")
	recorder := newProxy(t, "--upstream", startMockServer(t, "stream-sequence"), "--record", path).startAndWait()
	fetchBody(t, "POST", recorder.url+"/v1/responses", streamedTask)
	recorded := recorder.stopWithStatus(1).readReport().Findings[0]

	// Without the recording's evidence, the answer to a request without a token would be auth-not-enforced.
	p := newProcess(t, "exec", "--playback", path, "--playback-speed", "0")
	p.cmd.Args = append(p.cmd.Args, "--report", p.getPath("report.json"), "--", testenv.FindProgram(t, "sh"), "-c",
		testenv.FindProgram(t, "curl")+" -sS --json '"+streamedTask+"' $UHP_BASE_URL/v1/responses")
	p.runWithStatus(1).assertFindings("stream-sequence " + recorded.Cause)
}

func TestPlaybackRejectsConflictingSettings(t *testing.T) {
	t.Parallel()
	for expected, args := range map[string][]string{
		"give only one of them":  {"--upstream", "http://127.0.0.1:1"},
		"has no server to probe": {"--active"},
		"neither 0 nor a number": {"--playback-speed", "NaN"},
		"would overwrite":        {"--record", "missing.jsonl"},
		"cannot play back":       {},
	} {
		newProcess(t, append([]string{"run", "--check", "--playback", "missing.jsonl"}, args...)...).runWithStatus(2).assertStderrContains(expected)
	}
}
