package memory

import (
	"context"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

// GetExchange implements store.Store.
func (s *Store) GetExchange(_ context.Context, id string) (store.Exchange, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.byID[id]; e != nil && e.Exchange.Exchange != nil {
		return e.Exchange, nil
	}
	return store.Exchange{}, store.ErrNotFound
}

// ListExchanges implements store.Store. The results include their timelines.
func (s *Store) ListExchanges(_ context.Context, q store.Query) ([]store.Exchange, error) {
	matches, _ := s.findMatches(q, 0)
	return q.SelectLatestExchanges(matches), nil
}

// ListChanged returns the latest matches that are open or have changed after sinceVersion, and the current version of
// the store.
func (s *Store) ListChanged(q store.Query, sinceVersion uint64) ([]store.Exchange, uint64) {
	matches, version := s.findMatches(q, sinceVersion)
	// q.Limit applies to streams separately, so that a stream that has just ended is returned however long ago it
	// started.
	var streams, nonStreams []store.Exchange
	for _, x := range matches {
		if x.IsStream {
			streams = append(streams, x)
		} else {
			nonStreams = append(nonStreams, x)
		}
	}
	return append(q.SelectLatestExchanges(streams), q.SelectLatestExchanges(nonStreams)...), version
}

func (s *Store) findMatches(q store.Query, sinceVersion uint64) (matches []store.Exchange, version uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for class := range s.lists {
		for e := s.lists[class].newest; e != nil && (e.version > sinceVersion || e.isOpenStream()); e = e.prev {
			if e.Exchange.Exchange != nil && q.MatchesExchange(e.Exchange) {
				matches = append(matches, e.Exchange)
			}
		}
	}
	return matches, s.version
}

// GetExchangeFindings returns the findings of exchange id, even if the store does not have that exchange.
func (s *Store) GetExchangeFindings(id string) []*finding.Finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.byID[id]; e != nil {
		return e.Findings
	}
	return nil
}

// ListFindings implements store.Store.
func (s *Store) ListFindings(_ context.Context, q store.Query) ([]*finding.Finding, error) {
	var matches []*finding.Finding
	s.mu.Lock()
	for _, e := range s.byID {
		for _, f := range e.Findings {
			if q.MatchesFinding(f) {
				matches = append(matches, f)
			}
		}
	}
	s.mu.Unlock()
	return q.SelectLatestFindings(matches), nil
}
