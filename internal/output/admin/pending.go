package admin

import (
	"context"

	"github.com/uhp-probe/uhp-probe/internal/store"
)

// A pending exchange is open and is not an event stream, or not yet. Pending exchanges are read on demand, which costs
// the traffic less than storing each request twice. Read them before the store, so that an exchange that ends in
// between is not missed.

func (s *Server) searchPendingExchanges(q store.Query) []store.Exchange {
	var matches []store.Exchange
	for _, pending := range s.options.ListPendingExchanges() {
		if x := (store.Exchange{Exchange: pending, Findings: s.GetExchangeFindings(pending.ID)}); q.MatchesExchange(x) {
			matches = append(matches, x)
		}
	}
	return q.SelectLatestExchanges(matches)
}

// getRunExchange returns an exchange of this run, pending or stored.
func (s *Server) getRunExchange(ctx context.Context, id string) (store.Exchange, error) {
	if x, err := s.GetExchange(ctx, id); err == nil {
		return x, nil
	}
	for _, pending := range s.options.ListPendingExchanges() {
		if pending.ID == id {
			return store.Exchange{Exchange: pending}, nil
		}
	}
	return s.GetExchange(ctx, id)
}

func (s *Server) countWaitingExchanges() (count int) {
	for _, x := range s.options.ListPendingExchanges() {
		if x.Status == 0 {
			count++
		}
	}
	return count
}
