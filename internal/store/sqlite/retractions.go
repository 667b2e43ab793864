package sqlite

import (
	"database/sql"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// OnRetraction implements finding.Sink.
func (w *writeBuffer) OnRetraction(f *finding.Finding) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if b := w.getPendingBatch(); len(b.retractions) < finding.MaxProvisional {
		b.retractions = append(b.retractions, f)
	} else {
		w.losses.Add(lossFindingFlood, 1)
	}
}

// deleteRetracted deletes the findings that b retracts. It returns the exchanges that are then stored nowhere, because
// a row in failures is deleted with its last finding.
func deleteRetracted(tx *sql.Tx, b *batch) (orphans []*finding.Exchange, err error) {
	for _, f := range b.retractions {
		id := f.Evidence.Exchange
		x, err := findFailure(tx, id, true)
		if err != nil {
			return nil, err
		}
		if _, err := tx.Exec(`DELETE FROM findings WHERE exchange = ? AND kind IN (SELECT id FROM kinds WHERE rule = ? AND cause = ?)`, id, f.Rule, f.Cause); err != nil {
			return nil, err
		}
		remaining, err := getExchangeFindings(tx, id)
		if err != nil {
			return nil, err
		}
		if x == nil || len(remaining) > 0 || b.failures[id] != nil {
			continue
		}
		// An exchange that ended before its finding is also in a block.
		if inBlocks, err := findSuccessesWithFindings(tx, []*finding.Finding{f}); err != nil {
			return nil, err
		} else if len(inBlocks) == 0 {
			orphans = append(orphans, x)
		}
	}
	return orphans, nil
}
