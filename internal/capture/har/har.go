// Package har replays HTTP Archive files, as exported by browsers, Playwright and mitmproxy, as observations.
package har

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// The values of log.creator.name that need special handling.
const (
	chrome     = "WebInspector"
	firefox    = "Firefox"
	playwright = "Playwright"
)

// Index is the result of the first pass over a file. Two passes are needed because entries are unordered, and the
// entry that identifies a UHP host can be the last.
type Index struct {
	// SkippedHosts lists the hosts that are skipped because they have no UHP traffic.
	SkippedHosts []string
	// CachedCount is the number of entries skipped because a cache, a service worker or a mock served them.
	CachedCount int
	// MissingBodyCount is the number of UHP exchanges for which the export lacks all or part of a body. Play sets it.
	MissingBodyCount int
	// UnknownDurationCount is the number of exchanges whose end time the export lacks. Play sets it.
	UnknownDurationCount int

	// order lists the numbers of the entries to replay, sorted by start time.
	order   []int
	creator string
	// sanitized is set if the exporter may have removed credentials.
	sanitized bool
}

// Scan performs the first pass over r, and retains a few bytes per entry.
func Scan(r io.Reader) (*Index, error) {
	type entrySummary struct {
		number  int
		start   time.Time
		host    string
		isLocal bool
		// cacheHitExporter is compared with the exporter, which is known only after the pass.
		cacheHitExporter string
	}
	var entries []entrySummary
	isUHPHost := map[string]bool{}
	hasCredentials := false
	creator, err := walkEntries(r, func(number int, e *entry) error {
		scheme, host, target := e.splitURL()
		if scheme != "http" && scheme != "https" {
			return nil
		}
		isUHPHost[host] = isUHPHost[host] || e.isUHP(target)
		hasCredentials = hasCredentials || e.hasCredentials()
		entries = append(entries, entrySummary{number, e.Started, host, e.isServedLocally(), e.getCacheHitExporter()})
		return nil
	})
	if err != nil {
		return nil, err
	}

	index := &Index{creator: creator, sanitized: !hasCredentials && creator == chrome}
	slices.SortStableFunc(entries, func(a, b entrySummary) int { return a.start.Compare(b.start) })
	for _, e := range entries {
		switch {
		case !isUHPHost[e.host]:
		case e.isLocal || creator != "" && creator == e.cacheHitExporter:
			index.CachedCount++
		default:
			index.order = append(index.order, e.number)
		}
	}
	maps.DeleteFunc(isUHPHost, func(_ string, isUHP bool) bool { return isUHP })
	index.SkippedHosts = slices.Sorted(maps.Keys(isUHPHost))
	return index, nil
}

// Play performs the second pass over r, and sends its UHP exchanges to observer. Each Request.ID is name, "#" and
// the 1-based entry number. An entry is buffered only until all entries with an earlier start time have been read.
// files is the directory or archive of the HAR file, and must confine paths to it.
func (index *Index) Play(r io.Reader, files fs.FS, name string, observer traffic.Observer) (recording.PlaybackSummary, error) {
	player := recording.NewPlayer(observer)
	selected := slices.Sorted(slices.Values(index.order))
	order := index.order
	buffered := map[int]*recording.Exchange{}
	_, err := walkEntries(r, func(number int, e *entry) error {
		if _, ok := slices.BinarySearch(selected, number); !ok {
			return nil
		}
		if err := cmp.Or(e.Request.PostData.loadAttachment(files), e.Response.Content.loadAttachment(files)); err != nil {
			return fmt.Errorf("entry %d: %w", number, err)
		}
		x, lacksBody, err := e.toExchange(index.creator)
		if err != nil {
			return fmt.Errorf("entry %d: %w", number, err)
		}
		if lacksBody {
			index.MissingBodyCount++
		}
		if x.Request.IsDurationUnknown {
			index.UnknownDurationCount++
		}
		x.Request.HiddenCredentials = index.sanitized
		buffered[number] = x
		for ; len(order) > 0 && buffered[order[0]] != nil; order = order[1:] {
			player.Add(name+"#"+strconv.Itoa(order[0]), buffered[order[0]])
			delete(buffered, order[0])
		}
		return nil
	})
	if len(order) > 0 {
		err = cmp.Or(err, errors.New("the file changed while it was being read"))
	}
	return player.Finish(), err
}
