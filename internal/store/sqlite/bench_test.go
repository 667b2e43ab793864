package sqlite

import (
	"fmt"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

// exchangesPerBatch is the batch size at 20,000 requests a second.
const exchangesPerBatch = int(20_000 * flushInterval / time.Second)

// BenchmarkStore measures the cost of an exchange from the sink to the commit, with the file at MaxSize.
func BenchmarkStore(b *testing.B) {
	for _, c := range []struct {
		name        string
		batchSize   int
		newExchange func(int) *finding.Exchange
		addExchange func(*testStore, *finding.Exchange)
	}{
		{"clean", exchangesPerBatch, newExchange, (*testStore).OnExchangeEnd},
		{"stream of 1000 events", 100, func(n int) *finding.Exchange { return newStream(n, 1000) }, (*testStore).OnExchangeEnd},
		{"failed", maxFindingsPerKey, newExchange, func(s *testStore, x *finding.Exchange) { s.addFailure(x, "rule") }},
		{"alone in its batch", 1, newExchange, (*testStore).OnExchangeEnd},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := mustOpenStore(b, b.TempDir(), func(o *Options) { o.MaxSize = 16 << 20 })
			exchanges := make([]*finding.Exchange, c.batchSize)
			for n := 0; b.Loop(); n++ {
				if n%c.batchSize == 0 {
					b.StopTimer()
					for i := range exchanges {
						exchanges[i] = c.newExchange(n + i)
					}
					b.StartTimer()
				}
				if c.addExchange(s, exchanges[n%c.batchSize]); n%c.batchSize == c.batchSize-1 {
					s.mustFlush()
				}
			}
		})
	}
}

// BenchmarkSearch searches a million exchanges, of which 5% have a finding.
func BenchmarkSearch(b *testing.B) {
	const total, rareRoute = 1_000_000, "GET /v1/uhp"
	s := mustOpenStore(b, b.TempDir())
	for n := range total {
		x := newExchange(n)
		if n%5000 == 1 {
			x.Route = rareRoute
		}
		if n%20 == 0 {
			s.addFailure(x, fmt.Sprint("rule-", n%7))
		} else {
			s.OnExchangeEnd(x)
		}
		if n%exchangesPerBatch == exchangesPerBatch-1 {
			s.mustFlush()
		}
	}
	b.Logf("%d MiB", s.getFileSize()>>20)
	oldest, middle := newExchange(2), newExchange(total/2)
	for name, q := range map[string]store.Query{
		"latest": {}, "time": {Since: oldest.Start, Until: middle.Start}, "rule": {Rule: "rule-3"}, "failed": {FailedOnly: true},
		"rare route": {Route: rareRoute}, "unused route": {Route: taskRoute}, "response id": {ResponseID: oldest.ResponseID},
		"id prefix": {IDPrefix: oldest.ResponseID[:12]}, "whole id as prefix": {IDPrefix: oldest.ResponseID}, "state": {State: finding.Suppressed},
	} {
		q.Limit = 100
		b.Run("exchanges by "+name, func(b *testing.B) {
			for b.Loop() {
				mustSucceed(s.ListExchanges(b.Context(), q))
			}
		})
		b.Run("findings by "+name, func(b *testing.B) {
			for b.Loop() {
				mustSucceed(s.ListFindings(b.Context(), q))
			}
		})
	}
	b.Run("exchange id", func(b *testing.B) {
		for b.Loop() {
			mustSucceed(s.GetExchange(b.Context(), oldest.ID))
		}
	})
	b.Run("start-up", func(b *testing.B) {
		for b.Loop() {
			testenv.RequireNoError(b, s.file.checkUsable())
		}
	})
}
