package sqlite

import (
	"context"
	"database/sql"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// GetRuleCounts returns each rule's counts over all runs, this one included. Retention does not lower them.
func (s *Store) GetRuleCounts(ctx context.Context) ([]finding.RuleCounts, error) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	var stored []finding.RuleCounts
	err := s.readDatabase(ctx, func(tx *sql.Tx) error {
		var t finding.RuleCounts
		return scanRows(tx, `SELECT rule, passed, failed, unverified, errors, reason FROM tallies ORDER BY rule`, nil,
			[]any{&t.Rule, &t.Passed, &t.Failed, &t.Unverified, &t.Errors, &t.Reason}, func() error {
				stored = append(stored, t)
				return nil
			})
	})
	if err != nil {
		return nil, err
	}
	return finding.SumRuleCounts(stored, diffRuleCounts(s.savedCounts, s.options.GetRuleCounts())), nil
}

// diffRuleCounts returns the non-zero differences from before to after. Only differences are written, because
// other processes update the same rows.
func diffRuleCounts(before, after []finding.RuleCounts) []finding.RuleCounts {
	var negated []finding.RuleCounts
	for _, t := range before {
		negated = append(negated, finding.RuleCounts{Rule: t.Rule, Passed: -t.Passed, Failed: -t.Failed, Unverified: -t.Unverified, Errors: -t.Errors})
	}
	return slices.DeleteFunc(finding.SumRuleCounts(after, negated), func(t finding.RuleCounts) bool {
		return t == finding.RuleCounts{Rule: t.Rule, Reason: t.Reason}
	})
}

func addRuleCounts(tx *sql.Tx, changes []finding.RuleCounts) error {
	return execEach(tx, `INSERT INTO tallies (rule, passed, failed, unverified, errors, reason) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT DO UPDATE SET passed = passed + ?2, failed = failed + ?3, unverified = unverified + ?4,
			errors = errors + ?5, reason = iif(?6 = '', reason, ?6)`, changes, func(t finding.RuleCounts) []any {
		return []any{t.Rule, t.Passed, t.Failed, t.Unverified, t.Errors, t.Reason}
	})
}
