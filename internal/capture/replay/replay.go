// Package replay detects whether a file is a recording, a HAR file or a fixture, and replays it to an observer.
package replay

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/capture/har"
	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// Options configure Source.Play.
type Options struct {
	// Progress receives a progress bar if it is a terminal and the file is large.
	Progress io.Writer
}

// Source is an open file of a known format. It can be played once.
type Source struct {
	Format Format
	// Fixture holds the settings and the expectation of a fixture. It is nil for other formats.
	Fixture *fixture.Fixture

	path   string
	input  *input
	reader *bufio.Reader
}

// Open opens path and reads enough of it to determine its format and settings.
func Open(path string) (*Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Source{path: path, input: &input{file: file, ctx: context.Background()}}
	if err := s.readPreamble(); err != nil {
		file.Close()
		return nil, s.wrapError(err)
	}
	return s, nil
}

func (s *Source) readPreamble() error {
	s.reader = s.input.newTextReader()
	if signature, _ := s.reader.Peek(len(zipSignature)); string(signature) == zipSignature {
		var err error
		if s.input.archive, err = openArchive(s.input.file); err != nil {
			return err
		}
		if s.reader, err = s.input.rewindFile(); err != nil {
			return err
		}
	}
	prefix, err := s.reader.Peek(s.reader.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if s.Format, err = detectFormat(prefix); s.Format == Fixture {
		s.Fixture, err = fixture.Read(s.reader)
	}
	return err
}

// Close closes the file.
func (s *Source) Close() error { return s.input.file.Close() }

// Play sends the file's exchanges to observer on the calling goroutine. It ends every exchange that it starts,
// even if it returns an error.
func (s *Source) Play(ctx context.Context, observer traffic.Observer, options Options) (Result, error) {
	result := Result{Format: s.Format}
	name := filepath.Base(s.path)
	s.input.ctx = ctx
	var err error
	switch s.Format {
	case Fixture:
		result.PlaybackSummary = s.Fixture.Play(name, observer)
	case Recording:
		s.input.showProgress(options.Progress, name, 1)
		err = s.playRecording(name, observer, &result)
	case HAR:
		s.input.showProgress(options.Progress, name, 2)
		err = s.playHAR(name, observer, &result)
	}
	s.input.hideProgress()
	if err != nil {
		return result, cmp.Or(ctx.Err(), s.wrapError(err))
	}
	return result, nil
}

// batchBytes is the input size of one batch, large enough to amortize the channel send.
const batchBytes = 256 << 10

func (s *Source) playRecording(name string, observer traffic.Observer, result *Result) error {
	reader, player := recording.NewReader(s.reader), recording.NewPlayer(observer)
	// Parsing takes about half as long as evaluation, so it runs concurrently.
	type numberedExchange struct {
		*recording.Exchange
		line int
	}
	parsed := make(chan []numberedExchange, 1)
	var err error
	go func() {
		defer close(parsed)
		for err == nil {
			var batch []numberedExchange
			for start := reader.GetOffset(); reader.GetOffset()-start < batchBytes; {
				var x *recording.Exchange
				if x, err = reader.Next(); err != nil {
					break
				}
				batch = append(batch, numberedExchange{x, reader.GetLineNumber()})
			}
			parsed <- batch
		}
	}()
	for batch := range parsed {
		for _, x := range batch {
			player.Add(name+":"+strconv.Itoa(x.line), x.Exchange)
		}
	}
	result.PlaybackSummary = player.Finish()
	if !errors.Is(err, io.EOF) {
		return err
	}
	if reader.IsTruncated() {
		result.TruncatedLine = reader.GetLineNumber()
	}
	return nil
}

func (s *Source) playHAR(name string, observer traffic.Observer, result *Result) error {
	index, err := har.Scan(s.reader)
	if err != nil {
		return err
	}
	result.SkippedHosts, result.CachedCount = index.SkippedHosts, index.CachedCount
	text, err := s.input.rewindFile()
	if err != nil {
		return fmt.Errorf("a HAR file is read twice, so it cannot be a pipe: %w", err)
	}
	var files fs.FS = directoryFS(filepath.Dir(s.path))
	if s.input.archive != nil {
		files = s.input.archive.files
	}
	result.PlaybackSummary, err = index.Play(text, files, name, observer)
	result.MissingBodyCount, result.UnknownDurationCount = index.MissingBodyCount, index.UnknownDurationCount
	return err
}

// wrapError prefixes err with the file path, and with the line number if it is known.
func (s *Source) wrapError(err error) error {
	if located, ok := errors.AsType[*recording.LineError](err); ok {
		return fmt.Errorf("%s:%d: %w", s.path, located.Line, located.Err)
	}
	if located, ok := errors.AsType[*har.OffsetError](err); ok {
		if line, ok := s.input.findLineNumber(located.Offset); ok {
			return fmt.Errorf("%s:%d: %w", s.path, line, located.Err)
		}
	}
	return fmt.Errorf("%s: %w", s.path, err)
}
