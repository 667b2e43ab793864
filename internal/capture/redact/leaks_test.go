package redact

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

const plantedSecret = "q7zp9xw4lr8tn6"

func redactRequestBody(maskContent bool, contentType, body string, chunkSize int) string {
	b := New(maskContent).NewRequestBody(uhp.MatchRoute("POST", "/v1/responses"), http.Header{"Content-Type": {contentType}})
	var out []byte
	for chunk := range slices.Chunk([]byte(body), chunkSize) {
		if b.Add(chunk); b.IsFinal(b.Len()) {
			out = append(out, b.Consume(b.Len())...)
		}
	}
	return string(append(out, b.Consume(b.Len())...))
}

func formatPart(name, headerLines, value string) string {
	return "--b\r\nContent-Disposition: form-data; name=" + name + "\r\n" + headerLines + "\r\n" + value + "\r\n"
}

func TestBodyRemovesCredentialAndPreservesOtherValues(t *testing.T) {
	const json, multipart, typeLine = "application/json", "multipart/form-data; boundary=b", "Content-Type: text/plain\r\n"
	for _, c := range []struct{ contentType, body, preserved string }{
		{json, `{"key":"SECRET","a":{"key":"preferred_language"}}`, `"preferred_language"`},
		{json, `{"tokens":"SECRET","a":{"tokens":1234567890,"max_tokens":"4096"}}`, `1234567890,"max_tokens":"4096"`},
		{json, `{"tokens":["SECRET"," world"]}`, `" world"`},
		{json, `{"access_tokens":{"github":"SECRET","input":12}}`, `"input":12`},
		{json, `{"arguments":"{\"key\":\"AbSECRET\",\"a\":{\"key\":\"row_17\"}}"}`, "row_17"},
		{json, `{"environment":{"DB":"SECRET"},"metadata":{"environment":"env_4f9a1c7e2b8d3f60"}}`, "env_4f9a1c7e2b8d3f60"},
		{json, `{"environment":["DB=SECRET"]}`, "environment"},
		{multipart, formatPart(`"password"`, typeLine, "SECRET") + formatPart(`"purpose"`, typeLine, "user_data") + "--b--", "user_data"},
		{multipart, formatPart("key", typeLine, "theme") + formatPart("key", typeLine, "a b SECRET") + "--b--", "theme"},
		{multipart, formatPart(`"file"`, "Content-Type: text/plain; charset=utf-8; x=SECRET\r\n", "text") + "--b--", "charset=utf-8"},
		{multipart, strings.TrimSpace(formatPart(`"api_key"`, typeLine, "SECRET")), "api_key"},
	} {
		body := strings.ReplaceAll(c.body, "SECRET", plantedSecret)
		for _, maskContent := range []bool{false, true} {
			for _, chunkSize := range []int{1, 7, len(body)} {
				actual := redactRequestBody(maskContent, c.contentType, body, chunkSize)
				if len(actual) != len(body) || strings.Contains(actual, plantedSecret[:5]) || strings.Contains(actual, plantedSecret[9:]) ||
					!maskContent && !strings.Contains(actual, c.preserved) {
					t.Errorf("maskContent %v, chunkSize %d: %q became %q", maskContent, chunkSize, body, actual)
				}
			}
		}
	}
}

func TestContentTypePreservesOnlyKnownParameters(t *testing.T) {
	const prefix = "multipart/mixed; Charset=utf-8; boundary=a1b2c3d4e5"
	for _, parameter := range []string{"; token=SECRET", `;x="a;SECRET"`, "; SECRET", ";x=SECRET; charset=utf-8"} {
		value := prefix + strings.ReplaceAll(parameter, "SECRET", plantedSecret)
		actual := New(false).RedactResponseHeader(http.Header{"Content-Type": {value}})[0][1]
		testenv.AssertNotContains(t, actual, plantedSecret)
		if !strings.HasPrefix(actual, prefix) || len(actual) != len(value) {
			t.Errorf("%q became %q", value, actual)
		}
	}
}
