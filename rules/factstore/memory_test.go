package factstore

import (
	"slices"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

type numberedFact struct {
	Metadata
	N int
}

// testStore stores numbered facts. Its add methods return the numbers in the new fact's history.
type testStore struct {
	*Memory
	now   time.Time
	count int
}

func (s *testStore) addFact(h Metadata) (numbers []int) {
	s.count++
	if h.At = s.now; h.DedupKey == 0 {
		h.DedupKey = Key(1<<32 + s.count)
	}
	history := s.Insert(&numberedFact{h, s.count})
	for f := range SelectFacts[*numberedFact](history) {
		numbers = append(numbers, f.N)
	}
	return numbers
}

func (s *testStore) addUnderKeys(keys ...Key) []int { return s.addFact(Metadata{Keys: keys}) }

func assertNumbers(t *testing.T, actual []int, expected ...int) {
	t.Helper()
	if !slices.Equal(actual, expected) {
		t.Errorf("history has %v, expected %v", actual, expected)
	}
}

func TestMemoryRetainsFirstAndLatestDuplicate(t *testing.T) {
	s := testStore{Memory: NewMemory()}
	repeat := Metadata{Keys: []Key{1}, DedupKey: 7}
	s.addFact(repeat)
	s.addUnderKeys(1)
	for range 1000 {
		s.addFact(repeat)
	}
	assertNumbers(t, s.addFact(repeat), 1, 2, 1003)
}

func TestMemoryEvictsOldestFactOfFullKey(t *testing.T) {
	s := testStore{Memory: NewMemory()}
	for range MaxFactsPerKey + 9 {
		s.addUnderKeys(1)
	}
	if numbers := s.addUnderKeys(1); len(numbers) != MaxFactsPerKey || numbers[0] != 11 || !slices.IsSorted(numbers) {
		t.Errorf("history has %v", numbers)
	}
}

func TestMemoryExpiresKeyAfterMaxAge(t *testing.T) {
	s := testStore{Memory: NewMemory()}
	s.addUnderKeys(1)
	s.now = s.now.Add(MaxAge)
	assertNumbers(t, s.addUnderKeys(1), 1, 2)
	s.now = s.now.Add(MaxAge + 1)
	assertNumbers(t, s.addUnderKeys(1), 3)
	if s.factCount != 1 {
		t.Errorf("counts %d facts", s.factCount)
	}
}

func TestMemoryEvictsLeastRecentlyUsedKey(t *testing.T) {
	s := testStore{Memory: NewMemory()}
	for key := range Key(MaxKeys) {
		s.addUnderKeys(key)
	}
	s.addUnderKeys(0)
	s.addUnderKeys(MaxKeys)
	assertNumbers(t, s.addUnderKeys(0), 1, MaxKeys+1, MaxKeys+3)
	assertNumbers(t, s.addUnderKeys(1), MaxKeys+4)
	if s.byKey.Len() != MaxKeys {
		t.Errorf("has %d keys", s.byKey.Len())
	}
}

func TestMemoryLimitsTotalFactCount(t *testing.T) {
	const perKey = 8
	s := testStore{Memory: NewMemory()}
	maxFacts := memlimit.GetBudgets().Facts
	for n := range maxFacts + 1000 {
		s.addUnderKeys(Key(n / perKey))
	}
	storedCount := 0
	for _, facts := range s.byKey.Values() {
		storedCount += len(facts)
	}
	if storedCount != s.factCount || storedCount > maxFacts || storedCount < maxFacts-perKey {
		t.Errorf("%d facts stored, factCount %d, maxFacts %d", storedCount, s.factCount, maxFacts)
	}
}

func TestMemoryFollowsRelatedKeysOneLevel(t *testing.T) {
	s := testStore{Memory: NewMemory()}
	s.addUnderKeys(3)
	s.addFact(Metadata{Keys: []Key{2}, Related: []Key{3}})
	s.addFact(Metadata{Keys: []Key{1}, Related: []Key{2}})
	assertNumbers(t, s.addUnderKeys(1), 3, 4, 2)
}

func TestMemoryDoesNotModifyReturnedHistory(t *testing.T) {
	s := testStore{Memory: NewMemory()}
	repeat := Metadata{Keys: []Key{1}, DedupKey: 7}
	s.addFact(repeat)
	fact := &numberedFact{Metadata: repeat}
	history := s.Insert(fact)
	s.addFact(repeat)
	if len(history[0]) != 2 || history[0][1] != fact {
		t.Errorf("the history became %v", history)
	}
}
