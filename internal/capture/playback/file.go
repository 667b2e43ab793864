package playback

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
)

// A textFile is UTF-8 text with random access.
type textFile struct {
	*os.File
	isTemporary bool
}

type byteRange struct{ start, end int64 }

// openTextFile opens path. It copies a pipe, or a file with a byte order mark, to a temporary file.
func openTextFile(path string) (*textFile, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var first [1]byte
	if _, err := source.ReadAt(first[:], 0); err == nil && first[0] < 0xEF {
		return &textFile{File: source}, nil
	}
	defer source.Close()
	temporary, err := os.CreateTemp("", "uhp-probe-playback-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can be removed, the copy does not outlive a killed process.
	file := &textFile{File: temporary, isTemporary: os.Remove(temporary.Name()) != nil}
	if _, err := io.Copy(temporary, transform.NewReader(source, unicode.BOMOverride(transform.Nop))); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (f *textFile) newReader() io.Reader { return io.NewSectionReader(f, 0, math.MaxInt64) }

func (f *textFile) Close() error {
	err := f.File.Close()
	if f.isTemporary {
		err = errors.Join(err, os.Remove(f.Name()))
	}
	return err
}

// A lineSequence yields the lines of one exchange. It ends after an error.
type lineSequence = iter.Seq2[*recording.Exchange, error]

func yieldLine(line *recording.Exchange) lineSequence {
	return func(yield func(*recording.Exchange, error) bool) { yield(line, nil) }
}

// The most recently used lines are cached, because tests repeat their requests.
const (
	cachedLineCount   = 64
	maxCachedLineSize = 512 << 10
)

// readLine returns the line at position. The result must not be modified.
func (r *Recording) readLine(position byteRange) (*recording.Exchange, error) {
	if line, isCached := r.cachedLines.Get(position); isCached {
		return line, nil
	}
	text := make([]byte, position.end-position.start)
	if _, err := r.file.ReadAt(text, position.start); err != nil {
		return nil, err
	}
	line, err := recording.ParseLine(bytes.TrimSpace(text))
	if err == nil && len(text) <= maxCachedLineSize {
		r.cachedLines.Add(position, line)
	}
	return line, err
}

// readLines reads the lines of x, holding one at a time.
func (r *Recording) readLines(x *exchange) lineSequence {
	return func(yield func(*recording.Exchange, error) bool) {
		for _, position := range x.lines {
			line, err := r.readLine(position)
			if err != nil {
				yield(nil, fmt.Errorf("cannot read %s again; was the file modified? %w", r.formatPosition(x), err))
				return
			}
			if !yield(line, nil) {
				return
			}
		}
	}
}

// readRequest returns the request of x with its entire body.
func (r *Recording) readRequest(x *exchange) (request *recording.Request, err error) {
	for line, err := range r.readLines(x) {
		switch {
		case err != nil:
			return nil, err
		case request == nil:
			request = new(line.Request)
			request.Body = slices.Clip(request.Body)
		case line.Request.BodyAt > 0 || len(line.Request.Body) > 0:
			request.Body, request.Unfinished = append(request.Body, line.Request.Body...), line.Request.Unfinished
		}
		if !request.Unfinished {
			break
		}
	}
	return request, nil
}
