package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/uhp-probe/uhp-probe/internal/capture/replay"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

// compareMemoryLimit bounds the timestamps retained from the smaller file, to about four million events.
const compareMemoryLimit = 64 << 20

// CompareRecordings diagnoses the path between the two points at which the files first and second were recorded. first is
// the outer point unless the timestamps contradict that.
func CompareRecordings(ctx context.Context, first, second string, progress io.Writer) (*Result, error) {
	return compareFiles(ctx, [2]string{first, second}, compareMemoryLimit, progress)
}

func compareFiles(ctx context.Context, paths [2]string, memory int, progress io.Writer) (*Result, error) {
	var files [2]os.FileInfo
	for i, path := range paths {
		var err error
		if files[i], err = os.Stat(path); err != nil {
			return nil, err
		}
	}
	if os.SameFile(files[0], files[1]) {
		return nil, errors.New("both paths refer to the same file; --compare needs recordings from two points")
	}
	smallerIndex := selectValue(files[1].Size() < files[0].Size(), 1, 0)
	r := &Result{}

	retained, skippedCount := map[string]*stream{}, 0
	retainer := streamSelector{
		selectStream: func(s *stream) bool {
			// A later stream with the same ID is a replay.
			if retained[s.responseID] != nil {
				return false
			}
			if memory <= 0 {
				skippedCount++
				return false
			}
			retained[s.responseID] = s
			return true
		},
		onEnd: func(s *stream) { memory -= s.estimateSize() },
	}
	if err := r.replayFile(ctx, paths[smallerIndex], retainer, progress); err != nil {
		return nil, err
	}
	if skippedCount > 0 {
		r.addNote("%s is too large to compare completely: its last %s were skipped. Split it to compare them.", paths[smallerIndex], formatCount(skippedCount, "stream"))
	}

	// The outer file is known only at the end, so statistics are collected for both orders.
	var statsByOuter [2]pairStats
	counterparts := map[*stream]*stream{}
	matcher := streamSelector{
		selectStream: func(s *stream) bool {
			counterpart := retained[s.responseID]
			if counterpart != nil {
				counterparts[s] = counterpart
				delete(retained, s.responseID)
			}
			return counterpart != nil
		},
		onEnd: func(s *stream) {
			var both [2]*stream
			both[smallerIndex], both[1-smallerIndex] = counterparts[s], s
			delete(counterparts, s)
			statsByOuter[0].addPair(matchStreams(both[0], both[1]))
			statsByOuter[1].addPair(matchStreams(both[1], both[0]))
		},
	}
	if err := r.replayFile(ctx, paths[1-smallerIndex], matcher, progress); err != nil {
		return nil, err
	}

	outer := 0
	if statsByOuter[1].isMorePlausibleThan(&statsByOuter[0]) {
		outer = 1
		r.addNote("%s is the outer point, since events reach it later.", paths[1])
	}
	statsByOuter[outer].writeResult(r, paths[outer], paths[1-outer])
	return r, nil
}

func (r *Result) replayFile(ctx context.Context, path string, observer streamSelector, progress io.Writer) error {
	source, err := replay.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	if source.Format == replay.HAR {
		return fmt.Errorf("%s: HAR has no chunk times; compare files from `uhp-probe run --record`", path)
	}
	result, err := source.Play(ctx, observer, replay.Options{Progress: progress})
	for _, note := range result.GetWarnings() {
		r.addNote("%s: %s.", path, note)
	}
	return err
}

// streamSelector is the traffic.Observer that selects the streams of new tasks from a recording.
type streamSelector struct {
	selectStream func(*stream) bool
	onEnd        func(*stream)
}

func (o streamSelector) Observe(r *traffic.Request) traffic.Tap {
	if r.Untimed || uhp.MatchRoute(r.Method, r.Target).Op != uhp.CreateTask || r.Header.Get("Last-Event-Id") != "" {
		return traffic.NopTap
	}
	s := &stream{variant: parseVariant(r), start: r.Start}
	tap := newStreamTap(s)
	tap.selectStream = func() bool { return o.selectStream(s) }
	tap.onEnd = func() {
		s.classifyTiming()
		o.onEnd(s)
	}
	return tap
}

// estimateSize returns the approximate memory of s in bytes.
func (s *stream) estimateSize() int {
	const fixed, perEvent, perKeepAlive, perHeader = 1024, 16, 8, 64
	size := fixed + len(s.responseID) + len(s.sessionID) + perEvent*cap(s.events) + perKeepAlive*cap(s.keepAlives)
	for name, values := range s.header {
		for _, value := range values {
			size += perHeader + len(name) + len(value)
		}
	}
	return size
}
