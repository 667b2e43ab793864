package factstore

import (
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// The limits of a Store.
const (
	MaxKeys        = 1 << 15
	MaxFactsPerKey = 64
	// MaxAge is how long a key is retained after its last fact. The protocol requires idempotency keys to last
	// this long.
	MaxAge = 24 * time.Hour
)

// Memory is the Store of a single process.
type Memory struct {
	mu sync.Mutex
	// The lists are copy-on-write, so that rules can read them without the lock.
	byKey     *simplelru.LRU[Key, []Fact]
	factCount int
	evaluator Evaluator
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	m := new(Memory)
	// NewLRU only fails for a size below one.
	m.byKey, _ = simplelru.NewLRU(memlimit.GetBudgets().ScaleSize(MaxKeys), func(_ Key, evicted []Fact) { m.factCount -= len(evicted) })
	return m
}

// Insert stores f without evaluating it, and returns its history, which begins with one list for each of its Keys.
func (m *Memory) Insert(f Fact) History {
	metadata := f.GetMetadata()
	m.mu.Lock()
	defer m.mu.Unlock()

	history := make(History, 0, len(metadata.Keys)+len(metadata.Related))
	for _, key := range metadata.Keys {
		before := m.getFacts(key, metadata.At)
		after := appendFact(before, f)
		m.factCount += len(after) - len(before)
		m.byKey.Add(key, after)
		history = append(history, after)
	}
	for _, key := range GetRelatedKeys(f, history) {
		history = append(history, m.getFacts(key, metadata.At))
	}
	for m.factCount > memlimit.GetBudgets().Facts {
		m.byKey.RemoveOldest()
	}
	return history
}

// GetFacts returns the facts under key, which the caller must not change.
func (m *Memory) GetFacts(key Key, now time.Time) []Fact {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.getFacts(key, now)
}

func (m *Memory) getFacts(key Key, now time.Time) []Fact {
	facts, ok := m.byKey.Get(key)
	if ok && now.Sub(facts[len(facts)-1].GetMetadata().At) > MaxAge {
		m.byKey.Remove(key)
		return nil
	}
	return facts
}

// appendFact returns a copy of facts with f appended. It removes the duplicate that f supersedes or, if the list
// is full, the oldest fact.
func appendFact(facts []Fact, f Fact) []Fact {
	removeIndex, duplicateCount := -1, 0
	for i, old := range facts {
		if old.GetMetadata().DedupKey == f.GetMetadata().DedupKey {
			if duplicateCount++; duplicateCount == 2 {
				removeIndex = i
			}
		}
	}
	if removeIndex < 0 && len(facts) == MaxFactsPerKey {
		removeIndex = 0
	}
	if removeIndex < 0 {
		return slices.Concat(facts, []Fact{f})
	}
	return slices.Concat(facts[:removeIndex], facts[removeIndex+1:], []Fact{f})
}

// GetRelatedKeys returns the Related keys of f and of ownFacts, the facts under its Keys, without those Keys.
func GetRelatedKeys(f Fact, ownFacts History) []Key {
	var keys []Key
	add := func(related []Key) {
		for _, key := range related {
			if !slices.Contains(f.GetMetadata().Keys, key) && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	add(f.GetMetadata().Related)
	for other := range SelectFacts[Fact](ownFacts) {
		add(other.GetMetadata().Related)
	}
	return keys
}

// Start implements Store.
func (m *Memory) Start(evaluator Evaluator) { m.evaluator = evaluator }

// Add implements Store. It evaluates f before it returns.
func (m *Memory) Add(f Fact) { m.evaluator.Evaluate(f, m.Insert(f), nil) }

// IsShared implements Store.
func (*Memory) IsShared() bool { return false }
