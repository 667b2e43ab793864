package sqlite

import (
	"database/sql"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

// openRelease1 opens a copy of a history that release 0.1.0 wrote in two runs
// against its own mock server. That file never changes: a release that cannot
// read it needs a migration.
func openRelease1(t *testing.T) *testStore {
	dir := t.TempDir()
	testenv.RequireNoError(t, os.CopyFS(dir, os.DirFS("testdata/release-1")))
	s := mustOpenStore(t, dir, func(o *Options) { o.MaxAge = 200 * 365 * 24 * time.Hour })
	s.mustFlush()
	return s
}

// assertRelease1Contents compares everything that s returns with a golden file, and searches s by each index.
func assertRelease1Contents(t *testing.T, s *testStore) {
	t.Helper()
	var dump strings.Builder
	for _, listed := range mustSucceed(s.ListExchanges(t.Context(), store.Query{Limit: 100})) {
		x := mustSucceed(s.GetExchange(t.Context(), listed.ID))
		fmt.Fprintln(&dump, x.ID, x.Start.Format(time.RFC3339Nano), x.Method, x.Host, x.Path, x.Status, x.Ending)
		fmt.Fprintf(&dump, "\troute=%q uhp=%t response=%q headers=%v duration=%v blocked=%v bytes=%d\n",
			x.Route, x.IsUHP, x.ResponseID, x.HeaderLatency, x.Duration, x.BlockedDuration, x.WireSize)
		if x.Capabilities != nil {
			fmt.Fprintln(&dump, "\tcapabilities:", x.Capabilities)
		}
		if x.IsStream {
			entries, _ := x.Timeline.GetEntries()
			last := entries[len(entries)-1]
			fmt.Fprintf(&dump, "\tevents=%d first=%v gap=%v entries=%d, the last with kind=%d offset=%v size=%d\n",
				x.EventCount, x.FirstEventLatency, x.LongestGap, len(entries), last.Kind, last.Offset, last.Size)
		}
		for _, f := range x.Findings {
			fmt.Fprintf(&dump, "\t%s\n", mustSucceed(json.Marshal(f)))
		}
		q := store.Query{Since: x.Start, Until: x.Start, Route: x.Route, ResponseID: x.ResponseID, StreamsOnly: x.IsStream, Limit: 100}
		testenv.AssertEqual(t, []store.Exchange{listed}, mustSucceed(s.ListExchanges(t.Context(), q)))
	}
	for _, counts := range mustSucceed(s.GetRuleCounts(t.Context())) {
		fmt.Fprintf(&dump, "%s\n", mustSucceed(json.Marshal(counts)))
	}
	testenv.AssertGolden(t, "testdata/release-1.golden", dump.String())
	testenv.AssertEqual(t, 2, len(s.listRuleFindings("error-envelope")))
}

func TestOpenReadsAllOfRelease1(t *testing.T) { assertRelease1Contents(t, openRelease1(t)) }

func TestMigrationsGiveNewAndReleasedFilesTheSameSchema(t *testing.T) {
	getSchema := func(s *testStore) (schema string) {
		testenv.RequireNoError(t, s.readDatabase(t.Context(), func(tx *sql.Tx) error {
			return tx.QueryRow(`SELECT group_concat(sql, char(10) ORDER BY name) FROM sqlite_schema`).Scan(&schema)
		}))
		return schema
	}
	testenv.AssertEqual(t, getSchema(openRelease1(t)), getSchema(mustOpenStore(t, filepath.Join(t.TempDir(), "new"))))
}

func TestMigrateSchemaRunsOnceAndIsAtomic(t *testing.T) {
	released := slices.Clip(migrations)
	t.Cleanup(func() { migrations = released })
	migrations = append(released, `CREATE TABLE later (n); INSERT INTO later VALUES (1)`) //nolint:gocritic // released must not change
	s := openRelease1(t)
	assertRelease1Contents(t, s)
	testenv.AssertEqual(t, 1, s.countRows("later"))

	before := mustSucceed(os.ReadFile(string(s.file)))
	migrations = append(migrations, `DELETE FROM findings; DROP TABLE absent`)
	s.flushBatch()
	s.assertLog("no such table: absent")
	if !slices.Equal(before, mustSucceed(os.ReadFile(string(s.file)))) {
		t.Error("a failed migration modified the file")
	}
}
