// Package store defines the query interface over stored exchanges and findings.
package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// ErrNotFound reports that an exchange was never stored, or has been evicted.
var ErrNotFound = errors.New("no such exchange")

// A Store executes queries. It is safe for concurrent use. Callers must not modify its results.
type Store interface {
	// ListExchanges returns the latest matches by Start, newest first. It may omit their timelines.
	ListExchanges(context.Context, Query) ([]Exchange, error)
	// ListFindings returns the latest matches by Evidence.At, newest first, without aggregating them.
	ListFindings(context.Context, Query) ([]*finding.Finding, error)
	// GetExchange returns one exchange with its timeline, or ErrNotFound.
	GetExchange(ctx context.Context, id string) (Exchange, error)
}

// Exchange is an exchange with its findings.
type Exchange struct {
	*finding.Exchange
	// IsStream is set for an event stream, even if its timeline was omitted.
	IsStream bool
	Findings []*finding.Finding
	// Replica names the replica that observed the exchange, if that is another process.
	Replica string
}

// Query selects the records that match all of its non-zero fields.
type Query struct {
	// Since and Until bound Start or Evidence.At. Both are inclusive.
	Since, Until time.Time
	Route        string
	ResponseID   string
	// IDPrefix is a prefix of the response ID or of the exchange ID.
	IDPrefix string

	// Rule, Cause, Severity and State select an exchange if one of its findings matches all four.
	Rule     string
	Cause    string
	Severity finding.Severity
	State    finding.State
	// These select only the exchanges that have a finding, and only event streams.
	FailedOnly  bool
	StreamsOnly bool

	// Limit is the maximum number of results. It must be positive.
	Limit int
}

// MatchesExchange reports whether q selects x.
func (q *Query) MatchesExchange(x Exchange) bool {
	if !q.matchesScope(x.Start, x.Route, x.ID, x.ResponseID) || q.StreamsOnly && !x.IsStream {
		return false
	}
	return !q.RequiresFinding() || slices.ContainsFunc(x.Findings, q.matchesKind)
}

// RequiresFinding reports whether q selects only exchanges that have a finding.
func (q *Query) RequiresFinding() bool {
	return q.FailedOnly || q.Rule != "" || q.Cause != "" || q.Severity != "" || q.State != ""
}

// MatchesFinding reports whether q selects f.
func (q *Query) MatchesFinding(f *finding.Finding) bool {
	return q.matchesKind(f) && q.matchesScope(f.Evidence.At, f.Route, f.Evidence.Exchange, f.Evidence.ResponseID)
}

func (q *Query) matchesScope(at time.Time, route, exchangeID, responseID string) bool {
	return matchesFilter(q.Route, route) && matchesFilter(q.ResponseID, responseID) &&
		(strings.HasPrefix(exchangeID, q.IDPrefix) || strings.HasPrefix(responseID, q.IDPrefix)) &&
		(q.Since.IsZero() || !at.Before(q.Since)) && (q.Until.IsZero() || !at.After(q.Until))
}

func (q *Query) matchesKind(f *finding.Finding) bool {
	return matchesFilter(q.Rule, f.Rule) && matchesFilter(q.Cause, f.Cause) && matchesFilter(q.Severity, f.Severity) &&
		matchesFilter(q.State, f.GetState())
}

func matchesFilter[T ~string](filter, actual T) bool { return filter == "" || filter == actual }

// SelectLatestExchanges sorts all in place, newest first, and truncates it to q.Limit.
func (q *Query) SelectLatestExchanges(all []Exchange) []Exchange {
	slices.SortStableFunc(all, func(a, b Exchange) int { return b.Start.Compare(a.Start) })
	return all[:min(len(all), q.Limit)]
}

// SelectLatestFindings sorts all in place, newest first, and truncates it to q.Limit.
func (q *Query) SelectLatestFindings(all []*finding.Finding) []*finding.Finding {
	slices.SortStableFunc(all, func(a, b *finding.Finding) int { return b.Evidence.At.Compare(a.Evidence.At) })
	return all[:min(len(all), q.Limit)]
}
