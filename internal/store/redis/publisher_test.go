package redis

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/store"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
)

// testPublisher is a publisher with the sinks that it reads from.
type testPublisher struct {
	*publisher
	sinks finding.Sinks
}

func newTestPublisher(t *testing.T) (testPublisher, *Peers) {
	client, collector, store := connectRedis(t, testenv.NewRedis(t).Start()), new(report.Collector), memory.New()
	p := newPublisher(client, Options{Name: "publisher", LocalStore: store, Losses: new(loss.Counter), GetReport: func() *report.Report {
		return &report.Report{Findings: collector.ListAggregates()}
	}})
	return testPublisher{p, finding.Sinks{collector, store}}, newPeers(client, "viewer")
}

// addFailedExchange records a finding and the end of its exchange.
func (p testPublisher) addFailedExchange(rule, id string, entries *timeline.Timeline) {
	p.sinks.OnFinding(&finding.Finding{Rule: rule, Evidence: finding.Evidence{Exchange: id}})
	p.sinks.OnExchangeEnd(&finding.Exchange{ID: id, Start: time.Now(), Ending: traffic.Complete, Timeline: entries})
}

// pollExchangeIDs returns the exchange ID of each new finding.
func (o *Peers) pollExchangeIDs() (ids []string, missed uint64) {
	o.fetchedAt = time.Time{}
	o.PollFindings(func(f *finding.Finding, n uint64) { ids, missed = append(ids, f.Evidence.Exchange), missed+n })
	return ids, missed
}

func TestPublisherDeliversEachFindingOnceDespiteRedisFailures(t *testing.T) {
	p, viewer := newTestPublisher(t)
	assertPublished := func(step string, expected ...string) {
		t.Helper()
		p.publishFindings()
		if actual, missed := viewer.pollExchangeIDs(); !slices.Equal(actual, expected) || missed > 0 {
			t.Errorf("%s: received %q and missed %d, expected %q", step, actual, missed, expected)
		}
	}
	p.addFailedExchange("rule", "a", nil)
	assertPublished("first round", "a")
	if own, _ := newPeers(p.redis, "publisher").pollExchangeIDs(); own != nil {
		t.Errorf("the publisher received its own findings %q", own)
	}
	p.publishedCount = 0
	assertPublished("after a write whose response was lost")

	p.redis.ConfigSet(t.Context(), "maxmemory", "1")
	p.addFailedExchange("rule", "b", nil)
	assertPublished("while Redis is full")
	p.redis.ConfigSet(t.Context(), "maxmemory", "0")
	p.redis.FlushAll(t.Context())
	// An entry ID is a timestamp, and FLUSHALL took less time than any real restart. Redis generates IDs above this one.
	laterID := fmt.Sprint(time.Now().Add(time.Second).UnixMilli(), "-0")
	testenv.RequireNoError(t, p.redis.XAdd(t.Context(), &redis.XAddArgs{Stream: findingsKey, ID: laterID, Values: []string{"finding", "{corrupt"}}).Err())
	assertPublished("after Redis restarts empty", "b")
	if all, _ := newPeers(p.redis, "new").pollExchangeIDs(); !slices.Equal(all, []string{"a", "b"}) {
		t.Errorf("a new replica received %q", all)
	}
	if _, err := viewer.GetExchange(t.Context(), "a"); err != nil || len(p.options.Losses.GetCounts()) > 0 {
		t.Errorf("the earlier evidence: %v, with losses %v", err, p.options.Losses.GetCounts())
	}
}

func TestPublisherCountsDroppedRepeatsAndDeliversRareFinding(t *testing.T) {
	p, viewer := newTestPublisher(t)
	const repeatCount = 3000
	for i := range repeatCount {
		if p.addFailedExchange("common", fmt.Sprint(i), nil); i == 100 {
			p.addFailedExchange("rare", "rare", nil)
		}
	}
	p.publishFindings()
	ids, missed := viewer.pollExchangeIDs()
	if len(ids) != maxFindingsPerRound+examplesPerKey+1 || !slices.Contains(ids, "rare") || len(ids)+int(missed) != repeatCount+1 || p.options.Losses.GetCounts()[lossFindingFlood] != int64(missed) {
		t.Errorf("received %d and missed %d, with losses %v", len(ids), missed, p.options.Losses.GetCounts())
	}
	for _, id := range []string{"0", "rare", fmt.Sprint(repeatCount - 1)} {
		if _, err := viewer.GetExchange(t.Context(), id); err != nil {
			t.Errorf("%s: %v", id, err)
		}
	}
}

func TestPublisherWritesOpenStreamAtFindingAndAtEnd(t *testing.T) {
	p, viewer := newTestPublisher(t)
	open := finding.Exchange{ID: "x", Start: time.Now(), Timeline: new(timeline.Timeline)}
	assertPublished := func(events int, ending traffic.Ending) {
		t.Helper()
		open.Timeline.Add(timeline.Entry{Kind: timeline.Text})
		p.publishFindings()
		x, err := viewer.GetExchange(t.Context(), "x")
		testenv.RequireNoError(t, err)
		if entries, _ := x.Timeline.GetEntries(); len(entries) != events || x.Ending != ending || x.Replica != "publisher" || len(x.Findings) != 1 {
			t.Errorf("received %+v with %d events, expected %d", x.Exchange, len(entries), events)
		}
	}
	p.sinks.OnStreamOpen(&open)
	p.sinks.OnFinding(&finding.Finding{Evidence: finding.Evidence{Exchange: "x"}})
	assertPublished(1, "")
	assertPublished(1, "")
	ended := open
	ended.Ending = traffic.Complete
	p.sinks.OnExchangeEnd(&ended)
	assertPublished(3, traffic.Complete)
}

func TestPublisherBoundsEvidenceAndEvictsExamplesLast(t *testing.T) {
	p, viewer := newTestPublisher(t)
	long := new(timeline.Timeline)
	for range timeline.MaxEntries {
		long.Add(timeline.Entry{Kind: timeline.Chunk, Offset: rand.N(time.Hour), Size: rand.Uint32()})
	}
	const streams = 24 // of about 3.7 MB each
	for i := range streams {
		p.addFailedExchange("rule", fmt.Sprintf("%02d", i), long)
		p.publishFindings()
	}
	for id, expected := range map[string]error{"00": nil, "03": nil, "04": store.ErrNotFound, "23": nil} {
		if _, err := viewer.GetExchange(t.Context(), id); !errors.Is(err, expected) {
			t.Errorf("%s: %v, expected %v", id, err, expected)
		}
	}
	size := int64(0)
	for _, id := range p.redis.HKeys(t.Context(), evidenceKey).Val() {
		size += p.redis.HStrLen(t.Context(), evidenceKey, id).Val()
	}
	if size > maxEvidenceBytes || size < maxEvidenceBytes*9/10 {
		t.Errorf("Redis holds %d bytes of evidence", size)
	}
}
