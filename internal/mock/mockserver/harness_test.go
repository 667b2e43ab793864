package mockserver_test

import (
	"net/http"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestHarnessSkillsRoundTrip(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		const files = `[{"path":"SKILL.md","content":""},{"path":"a/b.bin","content_b64":"AAEC"}]`
		created := client.sendPost("/v1/harnesses", `{"base":"lab","skills":[{"name":"my skill","files":`+files+`}]}`)
		path := "/v1/harnesses/" + created.getField("id")
		client.sendRequest(http.MethodPut, path, client.sendGet(path).Body.String()).assertResponse(200, "createdAt", created.getField("createdAt"))
		client.sendGet(path+"/skills/my%20skill/files").assertResponse(200, "files.0.content", "", "files.1.content_b64", "AAEC")

		task := client.createTask(`{"input":"x","metadata":{"harness_id":"` + created.getField("id") + `"}}`)
		client.sendRequest(http.MethodDelete, path, "").assertResponse(200)
		client.sendGet(path).assertError(404, "harness_not_found")
		client.sendGet(task.getSessionPath()).assertResponse(200)
	})
}

func TestHarnessCreationRejectsInvalidConfig(t *testing.T) {
	runWithServer(t, mockserver.Options{Version: "2026-10-19"}, func(client *testClient) {
		write := func(body string, headers ...string) recordedResponse {
			return client.sendPost("/v1/harnesses", body, headers...)
		}
		write(`{}`).assertError(400, "invalid_input")
		write(`{"base":"other"}`).assertError(422, "unsupported_base")
		write(`{"base":"lab","mcp_servers":[{"name":"a"}]}`).assertError(400, "invalid_input")
		write(`{"base":"lab","skills":[{"name":"a","files":[{"path":"SKILL.md"},{"path":"..\\x"}]}]}`).assertError(400, "invalid_input")
		write(`{"base":"lab","default_model":"other"}`).assertError(422, "model_not_available")
		write(`{"base":"lab","colour":"red"}`).assertError(422, "uhplab_unknown_field")
		write(`{"base":"lab","createdAt":1}`).assertResponse(200)
		write(`{"base":"lab","colour":"red"}`, "UHP-Version", "2026-08-11").assertResponse(200)
	})
}
