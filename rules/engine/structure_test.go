package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

func formatTextStructure(t *testing.T, text, path string) string {
	doc := jsondoc.AcquireDoc(nil)
	defer doc.Release()
	root, err := doc.Parse([]byte(text))
	testenv.RequireNoError(t, err)
	return formatStructure(root, path, []string{"opensesame"})
}

func TestStructureHasNamesAndTypesOnly(t *testing.T) {
	for _, test := range []struct{ text, path, expected string }{
		{`{"detail":"Not Found"}`, "$.error", `{"detail": string}`},
		{`"text"`, "", `string`},
		{`{"a":1,"b":true,"c":null,"d":[],"e":{}}`, "Content-Type", `{"a": number, "b": boolean, "c": null, "d": [], "e": {}}`},
		{`[{"a":1},{"b":2}]`, "", `[{"a": number}, …]`},
		{`[{"a":1},{"b":2}]`, "$[1].b", `[{"b": number}, …]`},
		{`[{"a":1}]`, "$[0].a", `[{"a": number}]`},
		{`{"a":{"b":{"c":{"d":{"e":1}}}}}`, "", `{"a": {"b": {"c": {…}}}}`},
		{`{"a":{"b":{"c":{"d":{"e":1}}}}}`, "$.a.b.c.d.missing", `{"a": {"b": {"c": {"d": {"e": number}}}}}`},
		{`{"response":{"output":[1,{"id":2}]}}`, "$.output[1].id", `{"response": {"output": [{"id": number}, …]}}`},
		{`{"env":{"NAME":"x"}}`, "$.env.NAME", `{"env": {…}}`},
		{`{"opensesame":1,"a whole prompt":1,"k3f7qa9x81mz04hv":1}`, "", `{"` + sanitize.Redacted + `": number, …: number, …: number}`},
	} {
		testenv.AssertEqual(t, test.expected, formatTextStructure(t, test.text, test.path))
	}
	testenv.AssertNotContains(t, formatTextStructure(t, `{"\u001b[2J\u202e":1}`, ""), "\x1b", "\u202e")
}

func TestLargeStructureIsBoundedAndIncludesThePath(t *testing.T) {
	var members []string
	for i := range 500 {
		members = append(members, fmt.Sprintf(`"member%d":{"first":1,"second":[2]}`, i))
	}
	actual := formatTextStructure(t, "{"+strings.Join(members, ",")+"}", "$.member499.second")
	testenv.AssertContains(t, actual, `"member499": {"first": number, "second": [number]}, …}`)
	deep := formatTextStructure(t, strings.Repeat(`{"a":`, 200)+"1"+strings.Repeat("}", 200), "$"+strings.Repeat(".a", 200))
	if len(actual) > maxStructureLength || strings.Count(deep, "{") > maxPathDepth+1 {
		t.Errorf("a structure exceeds its limits:\n%s\n%s", actual, deep)
	}
}
