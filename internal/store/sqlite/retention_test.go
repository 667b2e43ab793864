package sqlite

import (
	"fmt"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

func TestRetentionEvictsSuccessesThenMostFrequentKind(t *testing.T) {
	s, rare := mustOpenStore(t, t.TempDir(), setMinSize), newStream(0, 50)
	s.addFailure(rare, "rare")
	late := newStream(1, 50)
	s.OnExchangeEnd(late)
	s.mustFlush()
	s.OnFinding(newFinding(late, "late"))

	n := 1
	writeBatches := func(batches, batchSize int, add func()) {
		for range batches {
			for range batchSize {
				n++
				add()
			}
			if s.mustFlush(); s.getFileSize() > MinSize {
				t.Fatalf("the file has %d bytes", s.getFileSize())
			}
		}
	}
	writeBatches(3, 9000, func() { s.OnExchangeEnd(newExchange(n)) })
	testenv.AssertEqual(t, []bool{false, true, true}, []bool{s.hasExchange(newExchange(2).ID), s.hasExchange(newExchange(n).ID), s.getFileSize() > MinSize*3/4})

	firstOfFlood := n + 1
	writeBatches(4, 400, func() { s.addFailure(newExchange(n), "flood") })
	testenv.AssertEqual(t, []bool{false, true}, []bool{s.hasExchange(newExchange(firstOfFlood).ID), s.hasExchange(newExchange(n).ID)})
	findingCount := s.countRows("findings")
	testenv.AssertEqual(t, findingCount, s.countRows("failures"))

	writeBatches(1, 30000, func() { s.OnExchangeEnd(newExchange(n)) })
	testenv.AssertEqual(t, findingCount, s.countRows("findings"))
	testenv.AssertEqual(t, rare, mustSucceed(s.GetExchange(t.Context(), rare.ID)).Exchange)
	testenv.AssertEqual(t, late, mustSucceed(s.GetExchange(t.Context(), late.ID)).Exchange)
	testenv.AssertEqual(t, 0, len(s.losses.GetCounts()))
}

func TestRetentionShrinksFileAfterMaxSizeIsLowered(t *testing.T) {
	dir := t.TempDir()
	s := mustOpenStore(t, dir)
	for n := range 30000 {
		s.OnExchangeEnd(newExchange(n))
	}
	s.mustFlush()
	testenv.AssertEqual(t, true, s.getFileSize() > MinSize)
	testenv.AssertEqual(t, true, mustOpenStore(t, dir, setMinSize).getFileSize() <= MinSize)
}

func TestRetentionHidesThenDeletesExpiredData(t *testing.T) {
	s := mustOpenStore(t, t.TempDir())
	for n, age := range []time.Duration{48 * time.Hour, time.Hour} {
		success, failure := newExchange(2*n), newExchange(2*n+1)
		success.Start, failure.Start = epoch.Add(-age), epoch.Add(-age)
		s.OnExchangeEnd(success)
		s.addFailure(failure, fmt.Sprint("rule-", n))
		s.mustFlush()
	}
	s.options.MaxAge = 24 * time.Hour
	testenv.AssertEqual(t, 2, len(mustSucceed(s.ListExchanges(t.Context(), store.Query{Limit: 9}))))
	s.mustFlush()
	for _, table := range []string{"blocks", "findings", "failures", "kinds"} {
		testenv.AssertEqual(t, []any{table, 1}, []any{table, s.countRows(table)})
	}
	testenv.AssertEqual(t, []bool{true, true}, []bool{s.hasExchange(newExchange(2).ID), s.hasExchange(newExchange(3).ID)})
}

func TestSaveBlocksMergesPartialBlocks(t *testing.T) {
	s := mustOpenStore(t, t.TempDir())
	const batches, batchSize = 30, 100
	for n := range batches * batchSize {
		if s.OnExchangeEnd(newExchange(n)); n%batchSize == batchSize-1 {
			s.mustFlush()
		}
	}
	if n := s.countRows("blocks"); n > batches/2 {
		t.Errorf("%d blocks", n)
	}
	testenv.AssertEqual(t, batches*batchSize, len(mustSucceed(s.ListExchanges(t.Context(), store.Query{Limit: 1 << 20}))))
}

func TestWriteBufferAcceptsRareFindingWhenFull(t *testing.T) {
	s, success, long := mustOpenStore(t, t.TempDir()), newExchange(0), newStream(1, 1<<15)
	for range 100_000 {
		s.OnExchangeEnd(success)
	}
	for range 40 {
		s.OnExchangeEnd(long)
	}
	for n := range 2 * maxBatchFindings {
		s.OnFinding(newFinding(success, fmt.Sprint("flood-", n%10)))
	}
	rare := newStream(2, 5)
	s.addFailure(rare, "rare")
	testenv.AssertEqual(t, map[string]int64{lossFindingFlood: maxBatchFindings, lossQueueFull: int64(100_040 - s.pending.successCount)}, s.losses.GetCounts())
	s.mustFlush()
	testenv.AssertEqual(t, 1, len(s.listRuleFindings("rare")))
	testenv.AssertEqual(t, rare, mustSucceed(s.GetExchange(t.Context(), rare.ID)).Exchange)
}
