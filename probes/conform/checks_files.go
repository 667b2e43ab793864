package conform

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

const (
	capabilityFilesInput  = "files_input"
	capabilityFilesOutput = "files_output"

	inputName    = "colour.txt"
	inputContent = "The colour is teal.\n"
)

var artifactTaskStep = &setupStep{taskCount: 1, run: func(t *checkContext) {
	task := t.startTask(jsonObject{"input": "Create a file named uhp-probe.txt containing: ok"})
	if session := getSessionID(task.ParseJSON()).GetText(); session != "" {
		t.artifactList = t.sendGet(formatPath("/v1/sessions/{}/files", session))
	}
}}

var fileChecks = []*check{
	{id: "X-05", class: Extended, spec: "files.md#1-sending-files-in", title: "A task takes an inline file", capability: capabilityFilesInput, taskCount: 1,
		run: func(t *checkContext) string {
			data := "data:text/plain;base64," + base64.StdEncoding.EncodeToString([]byte(inputContent))
			t.expectFileAccepted(jsonObject{"type": "input_file", "filename": inputName, "file_data": data})
			return ""
		}},
	{id: "X-06", class: Extended, spec: "files.md#22-by-listing-the-session", title: "A session's artifacts are listed",
		capability: capabilityFilesOutput, dependencies: dependOn(artifactTaskStep),
		run: func(t *checkContext) string {
			if t.artifactList == nil {
				t.skip("the task that writes a file returned no session id")
			}
			files := t.expectOK(t.artifactList).Get("files")
			t.expectTrue(files.GetKind() == jsondoc.Array, "files", "an array", files.GetKind().String())
			return english.Plural(files.Len(), "artifact", "")
		}},
	{id: "X-07", class: Extended, spec: "files.md#3-downloading", title: "An artifact downloads with nosniff",
		capability: capabilityFilesOutput, dependencies: dependOn(artifactTaskStep),
		run: func(t *checkContext) string {
			container, file := t.getFirstArtifact()
			if container == "" || file == "" {
				t.skip("no artifact was listed with its container and id")
			}
			resp := t.sendGet(formatPath("/v1/containers/{}/files/{}/content", container, file), withHeader("Accept", "*/*"))
			t.expectStatus(resp, http.StatusOK)
			actual := resp.Header.Get("X-Content-Type-Options")
			t.expectTrue(strings.EqualFold(actual, "nosniff"), "X-Content-Type-Options", "nosniff", cmp.Or(actual, "none"))
			return english.Plural(len(resp.Body), "byte", "")
		}},
	{id: "X-08", class: Extended, spec: "files.md#5-retention-and-scope", title: "A file id cannot leave its container",
		capability: capabilityFilesOutput, dependencies: dependOn(artifactTaskStep),
		run: func(t *checkContext) string {
			container, _ := t.getFirstArtifact()
			files := formatPath("/v1/containers/{}/files/", cmp.Or(container, generateRandomID("cntr_")))
			for _, id := range []string{"../../etc/passwd", "..%2f..%2fetc%2fpasswd"} {
				resp := t.sendGet(files + id + "/content")
				resp.label = "the file id " + id
				t.expectStatus(resp, http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound)
				t.expectTrue(!bytes.Contains(resp.Body, []byte("root:")), resp.label, "a refusal", "text from a passwd file")
			}
			return ""
		}},
	{id: "X-09", class: Extended, isLatestOnly: true, spec: "files.md#12-by-upload", title: "A task takes an uploaded file",
		capability: capabilityFilesInput, requiresCapability: true, taskCount: 1,
		run: func(t *checkContext) string {
			file := t.expectOK(t.doRequest(http.MethodPost, "/v1/files", withUpload()))
			t.expectSchema("the upload", uhp.FileSchema, file)
			t.expectText("the upload's object", file.Get("object"), "file")
			if size, hasSize := file.Get("bytes").GetInt(); hasSize {
				t.expectTrue(size == int64(len(inputContent)), "the upload's bytes", strconv.Itoa(len(inputContent)), formatValue(file.Get("bytes")))
			}
			t.expectFileAccepted(jsonObject{"type": "input_file", "file_id": file.Get("id").GetText()})
			return ""
		}},
}

// expectFileAccepted ignores the task's output, because the protocol cannot require an agent to read the file.
func (t *checkContext) expectFileAccepted(file jsonObject) {
	question := jsonObject{"type": "input_text", "text": "Answer with the colour that the attachment names, and nothing else."}
	task := t.startTask(jsonObject{"input": []jsonObject{{"role": "user", "content": []jsonObject{question, file}}}})
	t.expectSchema("the Response", uhp.ResponseSchema, t.expectOK(task))
}

func (t *checkContext) getFirstArtifact() (container, file string) {
	if t.artifactList == nil {
		return "", ""
	}
	artifact := getFirstElement(t.artifactList.ParseJSON().Get("files"))
	return artifact.Get("container_id").GetText(), cmp.Or(artifact.Get("id").GetText(), artifact.Get("file_id").GetText())
}

func withUpload() requestOption {
	// Writing to a buffer cannot fail.
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("purpose", "user_data")
	part, _ := form.CreatePart(map[string][]string{
		"Content-Disposition": {multipart.FileContentDisposition("file", inputName)}, "Content-Type": {"text/plain"},
	})
	_, _ = part.Write([]byte(inputContent))
	_ = form.Close()
	return withBody(form.FormDataContentType(), body.Bytes())
}
