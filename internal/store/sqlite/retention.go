package sqlite

import (
	"database/sql"
	"time"
)

// The limits on what one transaction deletes in addition to the space for its own batch. A backlog after a long
// downtime or a lowered MaxSize is deleted in steps, so that the write lock is held only briefly.
const (
	maxExpiredRows = 4096
	maxShrinkBytes = 16 << 20
)

// applyRetention deletes the data that is older than cutoff or exceeds maxSize. sizeBefore is the file size at the
// start of the transaction. hasMore reports whether another step is needed.
func applyRetention(tx *sql.Tx, cutoff time.Time, maxSize, sizeBefore int64) (hasMore bool, err error) {
	for _, expire := range []string{
		`DELETE FROM blocks WHERE id IN (SELECT id FROM blocks WHERE last < ? LIMIT ?)`,
		`DELETE FROM findings WHERE id IN (SELECT id FROM findings WHERE kind IN (SELECT id FROM kinds) AND at < ? LIMIT ?)`,
	} {
		expired, err := getRowsAffected(tx.Exec(expire, toUnixNano(cutoff), maxExpiredRows))
		if err != nil {
			return false, err
		}
		hasMore = hasMore || expired == maxExpiredRows
	}
	targetSize := max(maxSize, sizeBefore-maxShrinkBytes)
	return hasMore || targetSize > maxSize, evictToSize(tx, targetSize)
}

// evictToSize evicts all successes before any finding. It then always evicts from the kind with the most findings,
// so a flood displaces only its own kind.
func evictToSize(tx *sql.Tx, targetSize int64) error {
	for _, evict := range []string{
		`DELETE FROM blocks WHERE id = (SELECT id FROM blocks ORDER BY last LIMIT 1)`,
		`WITH commonest AS (SELECT id, findings FROM kinds ORDER BY findings DESC, id LIMIT 1)
		DELETE FROM findings WHERE id IN (SELECT id FROM findings WHERE kind = (SELECT id FROM commonest)
			ORDER BY at LIMIT coalesce((SELECT min(1 + findings / 32, 128) FROM commonest), 0))`,
	} {
		for evicted := int64(1); evicted > 0; {
			used, err := getUsedBytes(tx)
			if err != nil || used <= targetSize {
				return err
			}
			if evicted, err = getRowsAffected(tx.Exec(evict)); err != nil {
				return err
			}
		}
	}
	return nil
}

// getUsedBytes returns an upper bound of the file size after a commit.
func getUsedBytes(tx *sql.Tx) (size int64, err error) {
	err = tx.QueryRow(`SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&size)
	return size, err
}
