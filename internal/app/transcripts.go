package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/capture/extract"
	"github.com/uhp-probe/uhp-probe/internal/capture/recorder"
	"github.com/uhp-probe/uhp-probe/internal/core/transcript"
)

// newTranscriptReader returns admin.Options.ReadTranscript, or nil if the run neither replays nor records a file.
func (p *pipeline) newTranscriptReader() func(context.Context, string) (*transcript.Exchange, error) {
	if len(p.inputPaths) == 0 && p.config.Record == "" {
		return nil
	}
	// One search at a time limits the CPU time and memory that the web UI takes from the proxy.
	semaphore := make(chan struct{}, 1)
	return func(ctx context.Context, id string) (*transcript.Exchange, error) {
		select {
		case semaphore <- struct{}{}:
			defer func() { <-semaphore }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if len(p.inputPaths) == 0 {
			return findTranscript(ctx, recorder.ListFiles(p.config.Record), id)
		}
		paths := slices.DeleteFunc(slices.Clone(p.inputPaths), func(path string) bool {
			return !strings.HasPrefix(id, filepath.Base(path)+":") && !strings.HasPrefix(id, filepath.Base(path)+"#")
		})
		if len(paths) > 1 {
			return nil, fmt.Errorf("%d of the replayed files are named %q, so the id is ambiguous", len(paths), filepath.Base(paths[0]))
		}
		return findTranscript(ctx, paths, id)
	}
}

// findTranscript returns the exchange id from the first of paths that has it.
func findTranscript(ctx context.Context, paths []string, id string) (found *transcript.Exchange, err error) {
	for _, path := range paths {
		// Reading a pipe would block, or take data from its reader.
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}
		_, err := extract.ReadExchanges(ctx, path, extract.Options{ID: id}, func(x *transcript.Exchange) error {
			found = x
			return nil
		})
		if !errors.Is(err, transcript.ErrNotFound) {
			return found, err
		}
	}
	return nil, transcript.ErrNotFound
}
