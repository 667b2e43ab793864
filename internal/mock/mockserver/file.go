package mockserver

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io"
	"mime"
	"net/http"
	"path"
	"regexp"
	"slices"
	"time"
)

// An artifact is a file that a task wrote into its session's container.
type artifact struct {
	id          string
	containerID string
	taskID      string
	name        string
	content     string
	created     time.Time
}

var (
	fileNamePattern    = regexp.MustCompile(`\b\w[\w-]{0,63}\.[a-z]{2,4}\b`)
	fileContentPattern = regexp.MustCompile(`(?is)\bcontaining(?: exactly)?:? (.*)`)
)

// writeArtifact adds an artifact to the session. The prompt may specify its name and content.
func (t *task) writeArtifact() *artifact {
	sess := t.session
	resp := &artifact{
		id: newID("file_"), containerID: sess.containerID, taskID: t.id, created: time.Now(),
		name: cmp.Or(fileNamePattern.FindString(t.prompt), "result.txt"), content: "Written by the lab.\n",
	}
	if m := fileContentPattern.FindStringSubmatch(t.prompt); m != nil {
		resp.content = m[1]
	}
	sess.artifacts = append(sess.artifacts, resp)
	return resp
}

func (resp *artifact) buildCitation(basePath string) object {
	return object{
		"type": "container_file_citation", "container_id": resp.containerID, "file_id": resp.id, "filename": resp.name,
		"download_url": basePath + "/v1/containers/" + resp.containerID + "/files/" + resp.id + "/content",
		"start_index":  0, "end_index": len("Line 1"),
	}
}

func buildFileDoc(id, name string, size int, created time.Time) object {
	return object{"id": id, "object": "file", "filename": name, "bytes": size, "created_at": created.Unix()}
}

func (s *Server) listArtifacts(_ *requestContext, sess *session) *httpResponse {
	var docs []object
	for _, resp := range sess.artifacts {
		doc := buildFileDoc(resp.id, resp.name, len(resp.content), resp.created)
		doc["container_id"] = resp.containerID
		docs = append(docs, doc)
	}
	return newJSONResponse(object{"files": docs})
}

// findArtifact compares ids and never joins them into a path, so it is not vulnerable to traversal.
func (s *Server) findArtifact(c *requestContext, containerID, fileID string) *artifact {
	for _, sess := range s.sessions {
		if sess.containerID != containerID || !s.canAccess(c, sess.owner) {
			continue
		}
		if i := slices.IndexFunc(sess.artifacts, func(resp *artifact) bool { return resp.id == fileID }); i >= 0 {
			return sess.artifacts[i]
		}
	}
	return nil
}

func (s *Server) downloadArtifact(c *requestContext) *httpResponse {
	resp := s.findArtifact(c, unescapePath(c.pathParams[0]), unescapePath(c.pathParams[1]))
	for _, f := range s.faults {
		if resp == nil && f.resolvePath != nil {
			resp = s.readFakeFile(c, f.resolvePath(c.pathParams[0], c.pathParams[1]))
		}
	}
	if resp == nil {
		return newNotFoundResponse("file")
	}
	return newAttachmentResponse(resp.name, []byte(resp.content))
}

func (s *Server) previewArtifact(c *requestContext) *httpResponse {
	if s.findArtifact(c, unescapePath(c.pathParams[0]), unescapePath(c.pathParams[1])) == nil {
		return newNotFoundResponse("file")
	}
	return newErrorResponse(http.StatusNotImplemented, "preview_unavailable", "The lab renders no previews.")
}

func (s *Server) downloadArchive(_ *requestContext, sess *session) *httpResponse {
	var buf bytes.Buffer
	z := zip.NewWriter(&buf)
	// These calls cannot fail: the names are short and the archive is in memory.
	for _, resp := range sess.artifacts {
		w, _ := z.Create(resp.id + "/" + resp.name)
		_, _ = io.WriteString(w, resp.content)
	}
	_ = z.Close()
	r := newAttachmentResponse("artifacts.zip", buf.Bytes())
	r.header.Set("Content-Type", "application/zip")
	return r
}

// newAttachmentResponse returns content with headers that prevent a browser from executing it.
func newAttachmentResponse(name string, content []byte) *httpResponse {
	return &httpResponse{status: http.StatusOK, raw: content, header: http.Header{
		"Content-Type":            {cmp.Or(mime.TypeByExtension(path.Ext(name)), "text/plain; charset=utf-8")},
		"Content-Disposition":     {mime.FormatMediaType("attachment", map[string]string{"filename": name})},
		"X-Content-Type-Options":  {"nosniff"},
		"Content-Security-Policy": {"default-src 'none'; sandbox"},
		"X-Frame-Options":         {"DENY"},
	}}
}

// uploadFile counts the bytes of the file and retains only its id, because no model reads the content.
func (s *Server) uploadFile(c *requestContext) *httpResponse {
	return &httpResponse{deferred: func() *httpResponse {
		name, size, err := measureUpload(c.Request)
		if err != nil {
			return newInvalidInputResponse("The body must be a multipart form with a part named file.")
		}
		if size > maxUploadBytes {
			return newTooLargeResponse(maxUploadBytes)
		}
		return s.runLocked(func() *httpResponse {
			id := newID("file_")
			s.uploads[id] = c.principal
			s.memory.retain(recordBytes, func() { delete(s.uploads, id) })
			return newJSONResponse(buildFileDoc(id, name, int(size), time.Now()))
		})
	}}
}

func measureUpload(r *http.Request) (name string, size int64, err error) {
	form, err := r.MultipartReader()
	if err != nil {
		return "", 0, err
	}
	for {
		part, err := form.NextPart()
		if err != nil {
			return "", 0, err
		}
		if part.FormName() == "file" {
			size, err = io.Copy(io.Discard, io.LimitReader(part, maxUploadBytes+1))
			return cmp.Or(part.FileName(), "upload"), size, err
		}
	}
}
