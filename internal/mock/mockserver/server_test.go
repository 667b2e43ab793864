package mockserver_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestNewRejectsInvalidOptions(t *testing.T) {
	for expected, opts := range map[string]mockserver.Options{
		`"slow"; `:                               newFaultOptions("cancel-slow", "slow"),
		`"2020-01-01"; choose one of 2026-10-19`: {Version: "2020-01-01"},
		"negative":                               {KeepAlive: -1},
		"second token":                           {SecondToken: mockserver.DefaultToken},
	} {
		if _, err := mockserver.New(opts); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error is %v, expected it to contain %q", err, expected)
		}
	}
}

func TestVersionNegotiation(t *testing.T) {
	runWithServer(t, mockserver.Options{Version: "2026-09-28"}, func(client *testClient) {
		client.sendGet("/v1/uhp").assertResponse(200, "default_version", "2026-09-28", "capabilities.environments", "false", "capabilities.memories", "<nil>")
		for requested, expected := range map[string]string{"": "2026-09-28", "2026-08-11": "2026-08-11"} {
			if actual := client.sendGet("/v1/models", "UHP-Version", requested).Header().Get("UHP-Version"); actual != expected {
				client.Errorf("requested version %q, received %q", requested, actual)
			}
		}
		client.sendGet("/v1/uhp", "UHP-Version", "2026-10-19").assertResponse(400, "error.detail.supported", "[2026-09-28 2026-09-12 2026-08-11]")
	})
}

func TestAuthenticationFaults(t *testing.T) {
	for fault, expected := range map[string][2]int{
		"healthy-crlf":              {401, 401},
		"auth-not-enforced":         {200, 200},
		"auth-not-enforced-missing": {200, 401},
		"auth-not-enforced-made-up": {401, 200},
	} {
		runWithServer(t, newFaultOptions(fault), func(client *testClient) {
			client.sendGet("/any/base/v1/harnesses").assertResponse(200)
			client.sendGet("/v1/harnesses", "Authorization", "").assertResponse(expected[0])
			client.sendGet("/v1/harnesses", "Authorization", "Bearer invalid").assertResponse(expected[1])
		})
	}
}

func TestPrincipalsAreIsolated(t *testing.T) {
	for status, faults := range map[int][]string{404: nil, 200: {"auth-cross-principal"}} {
		runWithServer(t, mockserver.Options{SecondToken: "second", Faults: faults}, func(client *testClient) {
			task := client.createTask(`{"input":"Write a file."}`, "Idempotency-Key", "k")
			download := task.getField(citationPath + "download_url")
			client.token = "second"
			if listed := client.sendGet("/v1/sessions").getField("sessions") != "[]"; listed != (status == 200) {
				client.Errorf("faults %v: the other principal's session is listed: %t", faults, listed)
			}
			for _, path := range []string{task.getTaskPath(), task.getSessionPath(), download, "/v1/harnesses/" + task.getField("metadata.harness_id")} {
				client.sendGet(path).assertResponse(status)
			}
			if client.createTask(`{"input":"x"}`, "Idempotency-Key", "k").getField("id") == task.getField("id") {
				client.Error("principals share idempotency keys")
			}
		})
	}
}

func TestMemoryLimitEvictsOldestObjects(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		largeBody := `{"input":"x","max_step":0}` + strings.Repeat(" ", 7<<20)
		first := client.createTask(largeBody)
		for range 17 {
			client.createTask(largeBody)
		}
		client.sendGet(first.getTaskPath()).assertResponse(200)
		last := client.createTask(largeBody)
		client.sendGet(first.getTaskPath()).assertResponse(404)
		client.sendGet(first.getSessionPath()).assertResponse(404)
		client.sendGet(last.getTaskPath()).assertResponse(200)
		client.createTask(largeBody+largeBody).assertError(413, "file_too_large")
	})
}

func TestFaultsCanAllBeEnabled(t *testing.T) {
	var names []string
	for _, f := range mockserver.ListFaults() {
		names = append(names, f.Name)
	}
	runWithServer(t, newFaultOptions(names...), func(client *testClient) {
		for _, path := range []string{"uhp", "models", "harnesses", "sessions", "responses/x", "containers/x/files/y/content", "x"} {
			if client.sendGet("/v1/"+path).Body.Len() == 0 {
				client.Errorf("%s has no body", path)
			}
		}
		client.streamTask().assertResponse(http.StatusOK)
	})
}

func TestFaultsCoverEveryOfficialCheck(t *testing.T) {
	var covered []string
	for _, f := range mockserver.ListFaults() {
		if f.Rule != "" {
			covered = append(covered, f.Checks...)
		}
	}
	for family, count := range map[string]int{"D": 5, "V": 3, "A": 2, "E": 4, "H": 4, "T": 11, "S": 9, "C": 3, "X": 9, "F": 8, "R": 8} {
		for n := range count {
			if id := fmt.Sprintf("%s-%02d", family, n+1); !slices.Contains(covered, id) {
				t.Errorf("no fault fails %s", id)
			}
		}
	}
}

func TestFaultsAreDocumented(t *testing.T) {
	docs, err := os.ReadFile(filepath.Join(testenv.GetRepositoryRoot(), "docs", "lab.md"))
	testenv.RequireNoError(t, err)
	for _, f := range mockserver.ListFaults() {
		if row := fmt.Sprintf("| `%s` | %s | %s |", f.Name, f.Description, strings.Join(f.Checks, " ")); !strings.Contains(string(docs), row) {
			t.Errorf("docs/lab.md lacks the row\n%s", row)
		}
	}
}
