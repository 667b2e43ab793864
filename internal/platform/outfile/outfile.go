// Package outfile writes report files atomically.
package outfile

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// WriteJSON saves the output of EncodeJSON to path, replacing a regular file atomically.
func WriteJSON(path string, value any) error {
	return WriteFile(path, func(w io.Writer) error { return EncodeJSON(w, value) })
}

// WriteFile saves the output of write to path. It replaces a regular file atomically, and appends to a pipe or device.
func WriteFile(path string, write func(io.Writer) error) error {
	if err := replaceFile(path, write); err != nil {
		return fmt.Errorf("cannot write the report %s: %w", path, err)
	}
	return nil
}

func replaceFile(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err == nil && isStream(path, info) {
		stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = content.WriteTo(stream)
		return errors.Join(err, stream.Close())
	}
	if err := atomic.WriteFile(resolveSymlinks(path), &content); err != nil || info != nil {
		return err
	}
	// The temporary file had mode 0600, but CI often uploads a report as another user.
	return os.Chmod(path, 0o644)
}

// isStream reports whether path must be appended to because a rename would destroy it: a pipe, a device, or the
// file to which a descriptor of this process is redirected.
func isStream(path string, info fs.FileInfo) bool {
	return !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/")
}

// resolveSymlinks returns the target of path, so that replacing a report preserves a symbolic link to it.
func resolveSymlinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// CheckWritable returns the reason why path cannot be written, so that a command can fail at start-up instead of
// at exit.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	switch {
	case path == "-":
		return errors.New("a dash does not stand for standard output; name a file")
	case err == nil && info.IsDir():
		return errors.New("it is a directory")
	case err == nil && isStream(path, info):
		return nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return errors.Unwrap(err)
	}
	tempFile, err := os.CreateTemp(filepath.Dir(resolveSymlinks(path)), filepath.Base(path))
	if err != nil {
		return fmt.Errorf("cannot create a file in its directory: %w", errors.Unwrap(err))
	}
	return errors.Join(tempFile.Close(), os.Remove(tempFile.Name()))
}

// JSONOptions are the options of every report. They allow invalid UTF-8, so that one byte from the wire cannot
// fail the whole file.
var JSONOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// EncodeJSON writes value to w as indented JSON, with JSONOptions.
func EncodeJSON(w io.Writer, value any) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, JSONOptions, jsontext.WithIndent("  ")), value)
}
