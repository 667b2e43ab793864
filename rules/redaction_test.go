package rules_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

func TestRedactionRemovesSecretsAndControlCharacters(t *testing.T) {
	const cookie, key, query, prompt = "cookie-value-42", "url-key-value-42", "private-query", "private words"
	// Every value that a finding may quote consists of secrets and control characters.
	const secrets = testToken + " " + cookie + " " + key
	const raw, quoted = secrets + "\x1b[2J\r\n\u009b\u202e", `"` + secrets + `\u001b[2J\r\n` + "\u009b\u202e" + `"`
	const task = `{"stream": true, "input": "` + prompt + `"}`

	store := newSerializingStore(t)
	r := newTestEngine(t, engine.Config{Store: store})
	sendRequest := func(method, path, body string) testExchange {
		return r.sendRequest(method, path+"?q="+query+"&api_key="+key, body, "Cookie", "sid="+cookie, "UHP-Version", raw, "Traceparent", raw)
	}
	response := `{"id": "\u001b` + testToken + `", "object": ` + quoted + `, "status": "completed", "model": "m", "output": "` + prompt + `"}`
	failure := `{"error": {"type": ` + quoted + `, "code": ` + quoted + `, "message": "Traceback (most recent call last): ` + prompt + `"}}`

	sendRequest("POST", "/v1/responses", task).sendStreamHeader("Cache-Control", raw).
		sendBody(`data: {"sequence_number": 0, "type": ` + quoted + "}\n\n" + "data: " + prompt + "\n\n").
		sendBody(formatEvent(2, "response.output_text.delta", `"item_id": `+quoted+`, "delta": "`+prompt+`"`)).
		sendBody(formatEvent(3, "response.failed", `"response": `+response)).
		tap.OnEnd(traffic.End{At: r.now, Ending: traffic.Reset, Cause: raw})
	sendRequest("POST", "/v1/responses", task).sendHeader(http.StatusOK, "Content-Type", raw, "UHP-Version", raw).sendBody(prompt).endExchange(traffic.Complete)
	sendRequest("GET", "/"+testToken+"/v1/responses/\x1b"+testToken, "").sendHeader(http.StatusNotFound).sendBody(failure).endExchange(traffic.Complete)
	sendRequest("GET", "/v1/containers/c/files/f\x1b/content", "").sendHeader(http.StatusOK, "X-Content-Type-Options", raw).sendBody(prompt).endExchange(traffic.Complete)
	sendRequest("G\x1bT", "/share/"+key, "").endExchange(traffic.Unreachable)
	// These findings come from stored facts, when the request's credentials are no longer available for redaction.
	for _, status := range []string{"completed", "cancelled"} {
		body := strings.Replace(formatResponse(status, ""), "resp_1", "resp_"+testToken, 1)
		sendRequest("POST", "/v1/responses/resp_"+testToken+"/cancel", "").sendHeader(http.StatusOK).sendBody(body).endExchange(traffic.Complete)
	}

	if len(r.Findings) < 12 {
		t.Fatalf("expected at least 12 findings, actual %d", len(r.Findings))
	}
	outputs := formatOutputs(&r.Sink)
	if strings.ContainsFunc(outputs, func(r rune) bool { return !unicode.IsPrint(r) }) {
		t.Errorf("a control character in %q", outputs)
	}
	testenv.AssertNotContains(t, outputs+store.encoded.String(), testToken, cookie, key, query, prompt)
}

func TestRedactionLeavesNoPrefixOfTruncatedSecret(t *testing.T) {
	for padding := range 2 * sanitize.MaxValueLength {
		// A value may be truncated before the sentence that quotes it is sanitized.
		actual := sanitize.CleanText(sanitize.TruncateText(strings.Repeat("x", padding)+" "+testToken+" more", sanitize.MaxValueLength), sanitize.MaxSentenceLength, []string{testToken})
		if strings.Contains(actual, testToken[:4]) {
			t.Fatalf("a prefix of the token is in %q", actual)
		}
	}
}

// The links in the share fixtures are too short to be redacted as random tokens, so this tests the lookup of known links.
func TestRedactionRemovesShareLinks(t *testing.T) {
	placeholderCount := 0
	forEachFixture(t, func(t *testing.T, rule string, f *fixture.Fixture) {
		if !slices.Contains([]string{"share-shape", "share-public", "share-revoked", "share-leak", "transport-framing"}, rule) {
			return
		}
		store := newSerializingStore(t)
		sink, _ := playFixture(f, store)
		text := formatOutputs(sink) + store.encoded.String()
		testenv.AssertNotContains(t, text, "k7", "/m2", "48151623")
		placeholderCount += strings.Count(text, "{share-link}")
	})
	if placeholderCount == 0 {
		t.Error("no fixture requested a share link")
	}
}

func TestRedactionRemovesSecretAnswers(t *testing.T) {
	forEachFixture(t, func(t *testing.T, rule string, f *fixture.Fixture) {
		if rule != "task-secret-leak" {
			return
		}
		store := newSerializingStore(t)
		sink, _ := playFixture(f, store)
		testenv.AssertContains(t, store.encoded.String(), "inreq_1")
		// A digest of the request would allow a brute-force search for a short secret.
		testenv.AssertNotContains(t, formatOutputs(sink)+store.encoded.String(), "horse", `"Digest"`)
	})
}
