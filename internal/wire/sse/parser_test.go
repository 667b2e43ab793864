package sse

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	oracle "github.com/tmaxmax/go-sse"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

type recordingHandler struct {
	events       []string
	commentCount int
}

func (c *recordingHandler) OnEvent(data []byte) { c.events = append(c.events, string(data)) }

func (c *recordingHandler) OnComment() { c.commentCount++ }

func parseInChunks(t *testing.T, stream string, size int) (*recordingHandler, *Parser) {
	t.Helper()
	actual := new(recordingHandler)
	p := NewParser(actual, 1<<20, nil)
	for chunk := range slices.Chunk([]byte(stream), size) {
		if err := p.Push(chunk); err != nil {
			t.Fatal(err)
		}
		clear(chunk) // the caller reuses its buffer
	}
	return actual, p
}

var framings = []struct {
	name, stream string
	expected     []string
	commentCount int
}{
	{"LF", "data: a\n\ndata: b\n\n", []string{"a", "b"}, 0},
	{"CRLF", "data: a\r\n\r\ndata: b\r\n\r\n", []string{"a", "b"}, 0},
	{"CR", "data: a\r\rdata: b\r\r", []string{"a", "b"}, 0},
	{"mixed line ends", "data: a\n\rdata: b\r\n\rdata: c\r\n\n", []string{"a", "b", "c"}, 0},
	{"BOM", "\ufeffdata: a\n\n", []string{"a"}, 0},
	{"several lines", "data: a\ndata\ndata:  b\n\n", []string{"a\n\n b"}, 0},
	{"no space", "data:a\n\n", []string{"a"}, 0},
	{"empty data", "data:\n\n", []string{""}, 0},
	{"other fields", "event: x\nid: 1\nretry: 5\ndatum: y\ndata2: z\ndata: a\n\n", []string{"a"}, 0},
	{"no data", "event: x\n\nid: 2\n\n", nil, 0},
	{"comments", ": hi\n\ndata: a\n:\ndata: b\n\n", []string{"a\nb"}, 2},
	{"truncated", "data: a\n\ndata: b\n", []string{"a"}, 0},
}

func TestParserHandlesEachFramingAtEachChunkSize(t *testing.T) {
	for _, c := range framings {
		for size := 1; size <= len(c.stream); size++ {
			actual, _ := parseInChunks(t, c.stream, size)
			if !slices.Equal(actual.events, c.expected) || actual.commentCount != c.commentCount {
				t.Fatalf("%s in reads of %d: %q and %d comments", c.name, size, actual.events, actual.commentCount)
			}
		}
	}
}

func TestGetPendingSizeCountsOnlyUnfinishedEvent(t *testing.T) {
	for stream, expected := range map[string]int{
		"data: a\n\n": 0, "data: a\r\n\r": 0, ": ping\n": 0, "data: a\n\ndata": 4, "data: a\n": 8,
	} {
		if _, p := parseInChunks(t, stream, 3); p.GetPendingSize() != expected {
			t.Errorf("GetPendingSize after %q = %d, expected %d", stream, p.GetPendingSize(), expected)
		}
	}
}

func TestParserRejectsOversizeEventAndReleasesMemory(t *testing.T) {
	for _, stream := range []string{"data: " + strings.Repeat("x", 200), strings.Repeat("data: xxxx\n", 40)} {
		for _, size := range []int{7, 1000} {
			memory := memlimit.NewLimiter(1000)
			p := NewParser(new(recordingHandler), 100, memory)
			var err error
			for chunk := range slices.Chunk([]byte(stream+"\n\n"), size) {
				if err = p.Push(chunk); err != nil {
					break
				}
			}
			p.Close()
			if !errors.Is(err, memlimit.ErrTooLarge) || !memory.Reserve(1000) {
				t.Errorf("reads of %d: error %v, or memory was not released", size, err)
			}
		}
	}
}

func FuzzParserMatchesOracle(f *testing.F) {
	for _, c := range framings {
		f.Add(c.stream, uint8(2))
	}
	f.Fuzz(func(t *testing.T, stream string, size uint8) {
		// The oracle also drops a BOM that follows leading blank lines, which the standard does not.
		if len(stream) > 32<<10 || strings.LastIndex(stream, "\ufeff") > 0 {
			return
		}
		stream += "\n\n"
		var expected []string
		for event, err := range oracle.Read(strings.NewReader(stream), nil) {
			if err != nil {
				t.Fatal(err)
			}
			expected = append(expected, event.Data)
		}
		actual, _ := parseInChunks(t, stream, int(size)+1)
		// The oracle does not distinguish a message without data from one with empty data.
		isEmpty := func(s string) bool { return s == "" }
		if actual, expected := slices.DeleteFunc(actual.events, isEmpty), slices.DeleteFunc(expected, isEmpty); !slices.Equal(actual, expected) {
			t.Errorf("events = %q, expected %q", actual, expected)
		}
	})
}

type nopHandler struct{}

func (nopHandler) OnEvent([]byte) {}

func (nopHandler) OnComment() {}

func BenchmarkSmallEvent(b *testing.B) {
	event := append(append([]byte("data: "), bytes.Repeat([]byte("x"), 192)...), "\n\n"...)
	p := NewParser(nopHandler{}, 1<<20, nil)
	for b.Loop() {
		if err := p.Push(event); err != nil {
			b.Fatal(err)
		}
	}
}
