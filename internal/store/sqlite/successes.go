package sqlite

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/store/codec"
)

// saveBlocks inserts blocks and returns them to blockPool. Light traffic produces one partial block per batch. To
// bound the blocks that a search visits, partial blocks are merged once they total blockSize or the oldest ended
// before mergeCutoff.
func saveBlocks(tx *sql.Tx, blocks []*block, mergeCutoff time.Time) error {
	var partialSize, oldest sql.NullInt64
	if err := tx.QueryRow(`SELECT sum(loose), min(last) FROM blocks WHERE loose IS NOT NULL`).Scan(&partialSize, &oldest); err != nil {
		return err
	}
	var merged *block
	if partialSize.Valid && (partialSize.Int64 >= blockSize || oldest.Int64 < mergeCutoff.UnixNano()) {
		var err error
		if merged, err = mergePartialBlocks(tx); err != nil {
			return err
		}
		blocks = append(blocks, merged)
	}
	var compressed []byte
	err := execEach(tx, `INSERT INTO blocks (first, last, loose, keys, records) VALUES (?, ?, ?, ?, ?)`, blocks, func(b *block) []any {
		compressed = codec.CompressRecords(compressed, b.records)
		return []any{b.minStart, b.maxEnd, sql.NullInt64{Int64: int64(len(b.records)), Valid: !b.isFull() && b != merged}, b.keys, compressed}
	})
	for _, b := range blocks {
		blockPool.Put(b)
	}
	return err
}

func mergePartialBlocks(tx *sql.Tx) (*block, error) {
	var first, last int64
	var keys, compressed sql.RawBytes
	merged := newBlock()
	err := scanRows(tx, `DELETE FROM blocks WHERE loose IS NOT NULL RETURNING first, last, keys, records`, nil,
		[]any{&first, &last, &keys, &compressed}, func() error {
			records, err := codec.DecompressRecords(nil, compressed)
			merged.minStart, merged.maxEnd = min(merged.minStart, first), max(merged.maxEnd, last)
			merged.keys, merged.records = append(merged.keys, keys...), append(merged.records, records...)
			return err
		})
	return merged, err
}

// A blockScan iterates over the successes, newest block first.
type blockScan struct {
	// since and until select the blocks that overlap them. onRecord may raise since.
	since, until int64
	// filter reports whether to decompress the block with keys. If it is nil, every block is decompressed.
	filter func(keys []byte) bool
	// onRecord receives values that are valid only during the call.
	onRecord func(codec.Header, codec.Record)
}

func (s *blockScan) scanBlocks(tx *sql.Tx) error {
	query := `SELECT id, last, keys FROM blocks WHERE last >= ? AND first <= ? ORDER BY last DESC`
	var id, last int64
	var keys sql.RawBytes
	var records []byte
	return scanRows(tx, query, []any{s.since, s.until}, []any{&id, &last, &keys}, func() error {
		if last < s.since {
			return errStopScan
		}
		if s.filter != nil && !s.filter(keys) {
			return nil
		}
		var compressed sql.RawBytes
		return scanRows(tx, `SELECT records FROM blocks WHERE id = ?`, []any{id}, []any{&compressed}, func() (err error) {
			records, err = codec.DecompressRecords(records, compressed)
			for r := range codec.SplitRecords(records) {
				s.onRecord(r.DecodeHeader(), r)
			}
			return err
		})
	})
}

// newKeyFilter returns a blockScan.filter for the blocks that may have all of requiredKeys.
func newKeyFilter(requiredKeys ...hashKey) func([]byte) bool {
	return func(keys []byte) bool {
		return !slices.ContainsFunc(requiredKeys, func(k hashKey) bool { return !bytes.Contains(keys, k.appendTo(make([]byte, 0, keySize))) })
	}
}

// findSuccess returns the success with id, including its timeline, or nil.
func findSuccess(tx *sql.Tx, id string, since int64) (found *finding.Exchange, err error) {
	s := blockScan{since: since, until: math.MaxInt64, filter: newKeyFilter(newHashKey(id))}
	s.onRecord = func(h codec.Header, r codec.Record) {
		if string(h.ID) == id {
			found, s.since = r.DecodeExchange(true), math.MaxInt64
		}
	}
	err = s.scanBlocks(tx)
	return found, err
}

// searchSuccesses returns the latest successes that match q, with empty timelines.
func searchSuccesses(tx *sql.Tx, q *searchQuery) ([]*finding.Exchange, error) {
	// A prefix has no hashKey, so its search decompresses every block. If a prefix this long is a whole ID, it is
	// assumed to be the prefix of no other ID.
	const minUniqueIDLength = 20
	if len(q.IDPrefix) >= minUniqueIDLength {
		if found, err := searchBlocks(tx, q, append(q.getBlockKeys(), newHashKey(q.IDPrefix))); err != nil || len(found) > 0 {
			return found, err
		}
	}
	return searchBlocks(tx, q, q.getBlockKeys())
}

func searchBlocks(tx *sql.Tx, q *searchQuery, requiredKeys []hashKey) ([]*finding.Exchange, error) {
	type match struct {
		start  int64
		record codec.Record
	}
	var matches []match
	s := blockScan{since: q.since, until: q.until, filter: newKeyFilter(requiredKeys...)}
	prefix := []byte(q.IDPrefix)
	truncateToLimit := func() {
		slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(b.start, a.start) })
		if len(matches) >= q.Limit {
			matches, s.since = matches[:q.Limit], matches[q.Limit-1].start+1
		}
	}
	s.onRecord = func(h codec.Header, r codec.Record) {
		if h.Start < s.since || h.Start > s.until || q.StreamsOnly && !h.IsStream() ||
			q.Route != "" && string(h.Route) != q.Route || q.ResponseID != "" && string(h.ResponseID) != q.ResponseID ||
			!bytes.HasPrefix(h.ID, prefix) && !bytes.HasPrefix(h.ResponseID, prefix) {
			return
		}
		if matches = append(matches, match{h.Start, slices.Clone(r)}); len(matches)%q.Limit == 0 {
			truncateToLimit()
		}
	}
	err := s.scanBlocks(tx)
	truncateToLimit()
	var found []*finding.Exchange
	for _, m := range matches {
		found = append(found, m.record.DecodeExchange(false))
	}
	return found, err
}

// findSuccessesWithFindings returns the exchanges of findings that were already stored as successes.
func findSuccessesWithFindings(tx *sql.Tx, findings []*finding.Finding) (found []*finding.Exchange, err error) {
	if len(findings) == 0 {
		return nil, nil
	}
	// Even in a delayed finding, Evidence.At is at most slightly later than the end of the exchange.
	const tolerance = 2 * time.Second
	s := blockScan{since: math.MaxInt64, until: math.MaxInt64}
	ids, idKeys := map[string]bool{}, map[hashKey]bool{}
	for _, f := range findings {
		ids[f.Evidence.Exchange], idKeys[newHashKey(f.Evidence.Exchange)] = true, true
		s.since = min(s.since, f.Evidence.At.Add(-tolerance).UnixNano())
	}
	s.filter = func(keys []byte) bool {
		for ; len(keys) >= keySize; keys = keys[keySize:] {
			if idKeys[hashKey(binary.LittleEndian.Uint32(keys))] {
				return true
			}
		}
		return false
	}
	s.onRecord = func(h codec.Header, r codec.Record) {
		if ids[string(h.ID)] {
			if found = append(found, r.DecodeExchange(true)); len(found) == len(ids) {
				s.since = math.MaxInt64
			}
		}
	}
	err = s.scanBlocks(tx)
	return found, err
}
