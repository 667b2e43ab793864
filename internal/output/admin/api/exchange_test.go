package api

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
)

func newTestTimeline(kind timeline.Kind, milliseconds ...int) *timeline.Timeline {
	t := new(timeline.Timeline)
	for _, ms := range milliseconds {
		t.Add(timeline.Entry{Kind: kind, Offset: time.Duration(ms) * time.Millisecond, Size: uint32(ms)})
	}
	return t
}

func TestFormatSparkline(t *testing.T) {
	full := newTestTimeline(timeline.Text, 5)
	full.CountDropped()
	for name, c := range map[string]struct {
		timeline *timeline.Timeline
		expected string
	}{
		"blocks":            {newTestTimeline(timeline.Text, 5, 5, 25, 26, 45), "| | |" + strings.Repeat(" ", 43)},
		"whole body":        {newTestTimeline(timeline.Event, 480, 480), strings.Repeat(" ", 47) + "|"},
		"bytes only":        {newTestTimeline(timeline.Chunk, 15), " ." + strings.Repeat(" ", 46)},
		"out of bounds":     {newTestTimeline(timeline.Text, -50, 900), "|" + strings.Repeat(" ", 46) + "|"},
		"cancel is ignored": {newTestTimeline(timeline.Cancel, 15), strings.Repeat(" ", 48)},
		"entries dropped":   {full, ""},
	} {
		if actual := formatSparkline(c.timeline, 480*time.Millisecond); actual != c.expected {
			t.Errorf("%s: %q, expected %q", name, actual, c.expected)
		}
	}
}

func TestNewTimelineStartsAtIndex(t *testing.T) {
	entries := newTestTimeline(timeline.Text, 1, 2, 3)
	if actual := NewTimeline(entries, 1); actual.From != 1 || !slices.Equal(actual.Offsets, []int64{2000, 3000}) || !slices.Equal(actual.Sizes, []uint32{2, 3}) {
		t.Errorf("from 1: %+v", actual)
	}
	if actual := NewTimeline(entries, 9); actual.From != 3 || len(actual.Kinds) != 0 {
		t.Errorf("from beyond the end: %+v", actual)
	}
}
