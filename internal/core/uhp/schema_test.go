package uhp_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

func validateJSON(t *testing.T, schema *uhp.Schema, text string) []uhp.Mismatch {
	t.Helper()
	doc := jsondoc.AcquireDoc(nil)
	defer doc.Release()
	value, err := doc.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return schema.Validate(value)
}

func formatResponse(members string) string {
	return `{"id":"resp_1","object":"response","created_at":1,"status":"completed","model":"m",` + members + `}`
}

func TestValidateReturnsPathExpectedAndActual(t *testing.T) {
	for _, c := range []struct {
		name     string
		schema   *uhp.Schema
		text     string
		expected [][4]string
	}{
		{"not an object", uhp.FileSchema, `[]`, [][4]string{{"wrong-type", "$", "an object", "an array"}}},
		{"missing in a list", uhp.FileListSchema, `{"files":[{"id":"a","filename":"a"},{"id":"b"}]}`,
			[][4]string{{"missing-field", "$.files[1].filename", "a string", "nothing"}}},
		{"free text is not quoted", uhp.SessionSchema, `{"id":"s","created_at":"private"}`,
			[][4]string{{"wrong-type", "$.created_at", "an integer", "a string"}}},
		{"fraction", uhp.SessionSchema, `{"id":"s","created_at":1.5}`, [][4]string{{"wrong-type", "$.created_at", "an integer", "1.5"}}},
		{"negative count", uhp.FileSchema, `{"id":"a","filename":"a","bytes":-1}`, [][4]string{{"wrong-value", "$.bytes", "an integer from 0", "-1"}}},
		{"prefix", uhp.HarnessSchema, `{"id":"h","name":"n","base":"b"}`,
			[][4]string{{"wrong-value", "$.id", `a string that starts with "chrn_"`, `"h"`}}},
		{"nullable", uhp.SessionListSchema, `{"sessions":[],"next_cursor":false}`,
			[][4]string{{"wrong-type", "$.next_cursor", "a string or null", "a boolean"}}},
		{"member of a map", uhp.ModelCatalogSchema, `{"backends":{"pi":{"models":[]}}}`,
			[][4]string{{"missing-field", "$.backends.pi.default", "a string", "nothing"}}},
		{"empty word", uhp.ErrorSchema, `{"type":"server_error","code":"","message":"m"}`,
			[][4]string{{"wrong-value", "$.code", "a string that is not empty", `""`}}},
		{"first of each problem", uhp.TurnListSchema, `{"turns":[{"id":true},{"id":false}]}`, [][4]string{
			{"wrong-type", "$.turns[0].id", "a string", "a boolean"}, {"missing-field", "$.turns[0].status", "a string", "nothing"},
		}},
		{"unknown annotation", uhp.ResponseSchema,
			formatResponse(`"output":[{"type":"message","content":[{"type":"output_text","annotations":[{"type":"link","filename":1}]}]}]`),
			[][4]string{{"unknown-type", "$.output[0].content[0].annotations[0].type", `"container_file_citation"`, `"link"`}}},
	} {
		var actual [][4]string
		for _, m := range validateJSON(t, c.schema, c.text) {
			actual = append(actual, [4]string{string(m.Problem), m.Path, m.Expected, m.Actual})
		}
		if diff := cmp.Diff(c.expected, actual); diff != "" {
			t.Errorf("%s:\n%s", c.name, diff)
		}
	}
}

func TestValidateAcceptsEquivalentJSONAndLaterVersions(t *testing.T) {
	for _, c := range []struct {
		schema *uhp.Schema
		text   string
	}{
		{uhp.FileSchema, `{"\u0069d":"a","filename":"","object":"\u0066ile","bytes":1e3,"created_at":2.0,"more":null}`},
		{uhp.ResponseSchema, formatResponse(`"output":[{"type":"acme_image","content":"x","output":{}}]`)},
		{uhp.ResponseSchema, formatResponse(`"output":[{"type":"input_request","id":"inreq_1","kind":"choice","options":[{"id":"a"}]}],
			"metadata":{"ignored_fields":["tools"],"environment":"henv_1","branched_from":{"turn":2},"voided_input_requests":[]}`)},
		{uhp.TaskRequestSchema, `{"input":[{"type":"resume"}],"branch":null,"metadata":{"environment":"henv_1","memory":{}}}`},
		{uhp.HarnessSchema, `{"id":"chrn_1","name":"n","base":"b","environment":"","plugins":[{"name":"p","mcpServers":[{"name":"s","transport":"stdio"}]}]}`},
		{uhp.DeletionSchema, `{"id":"chrn_1","deleted":true,"sessions":"retired","restorableUntil":1799000000}`},
		{uhp.TurnListSchema, `{"turns":[{"id":"resp_1","status":"done","imported":true,"created_at":1,"completed_at":null}]}`},
		{uhp.HarnessModelsSchema, `{"models":[]}`},
	} {
		if actual := validateJSON(t, c.schema, c.text); actual != nil {
			t.Errorf("%s: %+v", c.text, actual)
		}
	}
}
