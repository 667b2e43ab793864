package sqlite

import (
	"database/sql"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/store/codec"
)

// findingKind is a row of the table kinds, which groups repeated findings for search and eviction.
type findingKind struct {
	finding.Key
	severity finding.Severity
}

func saveFindings(tx *sql.Tx, findings []*finding.Finding) error {
	kinds := map[findingKind]int64{}
	var rows [][]any
	for _, f := range findings {
		k := findingKind{f.GetKey().WithAnyPath(), f.Severity}
		id, known := kinds[k]
		if !known {
			err := tx.QueryRow(`INSERT INTO kinds (rule, route, cause, severity) VALUES (?, ?, ?, ?)
				ON CONFLICT DO UPDATE SET findings = findings RETURNING id`, k.Rule, k.Route, k.Cause, k.severity).Scan(&id)
			if err != nil {
				return err
			}
			kinds[k] = id
		}
		text, err := json.Marshal(f, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		rows = append(rows, []any{id, f.Evidence.At.UnixNano(), f.Evidence.Exchange, f.Evidence.ResponseID, string(text)})
	}
	return execEach(tx, `INSERT INTO findings (kind, at, exchange, response_id, json, start, stream)
		SELECT ?1, ?2, ?3, ?4, ?5, start, stream FROM (SELECT 1) LEFT JOIN failures ON id = ?3`, rows, func(row []any) []any { return row })
}

// saveFailures inserts or replaces exchanges. A row exists only while it has a finding, so the exchanges whose
// findings were lost or evicted are returned instead.
func saveFailures(tx *sql.Tx, exchanges []*finding.Exchange) (withoutFindings []*finding.Exchange, err error) {
	if len(exchanges) == 0 {
		return nil, nil
	}
	insert, err := tx.Prepare(`INSERT OR REPLACE INTO failures (id, start, stream, response_id, record)
		SELECT ?1, ?2, ?3, ?4, ?5 WHERE EXISTS (SELECT 1 FROM findings WHERE exchange = ?1)`)
	if err != nil {
		return nil, err
	}
	defer insert.Close()
	var encoded, compressed []byte
	for _, x := range exchanges {
		encoded = codec.AppendRecord(encoded[:0], x)
		compressed = codec.CompressRecords(compressed, encoded)
		if n, err := getRowsAffected(insert.Exec(x.ID, x.Start.UnixNano(), x.Timeline != nil, x.ResponseID, compressed)); err != nil {
			return nil, err
		} else if n == 0 {
			withoutFindings = append(withoutFindings, x)
		}
	}
	return withoutFindings, nil
}

// findFailure returns an exchange that has findings, or nil.
func findFailure(tx *sql.Tx, id string, withTimeline bool) (*finding.Exchange, error) {
	var compressed []byte
	if err := tx.QueryRow(`SELECT record FROM failures WHERE id = ?`, id).Scan(&compressed); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return codec.DecodeExchange(compressed, withTimeline)
}

func getExchangeFindings(tx *sql.Tx, exchangeID string) ([]*finding.Finding, error) {
	return readFindings(tx, `WHERE exchange = ? ORDER BY id`, exchangeID)
}

// readFindings returns the findings that clauses select, each with the response ID of its exchange.
func readFindings(tx *sql.Tx, clauses string, args ...any) (found []*finding.Finding, err error) {
	var text sql.RawBytes
	var responseID sql.NullString
	query := `SELECT json, (SELECT response_id FROM failures WHERE failures.id = exchange) FROM findings ` + clauses
	err = scanRows(tx, query, args, []any{&text, &responseID}, func() error {
		f := new(finding.Finding)
		if err := json.Unmarshal(text, f); err != nil {
			return fmt.Errorf("%w: %w", codec.ErrCorrupt, err)
		}
		found = append(found, f.WithResponseID(responseID.String))
		return nil
	})
	return found, err
}

// getKindFilter returns the condition on the rule, route, cause, severity and state. With an IN list, SQLite reads no
// more rows of each kind than the LIMIT needs.
func (q *searchQuery) getKindFilter() string {
	filter := `kind IN (SELECT id FROM kinds WHERE ?1 IN ('', rule) AND ?2 IN ('', route) AND ?3 IN ('', cause) AND ?4 IN ('', severity))`
	if q.State != "" {
		filter += ` AND ?12 = CASE WHEN json ->> 'suppressed' != '' THEN 'suppressed' WHEN json ->> 'baseline' THEN 'baseline' ELSE 'active' END`
	}
	return filter
}

// getIDFilter returns a condition on the columns response_id and exchangeColumn that can use their indexes, or "" if q
// has no ID.
func (q *searchQuery) getIDFilter(exchangeColumn string) string {
	var conditions []string
	if q.ResponseID != "" {
		conditions = append(conditions, `response_id = ?8`)
	}
	if q.IDPrefix != "" {
		conditions = append(conditions, `(response_id BETWEEN ?10 AND ?11 OR `+exchangeColumn+` BETWEEN ?10 AND ?11)`)
	}
	return strings.Join(conditions, ` AND `)
}

func (q *searchQuery) getArgs() []any {
	// No UTF-8 text contains the byte 0xff, so it ends the range of a prefix.
	return []any{q.Rule, q.Route, q.Cause, q.Severity, q.since, q.until, q.Limit, q.ResponseID, q.StreamsOnly, q.IDPrefix, q.IDPrefix + "\xff", q.State}
}

func searchFindings(tx *sql.Tx, q *searchQuery) ([]*finding.Finding, error) {
	source := `findings INDEXED BY findings_by_time WHERE`
	if filter := q.getIDFilter("exchange"); filter != "" {
		// A finding that preceded the response ID is stored without it, and is found through its exchange.
		source = `findings NOT INDEXED WHERE id IN (SELECT id FROM findings WHERE ` + filter + ` UNION ALL
			SELECT id FROM findings INDEXED BY findings_by_exchange
			WHERE response_id = '' AND exchange IN (SELECT id FROM failures WHERE ` + q.getIDFilter("id") + `)) AND`
	}
	return readFindings(tx, `WHERE id IN (
		SELECT id FROM `+source+` `+q.getKindFilter()+` AND at BETWEEN ?5 AND ?6 ORDER BY at DESC LIMIT ?7
	) ORDER BY at DESC, id DESC`, q.getArgs()...)
}

// searchFailures returns the ids of the latest exchanges with a finding that matches q.
func searchFailures(tx *sql.Tx, q *searchQuery) (ids []string, err error) {
	source := `findings INDEXED BY findings_by_start WHERE`
	if filter := q.getIDFilter("id"); filter != "" {
		source = `findings INDEXED BY findings_by_exchange WHERE exchange IN (SELECT id FROM failures WHERE ` + filter + `) AND`
	}
	var id string
	err = scanRows(tx, `SELECT DISTINCT exchange FROM `+source+` `+q.getKindFilter()+`
		AND stream IN (?9, 1) AND start BETWEEN ?5 AND ?6 ORDER BY start DESC LIMIT ?7`, q.getArgs(), []any{&id}, func() error {
		ids = append(ids, id)
		return nil
	})
	return ids, err
}
