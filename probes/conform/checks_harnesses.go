package conform

import (
	"cmp"
	"encoding/json/jsontext"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

const (
	specHarnesses        = "harnesses.md#1-discovering-harnesses"
	specModels           = "harnesses.md#3-models"
	specSkills           = "harnesses.md#42-skills"
	capabilityManagement = "harness_management"
)

func getNoHarnessReason(s *serverInfo) string { return s.noHarnessReason }

var harnessChecks = []*check{
	{id: "H-01", class: Core, spec: specHarnesses, title: "The harness list is valid", serialGroup: harnessGroup,
		run: func(t *checkContext) string {
			list := t.expectOK(t.sendGet("/v1/harnesses"))
			t.expectSchema("the list", uhp.HarnessListSchema, list)
			return english.Plural(list.Get("harnesses").Len(), "harness", "")
		}},
	{id: "H-02", class: Core, spec: specHarnesses, title: "A harness reads back under its id", precondition: getNoHarnessReason,
		run: func(t *checkContext) string {
			h := t.expectOK(t.readHarness(t.harness.id))
			t.expectText("the harness's id", h.Get("id"), t.harness.id)
			t.expectSchema("the harness", uhp.HarnessSchema, h)
			return ""
		}},
	{id: "H-03", class: Core, spec: specModels, title: "The model catalogue is valid",
		run: func(t *checkContext) string {
			t.expectSchema("the catalogue", uhp.ModelCatalogSchema, t.expectOK(t.sendGet("/v1/models")))
			return ""
		}},
	{id: "H-04", class: Core, spec: specModels, title: "A harness's model list is valid", precondition: getNoHarnessReason,
		run: func(t *checkContext) string {
			t.expectSchema("the list", uhp.HarnessModelsSchema, t.expectOK(t.sendGet(formatPath("/v1/harnesses/{}/models", t.harness.id))))
			return ""
		}},
}

// selectBaseStep prefers a base that the server lists as supported, because an existing harness may have an
// obsolete base.
var selectBaseStep = &setupStep{run: func(t *checkContext) {
	if t.harnessBase = t.harness.base; t.harnessBase != "" && t.opts.HarnessID != "" {
		return
	}
	if supported := getStrings(t.createOnUnknownBase().getErrorObject().Get("detail").Get("supported")); len(supported) > 0 {
		t.harnessBase = supported[0]
	}
	if t.harnessBase == "" {
		t.skip("the server lists no supported harness base")
	}
}}

// defineManagementChecks sets the fields common to the harness management checks.
func defineManagementChecks(checks ...*check) []*check {
	for _, c := range checks {
		c.class, c.capability, c.serialGroup = Full, capabilityManagement, harnessGroup
	}
	return checks
}

var managementChecks = defineManagementChecks(
	&check{id: "F-01", spec: "harnesses.md#4-managing-harnesses", title: "A harness is created, renamed and deleted", dependencies: dependOn(selectBaseStep),
		run: func(t *checkContext) string {
			created := t.expectOK(t.createHarness(jsonObject{"base": t.harnessBase}))
			t.expectSchema("the new harness", uhp.HarnessSchema, created)
			id := t.expectNewHarnessID(created)
			renamed := t.expectOK(t.renameHarness(id, jsonObject{"base": t.harnessBase}))
			t.expectText("the base after a rename", renamed.Get("base"), t.harnessBase)
			t.expectStatus(t.deleteHarness(id), http.StatusOK, http.StatusNoContent)
			t.expectStatus(t.readHarness(id).labelAfter("the delete"), http.StatusNotFound)
			return ""
		}},
	&check{id: "F-02", spec: "harnesses.md#41-create", title: "An unknown base is refused",
		run: func(t *checkContext) string {
			t.expectStatus(t.createOnUnknownBase(), http.StatusBadRequest, http.StatusUnprocessableEntity)
			return ""
		}},
	&check{id: "F-03", spec: specSkills, title: "A skill's nested and binary files read back", dependencies: dependOn(selectBaseStep),
		run: func(t *checkContext) string {
			resp := t.readSkill(t.configureHarness(newSkillFields()))
			t.expectOK(resp)
			t.expectAllSkillFiles(resp)
			t.expectTrue(strings.Contains(string(resp.Body), skillBinary), "the binary file", "its content_b64 as sent", "other content")
			return ""
		}},
	&check{id: "F-04", spec: specSkills, title: "A skill's files survive a rename", dependencies: dependOn(selectBaseStep),
		run: func(t *checkContext) string {
			id := t.configureHarness(newSkillFields())
			// A client renames a harness by sending back the fields that it read.
			read := t.readHarness(id).ParseJSON()
			t.expectOK(t.renameHarness(id, jsonObject{
				"base": read.Get("base").GetText(), "skills": getRawArray(read.Get("skills")),
				"mcp_servers": getRawArray(read.Get("mcpServers")), "disabled_tools": getRawArray(read.Get("disabledTools")),
			}))
			t.expectAllSkillFiles(t.readSkill(id).labelAfter("a rename"))
			return ""
		}},
	&check{id: "F-05", spec: specSkills, title: "A skill without SKILL.md is refused", dependencies: dependOn(selectBaseStep),
		run: func(t *checkContext) string {
			skill := jsonObject{"name": skillName, "enabled": true, "files": []jsonObject{{"path": "readme.md", "content": "Not a manifest.\n"}}}
			resp := t.createHarness(jsonObject{"base": t.harnessBase, "skills": []jsonObject{skill}})
			t.expectStatus(resp, http.StatusBadRequest, http.StatusUnprocessableEntity)
			return ""
		}},
	&check{id: "F-06", spec: "harnesses.md#41-mcp-servers", title: "A disabled MCP server and disabled tools read back", dependencies: dependOn(selectBaseStep),
		run: func(t *checkContext) string {
			tools, mcp := []string{"WebSearch"}, t.newMCPServer()
			mcp["enabled"] = false
			read := t.readHarness(t.configureHarness(jsonObject{"mcp_servers": []jsonObject{mcp}, "disabled_tools": tools})).ParseJSON()
			entry := getFirstElement(read.Get("mcpServers"))
			t.expectTrue(entry.IsObject(), "mcpServers", "the entry that was set", "none")
			t.expectNoMismatch("the harness", uhp.HarnessMCPServersSchema.Validate(read))
			t.expectTrue(entry.Get("enabled").IsFalse(), "the entry's enabled", "false", formatValue(entry.Get("enabled")))
			actual := getStrings(read.Get("disabledTools"))
			t.expectTrue(slices.Equal(actual, tools), "disabledTools", formatList(tools), formatList(actual))
			return ""
		}},
	&check{id: "F-07", spec: "harnesses.md#53-delete", title: "Configured harnesses can be deleted",
		run: func(t *checkContext) string {
			if len(t.configuredHarnessIDs) == 0 {
				t.skip("no check before this one configured a harness")
			}
			for _, id := range t.configuredHarnessIDs {
				t.deleteHarness(id)
				t.expectStatus(t.readHarness(id).labelAfter("the delete"), http.StatusNotFound)
			}
			return english.Plural(len(t.configuredHarnessIDs), "harness", "")
		}},
)

// newMCPServer returns an MCP server entry. The server only stores or ignores it, so the default host name never
// resolves.
func (t *checkContext) newMCPServer() jsonObject {
	return jsonObject{"name": "uhp-probe-mcp", "url": cmp.Or(t.opts.MCPURL, "https://uhp-probe.invalid/mcp"), "transport": "http"}
}

func (t *checkContext) readHarness(id string) *httpResult {
	return t.sendGet(formatPath("/v1/harnesses/{}", id))
}

func (t *checkContext) deleteHarness(id string) *httpResult {
	return t.doRequest(http.MethodDelete, formatPath("/v1/harnesses/{}", id))
}

func (t *checkContext) createHarness(fields jsonObject, options ...requestOption) *httpResult {
	fields["name"] = generateRandomID("uhp-probe-")
	return t.doRequest(http.MethodPost, "/v1/harnesses", append(options, withJSON(fields))...)
}

func (t *checkContext) createOnUnknownBase() *httpResult {
	return t.createHarness(jsonObject{"base": generateRandomID("no-such-base-")}, withProbeID(probeid.UnsupportedBase))
}

func (t *checkContext) renameHarness(id string, fields jsonObject) *httpResult {
	fields["name"] = generateRandomID("uhp-probe-renamed-")
	return t.doRequest(http.MethodPut, formatPath("/v1/harnesses/{}", id), withJSON(fields))
}

// expectNewHarnessID fails if the id belongs to a pre-existing harness, so that no check modifies a harness of the
// user.
func (t *checkContext) expectNewHarnessID(created jsondoc.Value) string {
	id := created.Get("id")
	t.expectTrue(id.GetText() != "" && !t.isPreexistingHarness(id.GetText()), "the new harness's id", "a new one", formatValue(id))
	return id.GetText()
}

// createTemporaryHarness returns the id of a new harness. It skips if creation fails, which F-01 reports.
func (t *checkContext) createTemporaryHarness(fields jsonObject) string {
	resp := t.createHarness(fields)
	if resp.Status != http.StatusOK {
		t.skip("no harness could be created: %s", resp.summarize())
	}
	return t.expectNewHarnessID(resp.ParseJSON())
}

// configureHarness creates a harness with fields, and records its id for F-07 to delete.
func (t *checkContext) configureHarness(fields jsonObject) string {
	fields["base"] = t.harnessBase
	id := t.createTemporaryHarness(fields)
	t.configuredHarnessIDs = append(t.configuredHarnessIDs, id)
	return id
}

const (
	skillName = "uhp-probe-skill"
	// skillBinary is the base64 encoding of bytes that are not valid UTF-8.
	skillBinary = "AAEC8P8A"
)

// skillPaths is sorted.
var skillPaths = []string{"SKILL.md", "assets/bytes.bin", "references/notes.md"}

func newSkillFields() jsonObject {
	return jsonObject{"skills": []jsonObject{{"name": skillName, "enabled": true, "files": []jsonObject{
		{"path": skillPaths[0], "content": "---\nname: " + skillName + "\ndescription: Left by a test; safe to delete.\n---\n\nDo nothing.\n"},
		{"path": skillPaths[1], "content_b64": skillBinary},
		{"path": skillPaths[2], "content": "A file in a directory.\n"},
	}}}}
}

func (t *checkContext) readSkill(harnessID string) *httpResult {
	return t.sendGet(formatPath("/v1/harnesses/{}/skills/{}/files", harnessID, skillName))
}

func (t *checkContext) expectAllSkillFiles(resp *httpResult) {
	files := resp.ParseJSON()
	if files.IsObject() {
		files = files.Get("files")
	}
	var paths []string
	for file := range files.All() {
		paths = append(paths, file.Get("path").GetText())
	}
	slices.Sort(paths)
	t.expectTrue(slices.Equal(paths, skillPaths), resp.label, formatList(skillPaths), formatList(paths))
}

// getRawArray returns the JSON text of array, or [] if it is missing or null.
func getRawArray(array jsondoc.Value) jsontext.Value {
	if !array.IsSet() {
		return jsontext.Value("[]")
	}
	return array.GetRaw()
}
