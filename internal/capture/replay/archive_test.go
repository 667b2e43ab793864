package replay

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
)

func newAttachModeFiles(attachmentPath string) fstest.MapFS {
	har := strings.Replace(samples[HAR], `"text": "a\nb\n"`, fmt.Sprintf(`"_file": %q`, attachmentPath), 1)
	return fstest.MapFS{"export/a.har": {Data: []byte(har)}, "export/body": {Data: []byte("body")}, "outside": {Data: []byte("outside")}}
}

func writeZip(t *testing.T, files fs.FS) string {
	t.Helper()
	var text strings.Builder
	w := zip.NewWriter(&text)
	testenv.RequireNoError(t, errors.Join(w.AddFS(files), w.Close()))
	return writeTempFile(t, text.String())
}

func TestPlayConfinesAttachmentsToDirectoryOrArchive(t *testing.T) {
	for _, name := range []string{"body", "../outside", "link", "absolute", "."} {
		directory, attachmentPath := t.TempDir(), name
		if name == "absolute" {
			attachmentPath = filepath.Join(directory, "outside")
		}
		files := newAttachModeFiles(attachmentPath)
		testenv.RequireNoError(t, os.CopyFS(directory, files))
		paths := []string{filepath.Join(directory, "export", "a.har")}
		if name != "link" {
			paths = append(paths, writeZip(t, files))
		} else if os.Symlink("../outside", filepath.Join(directory, "export", "link")) != nil {
			continue // Windows requires a privilege
		}
		for _, path := range paths {
			var transcript traffictest.Transcript
			_, err := playFile(t.Context(), path, &transcript)
			if name == "body" {
				testenv.RequireNoError(t, err)
				testenv.AssertEqual(t, "body", string(transcript.Exchanges[0].GetResponseBody()))
			} else if err == nil || !strings.Contains(err.Error(), "within the directory or archive") {
				t.Errorf("_file %q in %s: error = %v", attachmentPath, path, err)
			}
		}
	}
}

func TestOpenRejectsUnusableArchive(t *testing.T) {
	for expected, path := range map[string]string{
		"0 .har files": writeZip(t, fstest.MapFS{"a.txt": {}}),
		"2 .har files": writeZip(t, fstest.MapFS{"a.har": {}, "b.har": {}}),
		"truncated":    writeTempFile(t, zipSignature),
		"expands":      writeZip(t, fstest.MapFS{"a.har": {Data: make([]byte, minExpansionLimit+1)}}),
	} {
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %v, expected %q", err, expected)
		}
	}
}
