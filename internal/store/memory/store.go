// Package memory keeps this run's latest exchanges and findings in bounded memory.
package memory

import (
	"slices"
	"sync"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

const (
	// FindingsLogSize is the number of findings that the findings log retains for subscribers.
	FindingsLogSize = 16384
	examplesPerKey  = report.MaxEvidence
	maxKeys         = 4096
)

// Store implements finding.Sink and store.Store. Adding an exchange wakes no goroutine: subscribers poll for
// changes.
type Store struct {
	finding.NopSink
	mu    sync.Mutex
	byID  map[string]*entry
	lists [classCount]evictionList
	// exampleCounts counts the findings of each key, up to examplesPerKey.
	exampleCounts map[finding.Key]int
	version       uint64
	evictedCount  int

	log          [FindingsLogSize]logEntry
	findingCount uint64
	// missedCount is logged with the next finding.
	missedCount uint64
}

// logEntry is a finding, and the number of findings directly before it that never reached this store.
type logEntry struct {
	finding     *finding.Finding
	missedCount uint64
}

// entry has a nil Exchange while only a finding references its id.
type entry struct {
	store.Exchange
	id        string
	isExample bool
	// version is the version of the store at the last change of the entry.
	version uint64

	list         *evictionList
	timelineSize int
	prev, next   *entry
}

func (e *entry) isOpenStream() bool { return e.IsStream && e.Ending == "" }

// identifyFindings adds the response ID to the findings that preceded it, such as those about headers.
func (e *entry) identifyFindings() {
	// Earlier query results share the slice.
	e.Findings = slices.Clone(e.Findings)
	for i, f := range e.Findings {
		e.Findings[i] = f.WithResponseID(e.ResponseID)
	}
}

// New returns an empty store.
func New() *Store {
	return &Store{byID: map[string]*entry{}, exampleCounts: map[finding.Key]int{}}
}

// OnStreamOpen implements finding.Sink.
func (s *Store) OnStreamOpen(x *finding.Exchange) { s.OnExchangeEnd(x) }

// OnExchangeEnd implements finding.Sink.
func (s *Store) OnExchangeEnd(x *finding.Exchange) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.detachEntry(x.ID)
	e.Exchange.Exchange, e.IsStream = x, x.Timeline != nil
	e.identifyFindings()
	if e.IsStream {
		entries, _ := x.Timeline.GetEntries()
		e.timelineSize = len(entries)
	}
	s.attachEntry(e)
}

// OnStreamIdentified implements finding.Sink.
func (s *Store) OnStreamIdentified(x *finding.Exchange) { s.OnStreamOpen(x) }

// OnFinding implements finding.Sink.
func (s *Store) OnFinding(f *finding.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.appendToLog(f)
	e := s.detachEntry(f.Evidence.Exchange)
	if e.Exchange.Exchange != nil {
		f = f.WithResponseID(e.ResponseID)
	}
	e.Findings = append(e.Findings, f)
	if n := s.exampleCounts[f.GetKey()]; n < examplesPerKey && (n > 0 || len(s.exampleCounts) < maxKeys) {
		s.exampleCounts[f.GetKey()]++
		e.isExample = true
	}
	s.attachEntry(e)
}

// OnRetraction implements finding.Sink. The findings log gets f as a further entry.
func (s *Store) OnRetraction(f *finding.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.appendToLog(f)
	if s.byID[f.Evidence.Exchange] == nil {
		return
	}
	e := s.detachEntry(f.Evidence.Exchange)
	// Earlier query results share the slice.
	e.Findings = slices.DeleteFunc(slices.Clone(e.Findings), func(other *finding.Finding) bool { return other.GetKey() == f.GetKey() })
	if n := s.exampleCounts[f.GetKey()]; e.isExample && n > 0 {
		s.exampleCounts[f.GetKey()]--
	}
	e.isExample = e.isExample && len(e.Findings) > 0
	s.attachEntry(e)
}

// RelayFinding appends f to the findings log only, for subscribers. Another store retains it.
func (s *Store) RelayFinding(f *finding.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.appendToLog(f)
}

// RecordMissedFindings records for subscribers that n findings were lost.
func (s *Store) RecordMissedFindings(n uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.missedCount += n
}

func (s *Store) appendToLog(f *finding.Finding) {
	s.log[s.findingCount%FindingsLogSize] = logEntry{f, s.missedCount}
	s.findingCount, s.missedCount = s.findingCount+1, 0
}

// detachEntry returns the entry for id, removed from its evictionList. It creates a missing entry.
func (s *Store) detachEntry(id string) *entry {
	e := s.byID[id]
	if e == nil {
		e = &entry{id: id}
		s.byID[id] = e
	} else {
		e.list.remove(e)
	}
	return e
}

// attachEntry appends e to the evictionList of its class, and evicts the oldest entries that exceed the limits of
// that class.
func (s *Store) attachEntry(e *entry) {
	s.version++
	e.version = s.version
	class := getEvictionClass(e)
	list, limits := &s.lists[class], classLimits[class]
	list.add(e)
	for list.entryCount > limits.maxExchanges || list.timelineSize > limits.timelineShares*memlimit.GetBudgets().RecentTimelineEntries {
		delete(s.byID, list.oldest.id)
		list.remove(list.oldest)
		s.evictedCount++
	}
}

// GetEvictedCount returns the number of evicted exchanges.
func (s *Store) GetEvictedCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.evictedCount
}

// ListFindingsAfter returns up to limit of the findings that follow the first n of this run, oldest first. missed
// counts the findings in that range that are unavailable, and next is the n for the next call.
func (s *Store) ListFindingsAfter(n uint64, limit int) (findings []*finding.Finding, missed, next uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next = max(n, s.findingCount-min(s.findingCount, FindingsLogSize))
	for missed = next - n; next < s.findingCount && len(findings) < limit; next++ {
		l := s.log[next%FindingsLogSize]
		findings, missed = append(findings, l.finding), missed+l.missedCount
	}
	return findings, missed, next
}
