package artifact

import (
	"bytes"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

type (
	// fileListObservation is the files that a terminal Response cited, or that a listing returned.
	fileListObservation struct {
		factstore.Metadata
		Session string      `json:"Session"`
		Files   []fileEntry `json:"Files"`
		// IsPartial is set if Files may be incomplete.
		IsPartial bool `json:"Partial,omitzero"`
	}
	// jsonDownload is a download that is either a JSON file or a JSON wrapper around a file.
	jsonDownload struct {
		factstore.Metadata
		File  factstore.Key `json:"File"`
		Bytes int64         `json:"Bytes"`
	}
	// archiveNotFound is a 404 for the archive of a session.
	archiveNotFound struct {
		factstore.Metadata
		Session string `json:"Session"`
	}
)

// fileEntry has the hashes of a file's id and name. Bytes is negative if the size is unknown.
type fileEntry struct {
	ID    factstore.Key `json:"ID"`
	Name  factstore.Key `json:"Name"`
	Bytes int64         `json:"Bytes"`
	// HasNonJSONExtension is set if the file name has the extension of a known format other than JSON.
	HasNonJSONExtension bool `json:"NotJSON,omitzero"`
}

var nonJSONExtensionPattern = regexp.MustCompile(`^\.(txt|md|csv|tsv|html?|xml|svg|pdf|png|jpe?g|gif|webp|zip|gz|docx|xlsx|pptx|py|js|ts|go|sh|css)$`)

func (f *fileListObservation) addFile(id, file jsondoc.Value) {
	const maxFiles = 100
	if len(f.Files) == maxFiles || engine.GetID(id) == "" {
		f.IsPartial = true
		return
	}
	name := path.Base(file.Get("filename").GetText())
	size, hasSize := file.Get("bytes").GetInt()
	if !hasSize {
		size = -1
	}
	f.Files = append(f.Files, fileEntry{
		ID: factstore.NewKey(id.GetText()), Name: factstore.NewKey(name), Bytes: size,
		HasNonJSONExtension: nonJSONExtensionPattern.MatchString(strings.ToLower(path.Ext(name))),
	})
}

// hasFile matches by id or by name, because a rewritten file may get a new id.
func (f *fileListObservation) hasFile(file fileEntry) bool {
	return slices.ContainsFunc(f.Files, func(entry fileEntry) bool { return entry.ID == file.ID || entry.Name == file.Name })
}

// isRelevantTo reports whether f lists files of session for the caller of later, precedes later by at most
// facts.ExpiryWindow, and the session cannot have been deleted.
func (f *fileListObservation) isRelevantTo(history factstore.History, later factstore.Fact, session string) bool {
	return f.Session == session && facts.IsSameCaller(f, later) && facts.PrecedesWithin(facts.ExpiryWindow, f, later) &&
		!facts.MayHaveChanged(history, f, later, uhp.DeleteSession) && !facts.MayBeDeleted(history, "", session)
}

// newSessionFilesMetadata returns the keys that relate a fact to the other file facts of session, and to
// deletions.
func newSessionFilesMetadata(x *engine.Exchange, session string) factstore.Metadata {
	return factstore.Metadata{
		Keys:    []factstore.Key{x.NewKey("files", session)},
		Related: []factstore.Key{facts.NewHarnessDeletionsKey(x)},
	}
}

func recordCitedFiles(_ *engine.Check, x *engine.Exchange, response jsondoc.Value) {
	if x.SessionID == "" || x.IsRetry || !uhp.GetStatus(response).IsTerminal() {
		return
	}
	var f *fileListObservation
	for item := range response.Get("output").All() {
		for part := range item.Get("content").All() {
			for annotation := range part.Get("annotations").All() {
				if !annotation.Get("type").EqualsString("container_file_citation") {
					continue
				}
				if f == nil {
					f = &fileListObservation{Metadata: newSessionFilesMetadata(x, x.SessionID), Session: x.SessionID}
				}
				f.addFile(annotation.Get("file_id"), annotation)
			}
		}
	}
	if f != nil {
		x.StoreFact(f)
	}
}

func recordListedFiles(_ *engine.Check, x *engine.Exchange, listing jsondoc.Value) {
	files := listing.Get("files")
	if files.GetKind() != jsondoc.Array || x.GetPathID() == "" {
		return
	}
	f := &fileListObservation{Metadata: newSessionFilesMetadata(x, x.GetPathID()), Session: x.GetPathID()}
	f.DedupKey = factstore.NewKey(x.Source.Route, f.Session)
	f.IsPartial = strings.Contains(x.Request.Target, "?") || listing.Get("has_more").IsTrue() || len(listing.Get("next_cursor").Bytes()) > 0
	for file := range files.All() {
		f.addFile(file.Get("id"), file)
		if container := engine.GetID(file.Get("container_id")); container != "" && len(f.Keys) == 1 {
			f.Keys = append(f.Keys, x.NewKey("container", container))
		}
	}
	x.StoreFact(f)
}

// contentFieldPattern matches the fields in which a JSON wrapper typically has the file content.
var contentFieldPattern = regexp.MustCompile(`"(contents?|content_b64|content_base64|data|file_data|base64|b64|body|text)"\s*:\s*"`)

func mayBeJSONWrapper(x *engine.Exchange) bool {
	prefix := bytes.TrimSpace(x.ResponseBody.Bytes())
	return engine.IsJSONMediaType(x.MediaType) && bytes.HasPrefix(prefix, []byte("{")) && contentFieldPattern.Match(prefix)
}

func recordJSONDownload(_ *engine.Check, x *engine.Exchange) {
	if x.GetStatus() == http.StatusOK && !x.IsPathTraversal() && mayBeJSONWrapper(x) {
		f := &jsonDownload{File: factstore.NewKey(uhp.UnescapeID(x.Route.SubID)), Bytes: x.ResponseBody.Size}
		f.Keys, f.DedupKey = []factstore.Key{x.NewKey("container", x.GetPathID())}, factstore.NewKey(x.Source.Route)
		x.StoreFact(f)
	}
}

func recordArchiveNotFound(_ *engine.Check, x *engine.Exchange) {
	if x.GetStatus() == http.StatusNotFound {
		f := &archiveNotFound{Metadata: newSessionFilesMetadata(x, x.GetPathID()), Session: x.GetPathID()}
		f.DedupKey = factstore.NewKey(x.Source.Route)
		x.StoreFact(f)
	}
}
