package admin

import (
	"bufio"
	"encoding/json/v2"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
)

type subscriber struct {
	*testing.T
	lines *bufio.Reader
}

func newSubscriber(t *testing.T, body io.Reader) subscriber {
	return subscriber{t, bufio.NewReader(body)}
}

func subscribeToFeed(t *testing.T, s *Server, query string, headers ...string) subscriber {
	response := sendRequest(t, s.GetURL()+"/api/feed?"+query, headers...)
	t.Cleanup(func() { response.Body.Close() })
	return newSubscriber(t, response.Body)
}

func (s subscriber) readMessage(message any) (id string) {
	s.Helper()
	for {
		line, err := s.lines.ReadString('\n')
		testenv.RequireNoError(s, err)
		switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field {
		case "id":
			id = value
		case "data":
			if err := json.Unmarshal([]byte(value), message); err != nil {
				s.Fatal(err)
			}
			return id
		}
	}
}

func (s subscriber) readBatch() (id string, b api.Batch) {
	s.Helper()
	id = s.readMessage(&b)
	return id, b
}

func listExchangeIDs(findings []*finding.Finding) (ids []string) {
	for _, f := range findings {
		ids = append(ids, f.Evidence.Exchange)
	}
	return ids
}

func addFinding(s *Server, rule, exchange string) {
	s.OnFinding(&finding.Finding{Rule: rule, Summary: "two\nlines \xff", Evidence: finding.Evidence{Exchange: exchange}})
}

func TestFeedResumesAndFilters(t *testing.T) {
	s := startServer(t, Options{})
	addFinding(s, "a", "1")
	id, _ := subscribeToFeed(t, s, "").readBatch()
	addFinding(s, "b", "2")
	addFinding(s, "a", "3")
	for _, c := range []struct {
		query, lastID string
		expected      []string
	}{
		{"", id, []string{"2", "3"}},
		{"rule=a", "", []string{"1", "3"}},
		{"", "anotherrun-2", []string{"1", "2", "3"}},
	} {
		if _, b := subscribeToFeed(t, s, c.query, "Last-Event-ID", c.lastID).readBatch(); !slices.Equal(listExchangeIDs(b.Findings), c.expected) {
			t.Errorf("%q after %q: %q, expected %q", c.query, c.lastID, listExchangeIDs(b.Findings), c.expected)
		}
	}
}

func TestCloseFlushesFeed(t *testing.T) {
	s := startServer(t, Options{})
	feed := subscribeToFeed(t, s, "")
	feed.readBatch()
	addFinding(s, "a", "1")
	s.Close(t.Context())
	var ids []string
	for b := (api.Batch{}); !b.Last; ids = append(ids, listExchangeIDs(b.Findings)...) {
		_, b = feed.readBatch()
	}
	if _, err := io.ReadAll(feed.lines); err != nil || !slices.Equal(ids, []string{"1"}) {
		t.Errorf("actual %q, then %v", ids, err)
	}
}

func TestFeedIsNotBlockedByStalledSubscriber(t *testing.T) {
	s := startServer(t, Options{})
	subscribeToFeed(t, s, "limit=10")
	reader := subscribeToFeed(t, s, "limit=10")
	// The total size far exceeds the socket and sse.Server buffers of the subscriber that never reads.
	const total = 3000
	summary := strings.Repeat("x", 8<<10)
	for i := range total {
		s.OnFinding(&finding.Finding{Summary: summary, Evidence: finding.Evidence{Exchange: strconv.Itoa(i)}})
	}
	for n := 0; n < total; {
		_, b := reader.readBatch()
		for _, id := range listExchangeIDs(b.Findings) {
			if id != strconv.Itoa(n) {
				t.Fatalf("finding %s arrived at index %d", id, n)
			}
			n++
		}
	}
}

func TestFeedLimitsExchanges(t *testing.T) {
	s := startServer(t, Options{})
	for i := range 500 {
		s.OnExchangeEnd(&finding.Exchange{ID: strconv.Itoa(i), Ending: traffic.Complete})
	}
	feed := subscribeToFeed(t, s, "stream=exchanges&limit=5")
	var first, second api.Exchanges
	feed.readMessage(&first)
	s.OnExchangeEnd(&finding.Exchange{ID: "next", Ending: traffic.Complete})
	feed.readMessage(&second)
	if len(first.Exchanges) != 5 || first.Exchanges[0].ID != "499" || len(second.Exchanges) != 1 || second.Exchanges[0].ID != "next" {
		t.Errorf("first %+v, then %+v", first, second)
	}
}
