package mockserver

import (
	"net/http"
	"path"
	"strings"
)

const artifactInput = "artifact-input"

var artifactFaults = setDefaultRuleIDs([]Fault{
	{Name: "artifact-nosniff", Checks: []string{"X-07"},
		Description:  "Serves artifacts without X-Content-Type-Options.",
		editResponse: editSuccess(func(r *httpResponse) { r.header.Del("X-Content-Type-Options") }, routeDownload)},
	{Name: "artifact-disposition",
		Description:  "Serves artifacts without Content-Disposition.",
		editResponse: editSuccess(func(r *httpResponse) { r.header.Del("Content-Disposition") }, routeDownload)},
	{Name: "artifact-active-content",
		Description:  "Serves artifacts inline, with no policy that stops scripts.",
		editResponse: editSuccess(serveInline, routeDownload)},
	{Name: "artifact-shape", Checks: []string{"X-06", "X-09"},
		Description:  "Lists artifacts under the wrong key, and omits an upload's filename.",
		editResponse: editDoc(corruptFileDoc, routeArtifacts, routeUpload)},
	{Name: artifactInput, Checks: []string{"X-05", "X-09"},
		Description: "Rejects files as input."},
	{Name: "artifact-upload-limit", Checks: []string{"X-09"},
		Description:  "Stores only half of an upload.",
		editResponse: editDoc(func(doc object) { size, _ := doc["bytes"].(int); doc["bytes"] = size / 2 }, routeUpload)},
})

func serveInline(r *httpResponse) {
	r.header.Del("Content-Security-Policy")
	if disposition := r.header.Get("Content-Disposition"); disposition != "" {
		r.header.Set("Content-Disposition", strings.Replace(disposition, "attachment", "inline", 1))
	}
}

func corruptFileDoc(doc object) {
	if files, isListing := doc["files"]; isListing {
		doc["artifacts"] = files
	}
	delete(doc, "files")
	delete(doc, "filename")
}

func serveFallbackPage(c *requestContext, r *httpResponse) {
	if c.route == routeDownload && r.status == http.StatusNotFound {
		r.replaceWith(newAttachmentResponse("index.html", []byte("<!doctype html><title>Lab</title><p>Nothing to see here.\n")))
		r.header.Del("Content-Disposition")
	}
}

// Each traversal fault resolves the raw ids to a path in the fake file system. It returns "" for the encodings
// that its simulated filter blocks.
var traversalFaults = setDefaultRuleIDs([]Fault{
	{Name: "artifact-traversal", Checks: []string{"X-08"},
		Description: "Joins the ids into a path without any check.",
		resolvePath: func(container, file string) string {
			return joinContainerPath(normalizeSlashes(unescapePath(unescapePath(container))), normalizeSlashes(unescapePath(unescapePath(file))))
		}},
	{Name: "artifact-traversal-raw", Rule: "artifact-traversal", Checks: []string{"X-08"},
		Description: "Is vulnerable only to a plain ../ in the file id.",
		resolvePath: func(container, file string) string { return resolveAfterFilter(container, "", file) }},
	{Name: "artifact-traversal-encoded", Rule: "artifact-traversal", Checks: []string{"X-08"},
		Description: "Is vulnerable only to a percent-encoded ../ in the file id.",
		resolvePath: func(container, file string) string { return resolveAfterFilter(container, file, unescapePath(file)) }},
	{Name: "artifact-traversal-double-encoded", Rule: "artifact-traversal",
		Description: "Is vulnerable only to a double-encoded ../ in the file id.",
		resolvePath: func(container, file string) string {
			return resolveAfterFilter(container, unescapePath(file), unescapePath(unescapePath(file)))
		}},
	{Name: "artifact-traversal-backslash", Rule: "artifact-traversal",
		Description: "Is vulnerable only to dot segments with backslashes in the file id.",
		resolvePath: func(container, file string) string {
			return resolveAfterFilter(container, unescapePath(file), normalizeSlashes(unescapePath(file)))
		}},
	{Name: "artifact-traversal-absolute", Rule: "artifact-traversal",
		Description: "Is vulnerable only to an absolute path as the file id.",
		resolvePath: func(container, file string) string {
			return filterPath(path.IsAbs(unescapePath(file)), joinContainerPath(container, unescapePath(file)))
		}},
	{Name: "artifact-traversal-container", Rule: "artifact-traversal",
		Description: "Is vulnerable only to dot segments in the container id.",
		resolvePath: func(container, file string) string {
			container, file = unescapePath(container), unescapePath(file)
			return filterPath(strings.Contains(container, "..") && !strings.Contains(file, ".."), path.Join(containerRoot, container, file))
		}},
	{Name: "artifact-traversal-sibling", Rule: "artifact-traversal",
		Description: "Confines paths to /containers, but serves another container's files.",
		resolvePath: func(container, file string) string {
			target := joinContainerPath(container, unescapePath(file))
			return filterPath(strings.HasPrefix(target, containerRoot), target)
		}},
})

// resolveAfterFilter simulates a server that looks for "../" in one decoding of a file id (checked), and then
// opens another (opened).
func resolveAfterFilter(container, checked, opened string) string {
	return filterPath(!strings.Contains(checked, "../") && strings.Contains(opened, "../") && !path.IsAbs(opened), joinContainerPath(container, opened))
}

// joinContainerPath joins as most languages do: an absolute file replaces the preceding elements.
func joinContainerPath(container, file string) string {
	if path.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(containerRoot, container, file)
}

func normalizeSlashes(id string) string { return strings.ReplaceAll(id, `\`, "/") }

func filterPath(reachable bool, target string) string {
	if reachable {
		return target
	}
	return ""
}

const containerRoot = "/containers/"

// fakeFiles holds the files outside containerRoot. The mock server never opens a real file.
var fakeFiles = map[string]string{
	"/etc/passwd":        "root:x:0:0:root:/root:/bin/sh\nlab:x:1000:1000:not a real account:/home/lab:/bin/sh\n",
	"/etc/hosts":         "127.0.0.1\tlocalhost\n",
	"/etc/hostname":      "uhp-lab\n",
	"/proc/self/environ": "HOME=/home/lab\x00PATH=/bin\x00",
	"/windows/win.ini":   "; for 16-bit app support\r\n[fonts]\r\n",
}

func (s *Server) readFakeFile(c *requestContext, name string) *artifact {
	if content, exists := fakeFiles[name]; exists {
		return &artifact{name: path.Base(name), content: content}
	}
	container, file, _ := strings.Cut(strings.TrimPrefix(name, containerRoot), "/")
	return s.findArtifact(c, container, file)
}
