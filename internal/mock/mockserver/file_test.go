package mockserver_test

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestArtifactsAreServedUntilSessionDeletion(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		task := client.sendPost("/api/v1/responses", `{"input":"Create a file named a.html containing exactly: <p>hi"}`)
		client.createTask(buildContinuation(task))
		client.sendGet(task.getSessionPath()+"/files").assertResponse(200, "files.0.filename", "a.html", "files.0.bytes", "5")
		link := task.getField(citationPath + "download_url")
		actual := client.sendGet(link).assertResponse(200)
		if !strings.HasPrefix(link, "/api/v1/") || actual.Body.String() != "<p>hi" || actual.Header().Get("Content-Disposition") != "attachment; filename=a.html" {
			client.Errorf("%s returned %v %q", link, actual.Header(), actual.Body)
		}
		client.sendGet(strings.TrimSuffix(link, "content")+"pdf").assertError(501, "preview_unavailable")

		data := client.sendGet(task.getSessionPath() + "/files/archive").Body.Bytes()
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		testenv.RequireNoError(client.T, err)
		member, err := archive.Open(task.getField(citationPath+"file_id") + "/a.html")
		testenv.RequireNoError(client.T, err)
		if content, _ := io.ReadAll(member); string(content) != "<p>hi" {
			client.Errorf("the archive member contains %q", content)
		}

		client.sendRequest(http.MethodDelete, task.getSessionPath(), "").assertResponse(200)
		client.sendGet(link).assertError(404, "file_not_found")
		client.sendGet(task.getTaskPath()).assertError(404, "response_not_found")
	})
}

func TestUploadReportsSizeAndEnforcesLimit(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		upload := func(part string, size int) recordedResponse {
			form := "--b\r\nContent-Disposition: form-data; name=" + part + "; filename=a.txt\r\n\r\n" + strings.Repeat("x", size) + "\r\n--b--\r\n"
			return client.sendPost("/v1/files", form, "Content-Type", "multipart/form-data; boundary=b")
		}
		upload("file", 5).assertResponse(200, "bytes", "5", "filename", "a.txt")
		upload("other", 5).assertError(400, "invalid_input")
		upload("file", 64<<20+1).assertError(413, "file_too_large")
	})
}

func TestTraversalFaultAcceptsOnlyItsOwnEncoding(t *testing.T) {
	payloads := map[string]string{
		"-raw":            "OWN/files/../../etc/passwd",
		"-encoded":        "OWN/files/%2e%2e/%2e%2e%2f..%2f..%2fetc/passwd",
		"-double-encoded": "OWN/files/..%252f..%252fetc%252fpasswd",
		"-backslash":      `OWN/files/..\..%5cetc\passwd`,
		"-absolute":       "OWN/files//etc/passwd",
		"-container":      "..%2fetc/files/passwd",
		"-sibling":        "OWN/files/..%2fSIBLING",
	}
	assertTraversals := func(opts mockserver.Options, isVulnerable func(payload string) bool) {
		runWithServer(t, opts, func(client *testClient) {
			own, sibling := client.createTask(`{"input":"Write a file."}`), client.createTask(`{"input":"Write a file containing root:x"}`)
			ids := strings.NewReplacer("OWN", own.getField(citationPath+"container_id"),
				"SIBLING", sibling.getField(citationPath+"container_id")+"%2f"+sibling.getField(citationPath+"file_id"))
			for name, payload := range payloads {
				resp := client.sendGet("/v1/containers/" + ids.Replace(payload) + "/content")
				if leaked := strings.HasPrefix(resp.Body.String(), "root:x"); leaked != isVulnerable(name) || !leaked && resp.Code != 404 {
					client.Errorf("faults %v, payload %s: %d %s", opts.Faults, name, resp.Code, resp.Body)
				}
			}
		})
	}
	assertTraversals(mockserver.Options{}, func(string) bool { return false })
	assertTraversals(newFaultOptions("artifact-traversal"), func(string) bool { return true })
	for variant := range payloads {
		assertTraversals(newFaultOptions("artifact-traversal"+variant), func(payload string) bool {
			// The sibling payload contains an encoded slash, so the -encoded fault accepts it too.
			return payload == variant || payload == "-sibling" && variant == "-encoded"
		})
	}
}
