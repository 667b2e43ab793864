package memory

import (
	"strconv"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

func newEndedExchange(id string) *finding.Exchange {
	return &finding.Exchange{ID: id, Start: time.Now(), Ending: traffic.Complete}
}

func newFinding(rule, id string) *finding.Finding {
	return &finding.Finding{Rule: rule, Evidence: finding.Evidence{Exchange: id}}
}

func TestStoreEvictsWithinOneClass(t *testing.T) {
	s := New()
	s.OnStreamOpen(&finding.Exchange{ID: "open", Timeline: new(timeline.Timeline)})
	s.OnExchangeEnd(newEndedExchange("rare"))
	s.OnFinding(newFinding("rare", "rare"))
	for i := range 5000 {
		id := "repeated" + strconv.Itoa(i)
		s.OnFinding(newFinding("repeated", id))
		s.OnExchangeEnd(newEndedExchange(id))
	}
	for i := range 5000 {
		s.OnExchangeEnd(newEndedExchange("plain" + strconv.Itoa(i)))
	}
	for id, expected := range map[string]bool{
		"open": true, "rare": true, "repeated4": true, "repeated5": false, "repeated4000": true, "plain3999": false, "plain4000": true,
	} {
		if _, err := s.GetExchange(t.Context(), id); (err == nil) != expected {
			t.Errorf("%s: retained = %t, expected %t", id, err == nil, expected)
		}
	}
	if expected := 1 + 1 + examplesPerKey + 1000 + 1000; len(s.byID) != expected {
		t.Errorf("%d entries, expected %d", len(s.byID), expected)
	}
}

func TestStoreLimitsTimelineEntries(t *testing.T) {
	s, full := New(), new(timeline.Timeline)
	for range timeline.MaxEntries {
		full.Add(timeline.Entry{})
	}
	for i := range 10 {
		x := newEndedExchange(strconv.Itoa(i))
		x.Timeline = full
		s.OnExchangeEnd(x)
	}
	if retained, _ := s.ListExchanges(t.Context(), store.Query{Limit: 10}); len(retained) != 4 || retained[0].ID != "9" {
		t.Errorf("retained %d full timelines, expected the latest 4", len(retained))
	}
}

func TestListChangedReturnsOpenStreamsAndUpdatedExchanges(t *testing.T) {
	s, all := New(), store.Query{Limit: 10}
	s.OnStreamOpen(&finding.Exchange{ID: "open", Timeline: new(timeline.Timeline)})
	s.OnExchangeEnd(newEndedExchange("unchanged"))
	s.OnExchangeEnd(newEndedExchange("failed"))
	_, version := s.ListChanged(all, 0)
	s.OnFinding(newFinding("late", "failed"))
	s.OnFinding(newFinding("early", "unfinished"))
	changed, _ := s.ListChanged(all, version)
	if len(changed) != 2 || changed[0].ID != "open" || changed[1].ID != "failed" || len(changed[1].Findings) != 1 {
		t.Errorf("changed: %+v", changed)
	}
}

func TestListFindingsAfterCountsOverwrittenEntries(t *testing.T) {
	s := New()
	for i := range FindingsLogSize + 10 {
		s.OnFinding(newFinding("r", strconv.Itoa(i)))
	}
	if actual, missed, next := s.ListFindingsAfter(3, 2); next != 12 || missed != 7 || len(actual) != 2 || actual[0].Evidence.Exchange != "10" {
		t.Errorf("missed %d, then %+v", missed, actual)
	}
	if actual, missed, _ := s.ListFindingsAfter(FindingsLogSize+10, 2); missed != 0 || len(actual) != 0 {
		t.Errorf("at the end: missed %d, then %+v", missed, actual)
	}
}

func BenchmarkOnExchangeEnd(b *testing.B) {
	s, exchanges := New(), make([]*finding.Exchange, 1<<14)
	for i := range exchanges {
		exchanges[i] = newEndedExchange(traffic.NewID())
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		s.OnExchangeEnd(exchanges[i%len(exchanges)])
	}
}
