package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

// searchQuery is a store.Query with its time bounds in Unix nanoseconds.
type searchQuery struct {
	store.Query
	since, until int64
}

// newSearchQuery also excludes the data that has expired but is not yet deleted.
func (s *Store) newSearchQuery(q store.Query) *searchQuery {
	until := int64(math.MaxInt64)
	if !q.Until.IsZero() {
		until = toUnixNano(q.Until)
	}
	return &searchQuery{Query: q, since: max(toUnixNano(q.Since), toUnixNano(s.getRetentionCutoff())), until: until}
}

// toUnixNano is like t.UnixNano, but saturates instead of overflowing.
func toUnixNano(t time.Time) int64 { return int64(t.Sub(time.Unix(0, 0))) }

// getBlockKeys returns the keys that a block must have to contain a match.
func (q *searchQuery) getBlockKeys() (keys []hashKey) {
	if q.ResponseID != "" {
		keys = append(keys, newHashKey(q.ResponseID))
	}
	if q.StreamsOnly {
		keys = append(keys, newStreamKey(q.Route))
	} else if q.Route != "" {
		keys = append(keys, newHashKey(q.Route))
	}
	return keys
}

func (s *Store) readDatabase(ctx context.Context, fn func(*sql.Tx) error) error {
	err := s.file.runReadTx(ctx, readWriteSettings, func(tx *sql.Tx, version int) error {
		if version < len(migrations) {
			return fmt.Errorf("%s has not been migrated yet from schema %d", s.file, version)
		}
		return fn(tx)
	})
	s.disableIfUnusable(err)
	return err
}

// ListFindings implements store.Store.
func (s *Store) ListFindings(ctx context.Context, q store.Query) (found []*finding.Finding, err error) {
	err = s.readDatabase(ctx, func(tx *sql.Tx) (err error) {
		found, err = searchFindings(tx, s.newSearchQuery(q))
		return err
	})
	return found, err
}

// ListExchanges implements store.Store. It omits the timelines.
func (s *Store) ListExchanges(ctx context.Context, q store.Query) (found []store.Exchange, err error) {
	err = s.readDatabase(ctx, func(tx *sql.Tx) (err error) {
		found, err = searchExchanges(tx, s.newSearchQuery(q))
		return err
	})
	return found, err
}

func searchExchanges(tx *sql.Tx, q *searchQuery) ([]store.Exchange, error) {
	ids, err := searchFailures(tx, q)
	if err != nil {
		return nil, err
	}
	var found []store.Exchange
	listed := map[string]bool{}
	addResult := func(x *finding.Exchange, findings []*finding.Finding) {
		// An exchange whose finding arrived in a later batch is also in a block.
		if x != nil && !listed[x.ID] {
			found = append(found, store.Exchange{Exchange: x, IsStream: x.Timeline != nil, Findings: findings})
			listed[x.ID], x.Timeline = true, nil
		}
	}
	for _, id := range ids {
		x, err := findFailure(tx, id, false)
		if err != nil {
			return nil, err
		}
		findings, err := getExchangeFindings(tx, id)
		if err != nil {
			return nil, err
		}
		addResult(x, findings)
	}
	if !q.RequiresFinding() {
		successes, err := searchSuccesses(tx, q)
		if err != nil {
			return nil, err
		}
		for _, x := range successes {
			addResult(x, nil)
		}
	}
	return q.SelectLatestExchanges(found), nil
}

// GetExchange implements store.Store.
func (s *Store) GetExchange(ctx context.Context, id string) (found store.Exchange, err error) {
	err = s.readDatabase(ctx, func(tx *sql.Tx) (err error) {
		if found.Exchange, err = findFailure(tx, id, true); err == nil && found.Exchange == nil {
			found.Exchange, err = findSuccess(tx, id, toUnixNano(s.getRetentionCutoff()))
		}
		if err == nil {
			found.Findings, err = getExchangeFindings(tx, id)
		}
		return err
	})
	switch {
	case err != nil:
		return store.Exchange{}, err
	case found.Exchange == nil:
		return store.Exchange{}, store.ErrNotFound
	}
	found.IsStream = found.Timeline != nil
	return found, nil
}
