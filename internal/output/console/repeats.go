package console

import (
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
)

const (
	maxRepeatKeys = 4096
	// reminderInterval is the minimum time between two log lines for one finding.
	reminderInterval = 5 * time.Second
)

// repeatCounter counts repeats, so that a finding is printed in full only once.
type repeatCounter struct {
	mu     sync.Mutex
	states *lru.Cache[repeatKey, *repeatState]
}

// repeatKey extends finding.Key, so that a finding is printed again if its severity or suppression changes.
type repeatKey struct {
	finding.Key
	severity finding.Severity
	isKnown  bool
}

type repeatState struct {
	count     int64
	printedAt time.Time
}

func getRepeatKey(f *finding.Finding) repeatKey { return repeatKey{f.GetKey(), f.Severity, isKnown(f)} }

func isKnown(f *finding.Finding) bool { return f.SuppressionReason != "" || f.IsInBaseline }

func newRepeatCounter() *repeatCounter {
	return &repeatCounter{states: lrucache.New[repeatKey, *repeatState](maxRepeatKeys)}
}

// add counts f. It returns the total for its key, and whether a reminder should be logged.
func (s *repeatCounter) add(f *finding.Finding) (count int64, isReminderDue bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	state, ok := s.states.Get(getRepeatKey(f))
	if !ok {
		state = &repeatState{printedAt: now}
		s.states.Add(getRepeatKey(f), state)
	}
	state.count++
	if isReminderDue = !isKnown(f) && now.Sub(state.printedAt) >= reminderInterval; isReminderDue {
		state.printedAt = now
	}
	return state.count, isReminderDue
}

func (s *repeatCounter) remove(f *finding.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.states.Remove(getRepeatKey(f))
}
