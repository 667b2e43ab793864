package admin

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

// exchangeSubscription sends changed exchanges. Under load it samples: only the latest of each poll interval are
// sent.
type exchangeSubscription struct {
	server  *Server
	query   store.Query
	version uint64
	// hasOpen is set if the last message had an open exchange. The next is then sent even if it is empty.
	hasOpen bool
}

func (*exchangeSubscription) getPollInterval() time.Duration { return 500 * time.Millisecond }

func (f *exchangeSubscription) sendPending(send func(string, any) bool, _ bool) bool {
	pending := f.server.searchPendingExchanges(f.query)
	changed, version := f.server.ListChanged(f.query, f.version)
	changed = deleteDuplicates(append(changed, pending...), getExchangeID)
	if len(changed) == 0 && !f.hasOpen || send("", api.NewExchanges(changed)) {
		f.version, f.hasOpen = version, slices.ContainsFunc(changed, func(x store.Exchange) bool { return x.Ending == "" })
	}
	return true
}

// findingSubscription sends every finding once, and reports the number that were evicted first.
type findingSubscription struct {
	server *Server
	query  store.Query
	// An event ID is idPrefix, which identifies the run, followed by readCount.
	idPrefix     string
	readCount    uint64
	hasSentBatch bool
}

// newFindingSubscription resumes after lastID. If lastID is from another run, it starts at this run's first
// finding.
func (s *Server) newFindingSubscription(q store.Query, lastID string) *findingSubscription {
	f := &findingSubscription{server: s, query: q, idPrefix: strconv.FormatInt(s.started.UnixNano(), 36) + "-"}
	if count, isThisRun := strings.CutPrefix(lastID, f.idPrefix); isThisRun {
		f.readCount, _ = strconv.ParseUint(count, 10, 64) // zero if count is malformed
	}
	return f
}

func (*findingSubscription) getPollInterval() time.Duration { return 100 * time.Millisecond }

func (f *findingSubscription) sendPending(send func(string, any) bool, isClosing bool) bool {
	f.server.pollPeerFindings()
	for {
		findings, missed, read := f.server.clusterFindings.ListFindingsAfter(f.readCount, f.query.Limit)
		isCaughtUp := len(findings) < f.query.Limit
		batch := api.Batch{
			Started: f.server.started, Sent: f.server.options.Now().UTC(), Missed: missed, Last: isClosing && isCaughtUp,
		}
		findings = slices.DeleteFunc(findings, func(found *finding.Finding) bool { return !f.query.MatchesFinding(found) })
		batch.Retracted = slices.DeleteFunc(slices.Clone(findings), func(found *finding.Finding) bool { return !found.IsRetracted })
		batch.Findings = f.server.deleteRetracted(findings)
		shouldSend := len(batch.Findings)+len(batch.Retracted) > 0 || missed > 0 || batch.Last || !f.hasSentBatch
		if shouldSend && !send(f.idPrefix+strconv.FormatUint(read, 10), batch) {
			return false
		}
		f.readCount, f.hasSentBatch = read, true
		if isCaughtUp {
			return true
		}
	}
}
