package reportfile

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/joshdk/go-junit"
	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
)

const markupText = "<script>]]> | `x` \n```\n[a](http://evil.test) ![b](c) \x00\xff"

func newSampleReport() *report.Report {
	const route = "GET /v1/responses/{id}"
	var c report.Collector
	for i, f := range []finding.Finding{
		{Rule: "a-bad", Severity: finding.Violation, Route: "GET /" + markupText, Summary: markupText, Evidence: finding.Evidence{Actual: markupText}},
		{Rule: "a-bad", Severity: finding.Violation, Route: "GET /" + markupText, Summary: markupText},
		{Rule: "a-known", Severity: finding.Violation, Route: route, Summary: "a violation", SuppressionReason: "until March"},
		{Rule: "a-minor", Severity: finding.Warning, Route: route, Summary: "a warning"},
	} {
		f.Blame, f.Evidence.At = finding.Server, time.Date(2027, 1, 2, 15, 4, i, 0, time.UTC)
		c.OnFinding(&f)
	}
	var catalog finding.Catalog
	for id := range strings.FieldsSeq("a-bad a-known a-minor b-good b-idle b-crash b-unsure") {
		catalog = append(catalog, &finding.RuleInfo{ID: id, Title: "The title of " + id})
	}
	return c.BuildReport(report.RunInfo{
		Version: "1.2.3", Target: markupText, FailOn: report.OnViolation,
		Rules:      catalog,
		RuleCounts: []finding.RuleCounts{{Rule: "b-good", Passed: 4}, {Rule: "b-crash", Errors: 1}, {Rule: "b-unsure", Unverified: 1, Reason: markupText}},
		Policy: policy.Status{
			Suppressions: []policy.SuppressionUsage{{Rule: "b-good", Reason: markupText, State: policy.Unused}},
			Unsupported:  []policy.UnsupportedCapability{{Capability: "resume", Discovery: policy.Contradicted}},
		},
		Losses: map[string]int64{"log-exchange-dropped": 7},
	})
}

func writeAndRead(t *testing.T, r *report.Report, name string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testenv.RequireNoError(t, writeReport(path, r))
	content, err := os.ReadFile(path)
	testenv.RequireNoError(t, err)
	return content
}

func TestJSONHasRequiredFieldsAndNoNull(t *testing.T) {
	var actual struct {
		Format   int              `json:"format"`
		Findings []map[string]any `json:"findings"`
	}
	if err := json.Unmarshal(writeAndRead(t, newSampleReport(), "no-extension"), &actual); err != nil || actual.Format != 1 {
		t.Fatalf("format %d: %v", actual.Format, err)
	}
	for key := range strings.FieldsSeq("rule severity blame cause count route summary fix spec first_seen last_seen evidence") {
		if actual.Findings[0][key] == nil {
			t.Errorf("a finding lacks %s", key)
		}
	}
	empty := string(writeAndRead(t, new(report.Collector).BuildReport(report.RunInfo{}), "r.json"))
	if strings.Contains(empty, "null") || !strings.Contains(empty, `"skipped_not_verified": []`) {
		t.Error(empty)
	}
}

func TestJSONIsReadableAsBaseline(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.json")
	testenv.RequireNoError(t, writeReport(path, newSampleReport()))
	baseline, err := policy.ReadBaseline(path)
	if err != nil || baseline[finding.Key{Rule: "a-minor", Route: "GET /v1/responses/{id}"}] != finding.Warning {
		t.Errorf("baseline = %v, %v", baseline, err)
	}
}

func TestJUnitIsReadableByGoJUnit(t *testing.T) {
	suites, err := junit.Ingest(writeAndRead(t, newSampleReport(), "r.XML"))
	testenv.RequireNoError(t, err)
	actual := map[string]junit.Status{}
	for _, test := range suites[0].Tests {
		actual[test.Name] = test.Status
	}
	expected := map[string]junit.Status{
		"a-bad": junit.StatusFailed, "a-known": junit.StatusSkipped, "a-minor": junit.StatusSkipped, "b-good": junit.StatusPassed,
		"b-idle": junit.StatusSkipped, "b-unsure": junit.StatusSkipped, "b-crash": junit.StatusError, "resume": junit.StatusFailed,
	}
	testenv.AssertEqual(t, expected, actual)
	if message := suites[0].Tests[0].Message; !strings.HasPrefix(message, "<script>]]>") {
		t.Errorf("message = %q", message)
	}
}

// loadSARIFSchema extracts the OASIS schema from the source of go-sarif. That library's Validate checks its own
// re-encoding of a file, not the file itself.
func loadSARIFSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	directory, err := exec.Command(testenv.FindProgram(t, "go"), "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	testenv.RequireNoError(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(directory)), "schema.go"))
	testenv.RequireNoError(t, err)
	compiler := jsonschema.NewCompiler()
	testenv.RequireNoError(t, compiler.AddResource("sarif.json", decodeJSON(t, bytes.Split(source, []byte("`"))[1])))
	return compiler.MustCompile("sarif.json")
}

func decodeJSON(t *testing.T, content []byte) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(content))
	testenv.RequireNoError(t, err)
	return value
}

func encodeSARIF(t *testing.T, r *report.Report) []byte {
	t.Helper()
	rule := &finding.RuleInfo{ID: "a-bad", Title: "A title", Explanation: strings.Repeat("é", 2000), Fix: "Set `x`.", Causes: map[string]string{"late": "It is late."}}
	var content bytes.Buffer
	testenv.RequireNoError(t, SARIF{finding.Catalog{rule}, SARIFLocation{"deploy/uhp.yaml", 9}}.WriteReport(&content, r))
	return content.Bytes()
}

func TestSARIFMatchesSchema(t *testing.T) {
	schema, content := loadSARIFSchema(t), encodeSARIF(t, newSampleReport())
	for _, file := range [][]byte{content, encodeSARIF(t, new(report.Collector).BuildReport(report.RunInfo{}))} {
		if err := schema.Validate(decodeJSON(t, file)); err != nil {
			t.Error(err)
		}
	}
	if schema.Validate(decodeJSON(t, bytes.ReplaceAll(content, []byte(`"level"`), []byte(`"lvl"`)))) == nil {
		t.Error("the schema accepts an invalid file")
	}
}

func TestSARIFMeetsRequirementsOfCodeScanning(t *testing.T) {
	r := newSampleReport()
	r.Findings = append(r.Findings, r.Findings[1], r.Findings[1])
	r.Findings[3].Path, r.Findings[4].IsInBaseline = "$.object", true
	log, err := sarif.FromBytes(encodeSARIF(t, r))
	testenv.RequireNoError(t, err)
	var levels []string
	fingerprints := map[string]bool{}
	for _, result := range log.Runs[0].Results {
		levels, fingerprints[result.PartialFingerprints["primaryLocationLineHash"]] = append(levels, result.Level), true
		location := result.Locations[0].PhysicalLocation
		testenv.AssertEqual(t, "deploy/uhp.yaml", *location.ArtifactLocation.URI)
		testenv.AssertEqual(t, []int{1, 1, 1, 10}, []int{*location.Region.StartLine, *location.Region.StartColumn, *location.Region.EndLine, *location.Region.EndColumn})
	}
	testenv.AssertEqual(t, []string{"error", "warning", "warning"}, levels)
	testenv.AssertEqual(t, 3, len(fingerprints))
	testenv.AssertContains(t, *log.Runs[0].Results[0].Message.Text, `\[a\](`)
	rule := log.Runs[0].Tool.Driver.Rules[0]
	testenv.AssertEqual(t, 1024, len([]rune(*rule.FullDescription.Text)))
	testenv.AssertContains(t, *rule.Help.Markdown, "Set `x`.", "- `late`: It is late.")
}

func TestFindSARIFLocationResolvesFileInRepository(t *testing.T) {
	root, outsidePath := t.TempDir(), filepath.Join(t.TempDir(), "outside.yaml")
	for _, directory := range []string{".git", "my app"} {
		testenv.RequireNoError(t, os.Mkdir(filepath.Join(root, directory), 0o700))
	}
	t.Chdir(filepath.Join(root, "my app"))
	for _, path := range []string{"real.yaml", outsidePath} {
		testenv.RequireNoError(t, os.WriteFile(path, []byte("\ufeff# 😀\r\nquiet: true\r\n"), 0o600))
	}
	testenv.RequireNoError(t, os.Symlink("real.yaml", "link.yaml"))
	unusablePaths := []string{"", "absent.yaml", ".", outsidePath}
	if location, isFound := FindSARIFLocation(unusablePaths, "out/r.sarif"); isFound || location.URI != "r.sarif" {
		t.Errorf("location = %+v, isFound = %v", location, isFound)
	}
	location, _ := FindSARIFLocation(append(unusablePaths, "link.yaml"), "r.sarif")
	testenv.AssertEqual(t, SARIFLocation{"my%20app/real.yaml", 4}, location)
}

func TestEveryFormatNamesIncompleteCause(t *testing.T) {
	var c report.Collector
	c.OnExchangeEnd(&finding.Exchange{IsUHP: true, Status: 401})
	r := c.BuildReport(report.RunInfo{FailOn: report.OnViolation})
	const cause = "no UHP request succeeded: 1 got status 401"
	testenv.AssertContains(t, string(writeAndRead(t, r, "r.json")), `"verdict": "incomplete"`, cause)
	testenv.AssertContains(t, string(writeAndRead(t, r, "r.md")), "uhp-probe: Incomplete", cause)
	testenv.AssertContains(t, string(writeAndRead(t, r, "r.xml")), `errors="1"`, `<error message="incomplete: `+cause)
	testenv.AssertContains(t, string(encodeSARIF(t, r)), `"executionSuccessful": false`, cause)
	r.AllowIncomplete = true
	testenv.AssertContains(t, string(writeAndRead(t, r, "r.xml")), `errors="0"`, `<skipped message="incomplete: `+cause)
}

func TestMarkdownRendersWireTextAsText(t *testing.T) {
	var rendered bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	testenv.RequireNoError(t, renderer.Convert(writeAndRead(t, newSampleReport(), "r.md"), &rendered))
	for text, expected := range map[string]int{
		"<script": 0, "<a ": 0, "<img": 0, "<table>": 2, "<h2>uhp-probe: Failed</h2>": 1, `right">2</td>`: 1,
		"suppressed: until March": 1, "unused suppression": 1, "log-exchange-dropped": 1, "b-idle": 1,
	} {
		if actual := strings.Count(rendered.String(), text); actual != expected {
			t.Errorf("%s occurs %d times, expected %d in\n%s", text, actual, expected, &rendered)
		}
	}
}

func TestWriteAppendsToRedirectedDescriptor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no /dev/fd")
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "job.log"))
	testenv.RequireNoError(t, err)
	defer log.Close()
	fmt.Fprintln(log, "earlier")
	testenv.RequireNoError(t, writeReport(fmt.Sprint("/dev/fd/", log.Fd()), newSampleReport()))
	if content, _ := os.ReadFile(log.Name()); !bytes.HasPrefix(content, []byte("earlier\n{")) {
		t.Errorf("the log begins %.20q", content)
	}
}

func TestWritePreservesSymlinkAndReportsFailure(t *testing.T) {
	t.Chdir(t.TempDir())
	testenv.RequireNoError(t, os.WriteFile("real.json", []byte("old"), 0o600))
	testenv.RequireNoError(t, os.Symlink("real.json", "link.json"))
	if err := outfile.CheckWritable("link.json"); err != nil {
		t.Error(err)
	}
	if err := writeReport("absent/r.json", newSampleReport()); err == nil || !strings.Contains(err.Error(), "absent/r.json") {
		t.Errorf("error = %v", err)
	}
	if err := writeReport("link.json", newSampleReport()); err != nil {
		t.Error(err)
	}
	content, _ := os.ReadFile("real.json")
	if entries, _ := os.ReadDir("."); !bytes.HasPrefix(content, []byte("{")) || len(entries) != 2 {
		t.Errorf("the directory has %v, and the target begins %.10q", entries, content)
	}
}

func writeReport(path string, r *report.Report) error { return WriteAs(path, r, GetFormat(path)) }
