package replay

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
)

const (
	zipSignature = "PK\x03\x04"
	// The HAR file in an archive may expand to minExpansionLimit or by maxExpansionRatio, whichever is larger.
	minExpansionLimit = 64 << 20
	maxExpansionRatio = 100
)

// archive is a zip file with one HAR file and its bodies, as Playwright writes it. Nothing is extracted.
type archive struct {
	har *zip.File
	// files is the directory of har.
	files fs.FS
	text  io.Reader
}

func openArchive(file *os.File) (*archive, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	r, err := zip.NewReader(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("the archive is truncated, corrupt or a pipe: %w", err)
	}
	hars := slices.DeleteFunc(slices.Clone(r.File), func(f *zip.File) bool {
		return path.Ext(f.Name) != ".har" || path.Base(f.Name)[0] == '.' // macOS adds metadata files named ._*
	})
	if len(hars) != 1 {
		return nil, fmt.Errorf("the archive has %d .har files, expected 1", len(hars))
	}
	if hars[0].UncompressedSize64 > uint64(max(minExpansionLimit, maxExpansionRatio*info.Size())) {
		return nil, fmt.Errorf("the HAR file expands to over %d times the size of the archive; extract it first", maxExpansionRatio)
	}
	files, err := fs.Sub(r, path.Dir(hars[0].Name))
	if err != nil {
		return nil, errors.New("the path of the HAR file leads out of the archive")
	}
	return &archive{har: hars[0], files: files}, nil
}

// directoryFS is a directory that neither a path nor a symbolic link can leave. It is opened only on use, because a HAR
// file without attachments needs no permission to read its directory.
type directoryFS string

func (d directoryFS) Open(name string) (fs.File, error) { return os.OpenInRoot(string(d), name) }

func (d directoryFS) Stat(name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(name)
}
