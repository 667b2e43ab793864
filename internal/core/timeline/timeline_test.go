package timeline

import (
	"testing"
	"unsafe"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestTimelineDropsEntriesBeyondMaxEntries(t *testing.T) {
	var timeline Timeline
	for i := range uint32(MaxEntries + 2) {
		timeline.Add(Entry{Size: i})
	}
	timeline.CountDropped()
	entries, droppedCount := timeline.GetEntries()
	testenv.AssertEqual(t, MaxEntries, len(entries))
	testenv.AssertEqual(t, MaxEntries-1, entries[len(entries)-1].Size)
	testenv.AssertEqual(t, 3, droppedCount)
}

func TestGetEntriesReturnsSliceThatIsSafeToAppendTo(t *testing.T) {
	var timeline Timeline
	for range 3 {
		timeline.Add(Entry{Kind: Chunk})
	}
	snapshot, _ := timeline.GetEntries()
	timeline.Add(Entry{Kind: Terminal})
	snapshot = append(snapshot, Entry{Kind: Cancel})
	entries, _ := timeline.GetEntries()
	testenv.AssertEqual(t, []Kind{Cancel, Terminal}, []Kind{snapshot[3].Kind, entries[3].Kind})
}

func TestKindValuesAreStable(t *testing.T) {
	for i, kind := range []Kind{Chunk, Event, Text, Terminal, KeepAlive, Blocked, Cancel} {
		testenv.AssertEqual(t, Kind(i+1), kind)
		testenv.AssertEqual(t, 1 <= i && i <= 3, kind.IsEvent())
	}
}

// The engine reserves 16 bytes of its memory limit for each entry.
func TestEntrySize(t *testing.T) {
	testenv.AssertEqual(t, 16, unsafe.Sizeof(Entry{}))
}
