package har

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// loadAttachment reads c.File from files. A file that is absent or too large leaves the body missing.
func (c *content) loadAttachment(files fs.FS) error {
	if c.File == "" {
		return nil
	}
	// Opening a named pipe would block, so the type is checked first.
	info, err := fs.Stat(files, c.File)
	switch {
	case errors.Is(err, fs.ErrNotExist) && fs.ValidPath(c.File):
		return nil
	case err != nil || !info.Mode().IsRegular():
		return fmt.Errorf("_file %.100q is not a readable regular file within the directory or archive of the HAR file", c.File)
	case info.Size() > memlimit.MaxBodySize:
		return nil
	}
	file, err := files.Open(c.File)
	if err == nil {
		defer file.Close()
		c.attachment, err = io.ReadAll(io.LimitReader(file, memlimit.MaxBodySize))
	}
	if err != nil {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err // its message would repeat c.File unquoted
		}
		return fmt.Errorf("read _file %.100q: %w", c.File, err)
	}
	return nil
}
