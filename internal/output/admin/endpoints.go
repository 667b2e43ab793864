package admin

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

// An endpoint is a handler that returns the value to encode as the JSON response.
type endpoint func(*http.Request) (any, error)

func (handle endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch value, err := handle(r); {
	case err == nil:
		writeJSON(w, http.StatusOK, value)
	case errors.Is(err, errBadParameter):
		writeError(w, http.StatusBadRequest, err.Error())
	case errors.Is(err, store.ErrNotFound):
		writeError(w, http.StatusNotFound, err.Error())
	default:
		writeError(w, http.StatusServiceUnavailable, fmt.Sprintf("cannot read the history: %v", err))
	}
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, value, outfile.JSONOptions) // fails only if the client has disconnected
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, api.ErrorResponse{Error: message})
}

func (s *Server) getStatus(*http.Request) (any, error) {
	status := api.NewStatus(s.options.BuildReport())
	status.Live, status.History = s.options.Live, s.options.History != nil
	status.WaitingCount = s.countWaitingExchanges()
	if n := s.GetEvictedCount(); n > 0 && !status.History {
		status.Notes = append(status.Notes, fmt.Sprintf("the web UI omits %d of the exchanges: it retains the latest, and the first of each finding", n))
	}
	return status, nil
}

func (s *Server) getCatalog(*http.Request) (any, error) { return api.NewCatalog(s.options.Rules), nil }

func (s *Server) getCounters(r *http.Request) (any, error) {
	if s.options.GetRuleCounts == nil {
		return nil, errors.New("this command has no history")
	}
	ruleCounts, err := s.options.GetRuleCounts(r.Context())
	return map[string]any{"rules": ruleCounts}, err
}

func (s *Server) getExchange(r *http.Request) (any, error) {
	var from int
	if err := parseParameters(r, parameters{"from": bindInt(&from, 0, math.MaxInt32)}); err != nil {
		return nil, err
	}
	x, err := s.getRunExchange(r.Context(), r.PathValue("id"))
	if err != nil && s.options.History != nil {
		x, err = s.options.History.GetExchange(r.Context(), r.PathValue("id"))
	}
	if errors.Is(err, store.ErrNotFound) && s.options.Peers != nil {
		x, err = s.options.Peers.GetExchange(r.Context(), r.PathValue("id"))
	}
	if err != nil {
		return nil, err
	}
	// One replica can report a finding for an exchange that another replica proxied.
	s.pollPeerFindings()
	x.Findings = deleteDuplicates(slices.Concat(x.Findings, s.GetExchangeFindings(x.ID), s.clusterFindings.GetExchangeFindings(x.ID)), api.GetFindingID)
	x.Findings = s.deleteRetracted(x.Findings)
	result := api.NewExchange(x)
	result.Timeline = api.NewTimeline(x.Timeline, from)
	return result, nil
}

func (s *Server) searchExchanges(r *http.Request) (any, error) {
	q, stores, err := s.parseSearch(r)
	if err != nil {
		return nil, err
	}
	pending := s.searchPendingExchanges(q)
	matches, err := searchStores(r.Context(), stores, q, store.Store.ListExchanges)
	if responseID := cmp.Or(q.ResponseID, q.IDPrefix); err == nil && responseID != "" && s.options.Peers != nil {
		if x, err := s.options.Peers.GetStream(r.Context(), responseID); err == nil && q.MatchesExchange(x) {
			matches = append(matches, x)
		}
	}
	return api.NewExchanges(q.SelectLatestExchanges(deleteDuplicates(append(matches, pending...), getExchangeID))), err
}

func getExchangeID(x store.Exchange) string { return x.ID }

func (s *Server) searchFindings(r *http.Request) (any, error) {
	q, stores, err := s.parseSearch(r)
	if err != nil {
		return nil, err
	}
	s.pollPeerFindings()
	matches, err := searchStores(r.Context(), stores, q, store.Store.ListFindings)
	return api.Findings{Findings: q.SelectLatestFindings(s.deleteRetracted(deleteDuplicates(matches, api.GetFindingID)))}, err
}

// parseSearch returns the query of r and the stores to run it on: the memory stores, and then the history.
func (s *Server) parseSearch(r *http.Request) (q store.Query, stores []store.Store, err error) {
	withHistory := true
	setters := newQueryParameters(&q)
	setters["history"] = bindBool(&withHistory)
	if err := parseParameters(r, setters); err != nil {
		return q, nil, err
	}
	stores = []store.Store{s.Store, s.clusterFindings}
	if withHistory && s.options.History != nil {
		stores = append(stores, s.options.History)
	}
	return q, stores, nil
}

// searchStores runs queryStore on each store. The results can contain duplicates, because the history also holds part
// of this run.
func searchStores[T any](
	ctx context.Context, stores []store.Store, q store.Query, queryStore func(store.Store, context.Context, store.Query) ([]T, error),
) (matches []T, err error) {
	for _, store := range stores {
		results, err := queryStore(store, ctx, q)
		if err != nil {
			return nil, err
		}
		matches = append(matches, results...)
	}
	return matches, nil
}

// deleteDuplicates keeps the first item with each ID. It modifies items in place.
func deleteDuplicates[T any, ID comparable](items []T, getID func(T) ID) []T {
	seen := map[ID]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		id := getID(item)
		isDuplicate := seen[id]
		seen[id] = true
		return isDuplicate
	})
}
