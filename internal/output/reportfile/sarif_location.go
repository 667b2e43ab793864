package reportfile

import (
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"
)

// SARIFLocation is the first line of the file that every result points at. A finding has no source line, but code
// scanning shows only results in a file of the repository.
type SARIFLocation struct {
	// URI is relative to the root of the repository.
	URI string
	// LineLength counts UTF-16 code units.
	LineLength int
}

// FindSARIFLocation returns the location in the first of paths that is a readable, regular file in the repository. If
// there is none, it returns false and a location that has only the name of fallbackPath.
func FindSARIFLocation(paths []string, fallbackPath string) (SARIFLocation, bool) {
	root := findRepositoryRoot()
	for _, path := range paths {
		// Code scanning does not follow symbolic links.
		path, _ = filepath.Abs(path) // EvalSymlinks fails after an error
		path, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		relativePath, err := filepath.Rel(root, path)
		if err != nil || !filepath.IsLocal(relativePath) {
			continue
		}
		if line, ok := readFirstLine(path); ok {
			return SARIFLocation{formatRelativeURI(relativePath), len(utf16.Encode([]rune(line)))}, true
		}
	}
	return SARIFLocation{URI: formatRelativeURI(filepath.Base(fallbackPath))}, false
}

func formatRelativeURI(path string) string { return (&url.URL{Path: filepath.ToSlash(path)}).String() }

// findRepositoryRoot returns the Git work tree that contains the working directory, or else that directory.
func findRepositoryRoot() string {
	workingDirectory, _ := os.Getwd() // after an error, no file is in the repository
	workingDirectory, _ = filepath.EvalSymlinks(workingDirectory)
	for directory := workingDirectory; ; directory = filepath.Dir(directory) {
		if _, err := os.Stat(filepath.Join(directory, ".git")); err == nil {
			return directory
		}
		if directory == filepath.Dir(directory) {
			return workingDirectory
		}
	}
}

func readFirstLine(path string) (line string, ok bool) {
	const maxLineSize = 1024
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	prefix, err := io.ReadAll(io.LimitReader(file, maxLineSize))
	line = strings.TrimPrefix(strings.ToValidUTF8(string(prefix), ""), "\ufeff")
	if end := strings.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	return line, err == nil
}
