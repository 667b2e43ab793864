package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

const (
	readRoute = "GET /v1/responses/{id}"
	taskRoute = "POST /v1/responses"
)

var epoch = time.Now().UTC()

// testStore is a Store without a background writer: tests flush it explicitly.
type testStore struct {
	*Store
	t          testing.TB
	losses     loss.Counter
	ruleCounts []finding.RuleCounts

	logMu sync.Mutex
	log   []string
}

func (s *testStore) Infof(format string, args ...any) {
	s.logMu.Lock()
	defer s.logMu.Unlock()
	s.log = append(s.log, fmt.Sprintf(format, args...))
}

func (s *testStore) Warnf(format string, args ...any) { s.Infof("warning: "+format, args...) }

func openTestStore(t testing.TB, dir string, overrides ...func(*Options)) (s *testStore, err error) {
	s = &testStore{t: t}
	o := Options{
		Dir: dir, MaxAge: 30 * 24 * time.Hour, MaxSize: 512 << 20,
		GetRuleCounts: func() []finding.RuleCounts { return s.ruleCounts }, Losses: &s.losses, Log: s,
	}
	for _, f := range overrides {
		f(&o)
	}
	if s.Store, err = Open(o); err != nil {
		return nil, err
	}
	return s, s.Close(context.Background())
}

func mustOpenStore(t testing.TB, dir string, overrides ...func(*Options)) *testStore {
	t.Helper()
	return mustSucceed(openTestStore(t, dir, overrides...))
}

func setMinSize(o *Options) { o.MaxSize = MinSize }

func mustSucceed[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// mustFlush flushes the batch, and stops the test if anything has been logged.
func (s *testStore) mustFlush() {
	s.t.Helper()
	if s.flushBatch(); len(s.log) > 0 {
		s.t.Fatal(s.log)
	}
}

// assertLog checks that the log has one line for each expected substring, in order.
func (s *testStore) assertLog(expected ...string) {
	s.t.Helper()
	for i := range max(len(expected), len(s.log)) {
		if i >= len(expected) || i >= len(s.log) || !strings.Contains(s.log[i], expected[i]) {
			s.t.Fatalf("log = %q, expected %q", s.log, expected)
		}
	}
}

func (s *testStore) hasExchange(id string) bool {
	_, err := s.GetExchange(s.t.Context(), id)
	return err == nil
}

func (s *testStore) listRuleFindings(rule string) []*finding.Finding {
	return mustSucceed(s.ListFindings(s.t.Context(), store.Query{Rule: rule, Limit: 1 << 20}))
}

func (s *testStore) getFileSize() int64 { return mustSucceed(os.Stat(string(s.file))).Size() }

func (s *testStore) countRows(table string) (n int) {
	s.t.Helper()
	testenv.RequireNoError(s.t, s.readDatabase(s.t.Context(), func(tx *sql.Tx) error { return tx.QueryRow(`SELECT count(*) FROM ` + table).Scan(&n) }))
	return n
}

func (s *testStore) addFailure(x *finding.Exchange, rule string) {
	s.OnFinding(newFinding(x, rule))
	s.OnExchangeEnd(x)
}

func execSQL(t testing.TB, path, statements string) {
	t.Helper()
	db := mustSucceed(sql.Open("sqlite", path))
	defer db.Close()
	if _, err := db.Exec(statements); err != nil {
		t.Fatal(err)
	}
}

// newExchange returns exchange n of a run at 20,000 a second. Its response ID has as much entropy as a real one.
func newExchange(n int) *finding.Exchange {
	hash := uint64(n+1) * 0x9e3779b97f4a7c15
	id := fmt.Sprintf("resp_%016x%016x", hash, hash*hash)
	return &finding.Exchange{
		ID: fmt.Sprint("k3f7qa-", n), Start: epoch.Add(time.Duration(n) * 50 * time.Microsecond), Method: "GET", Host: "uhp.test:8080",
		Path: "/v1/responses/" + id, Route: readRoute, IsUHP: true, Status: 200, ResponseID: id,
		HeaderLatency: time.Duration(hash >> 44), Duration: time.Duration(hash>>44) + 5000, WireSize: 2048, Ending: traffic.Complete,
	}
}

func newStream(n, events int) *finding.Exchange {
	x := newExchange(n)
	x.Route, x.Timeline, x.EventCount, x.FirstEventLatency, x.LongestGap = taskRoute, new(timeline.Timeline), events, time.Millisecond, time.Second
	for i := range events {
		at := time.Duration(i+1) * time.Millisecond
		x.Timeline.Add(timeline.Entry{Kind: timeline.Chunk, Offset: at, Size: uint32(100 + i)})
		x.Timeline.Add(timeline.Entry{Kind: timeline.Text, Offset: at, Size: uint32(90 + i)})
	}
	return x
}

func newFinding(x *finding.Exchange, rule string) *finding.Finding {
	return &finding.Finding{
		Rule: rule, Severity: finding.Violation, Blame: finding.Server, Cause: "cause", Route: x.Route,
		Summary: "summary", Fix: strings.Repeat("Remediation text. ", 10), Spec: "streaming §1",
		Evidence: finding.Evidence{At: x.Start, Exchange: x.ID, Request: x.Method + " " + x.Path, ResponseID: x.ResponseID},
	}
}
