package facts

import (
	"slices"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Requests that bypass the proxy can also change an object, so comparisons are limited to these intervals.
const (
	// ModificationWindow is short enough that an unobserved change within it is unlikely.
	ModificationWindow = 10 * time.Second
	// ExpiryWindow is short enough that an object does not expire within it.
	ExpiryWindow = 10 * time.Minute
)

// ChangeRequest is a request to change a harness or a share. It is stored at the start and at the end of its
// exchange.
type ChangeRequest struct{ factstore.Metadata }

// NewChangeCollectors returns hooks that store a ChangeRequest for each request to ops, keyed by kind and the ID
// in the path.
func NewChangeCollectors(kind string, ops ...uhp.Op) []engine.Hook {
	recordChange := func(_ *engine.Check, x *engine.Exchange) {
		if id := x.GetPathID(); id != "" {
			x.StoreFact(&ChangeRequest{factstore.Metadata{Keys: []factstore.Key{x.NewKey(kind, id)}}})
		}
	}
	return []engine.Hook{engine.OnStart(recordChange, ops...), engine.OnEnd(recordChange, ops...)}
}

// MayHaveChanged reports whether a third request, to one of ops, may have taken effect between earlier and later.
func MayHaveChanged(history factstore.History, earlier, later factstore.Fact, ops ...uhp.Op) bool {
	from, to := earlier.GetMetadata(), later.GetMetadata()
	return factstore.ContainsFact(history, func(request *ChangeRequest) bool {
		id := request.Source.Exchange
		if !slices.Contains(ops, request.Source.Op) || id == from.Source.Exchange || id == to.Source.Exchange || request.Since.After(to.At) {
			return false
		}
		// With a coarse clock, a change with the same timestamp as earlier may have followed it.
		return !factstore.ContainsFact(history, func(response *ChangeRequest) bool {
			return response.Source.Exchange == id && (response.Source.Status/100 == 4 || IsSuccess(response) && response.At.Before(from.Since))
		})
	})
}

// PrecedesWithin reports whether earlier was observed before the request of later started, by at most limit.
func PrecedesWithin(limit time.Duration, earlier, later factstore.Fact) bool {
	return earlier.GetMetadata().Precedes(later) && later.GetMetadata().Since.Sub(earlier.GetMetadata().At) <= limit
}

// IsSameCaller reports whether the requests of a and b had the same credentials.
func IsSameCaller(a, b factstore.Fact) bool {
	return a.GetMetadata().Source.Caller == b.GetMetadata().Source.Caller
}

// IsStoredUnderTwoKeys reports whether history has f under at least two keys. If not, the store may have evicted
// the other key, and a DeleteRequest with it.
func IsStoredUnderTwoKeys(history factstore.History, f factstore.Fact) bool {
	metadata, keyCount := f.GetMetadata(), 0
	for _, facts := range history {
		if slices.ContainsFunc(facts, func(other factstore.Fact) bool {
			return other.GetMetadata().DedupKey == metadata.DedupKey && other.GetMetadata().Source.Exchange == metadata.Source.Exchange
		}) {
			keyCount++
		}
	}
	return keyCount >= 2
}
