package recorder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// maxRotatedFiles is the number of rotated files that one run retains in addition to the current file.
const maxRotatedFiles = 4

// unfinishedMarker is the last byte of a file while it is being written. It is the first byte of the next line, so
// a killed recorder leaves a truncated line.
const unfinishedMarker = "{"

// output is the destination of encoded lines.
type output interface {
	// writeLines appends complete lines, either all or none.
	writeLines(lines []byte) error
	// hasCapacity reports whether size bytes can be written without rotation.
	hasCapacity(size int) bool
	close() error
}

func openOutput(path string, maxSize int64) (out output, movedTo string, err error) {
	if path == "-" {
		return nil, "", errors.New("standard output is reserved; specify a file or a pipe")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, "", errors.New("it is a directory")
	} else if err == nil && !info.Mode().IsRegular() {
		return &specialFile{path: path}, "", nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f := &rotatingFile{path: path, maxSize: maxSize}
	if movedTo, err = f.renameExisting(); err != nil {
		return nil, "", err
	}
	return f, movedTo, f.createFile()
}

// rotatingFile writes to path, and renames a full file to a name such as path.1.jsonl.
type rotatingFile struct {
	path    string
	maxSize int64
	file    *os.File
	// size excludes unfinishedMarker.
	size int64
	// rotatedPaths lists the files that this run rotated. No other file may be deleted.
	rotatedPaths []string
	// buffer is reused for each write.
	buffer []byte
}

func (f *rotatingFile) hasCapacity(size int) bool {
	return f.size+int64(size+len(unfinishedMarker)) <= f.maxSize
}

func (f *rotatingFile) writeLines(lines []byte) error {
	if f.file == nil || f.size > 0 && !f.hasCapacity(len(lines)) {
		if err := f.rotateFile(); err != nil {
			return err
		}
	}
	end := f.size + int64(len(lines))
	// The marker is part of the same write, so that the file never appears complete.
	f.buffer = append(append(f.buffer[:0], lines...), unfinishedMarker...)
	_, err := f.file.WriteAt(f.buffer, f.size)
	if err != nil {
		return errors.Join(err, f.file.Truncate(f.size+int64(len(unfinishedMarker))))
	}
	f.size = end
	return nil
}

func (f *rotatingFile) rotateFile() error {
	if err := f.close(); err != nil {
		return err
	}
	rotatedPath, err := f.renameExisting()
	if err != nil {
		return err
	}
	if rotatedPath != "" {
		f.rotatedPaths = append(f.rotatedPaths, rotatedPath)
	}
	if len(f.rotatedPaths) > maxRotatedFiles {
		_ = os.Remove(f.rotatedPaths[0]) // the user may have moved it
		f.rotatedPaths = f.rotatedPaths[1:]
	}
	return f.createFile()
}

func (f *rotatingFile) createFile() error {
	file, err := createExclusive(f.path)
	if err != nil {
		return err
	}
	f.file, f.size = file, 0
	_, _ = file.WriteString(unfinishedMarker) // a full disk is reported by the first writeLines that fails
	return nil
}

func createExclusive(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// renameExisting renames the file at f.path, using a number above all existing ones, and returns its new path.
func (f *rotatingFile) renameExisting() (string, error) {
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case info.Size() == 0:
		return "", os.Remove(f.path)
	}
	numbers, err := listFileNumbers(f.path)
	if err != nil {
		return "", err
	}
	// Creating newPath exclusively first ensures that the rename overwrites no existing file.
	newPath := formatNumberedPath(f.path, slices.Max(append(numbers, 0))+1)
	placeholder, err := createExclusive(newPath)
	if err != nil {
		return "", err
	}
	placeholder.Close()
	if err := os.Rename(f.path, newPath); err != nil {
		return "", errors.Join(err, os.Remove(newPath))
	}
	return newPath, nil
}

func (f *rotatingFile) close() error {
	file := f.file
	if f.file = nil; file == nil {
		return nil
	}
	return errors.Join(file.Truncate(f.size), file.Close())
}

// specialFile is a pipe or a device. The first write opens it, because opening can block.
type specialFile struct {
	path string
	file *os.File
}

func (d *specialFile) hasCapacity(int) bool { return true }

func (d *specialFile) writeLines(lines []byte) (err error) {
	if d.file == nil {
		if d.file, err = os.OpenFile(d.path, os.O_WRONLY, 0); err != nil {
			return err
		}
	}
	_, err = d.file.Write(lines)
	return err
}

func (d *specialFile) close() error {
	if d.file == nil {
		return nil
	}
	return d.file.Close()
}
