package recorder

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// ListFiles returns the paths of the files that a run with the recording at path can have written, newest first.
func ListFiles(path string) []string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	paths := []string{path}
	numbers, _ := listFileNumbers(path) // path may be readable even if its directory is not
	for _, number := range slices.Backward(numbers[max(0, len(numbers)-maxRotatedFiles):]) {
		paths = append(paths, formatNumberedPath(path, number))
	}
	return paths
}

// listFileNumbers returns the sorted numbers of the renamed files of path.
func listFileNumbers(path string) (numbers []int, err error) {
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(filepath.Base(path), extension) + "."
	entries, err := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), stem); ok {
			if number, err := strconv.Atoi(strings.TrimSuffix(rest, extension)); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// formatNumberedPath returns a path such as incident.1.jsonl.
func formatNumberedPath(path string, number int) string {
	extension := filepath.Ext(path)
	return filepath.Clean(strings.TrimSuffix(path, extension) + "." + strconv.Itoa(number) + extension)
}
