package admin

import (
	"context"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

// Peers provides the data of the peer replicas. Every method has a short timeout.
type Peers interface {
	// PollFindings calls handle for each finding published since the last call, with the number of findings missed
	// before it.
	PollFindings(handle func(f *finding.Finding, missed uint64))
	GetExchange(ctx context.Context, id string) (store.Exchange, error)
	GetStream(ctx context.Context, responseID string) (store.Exchange, error)
}

// OnFinding implements finding.Sink.
func (s *Server) OnFinding(f *finding.Finding) {
	s.Store.OnFinding(f)
	s.clusterFindings.RelayFinding(f)
}

// OnRetraction implements finding.Sink.
func (s *Server) OnRetraction(f *finding.Finding) {
	s.retractedIDs.Add(api.GetFindingID(f), struct{}{})
	s.Store.OnRetraction(f)
	s.clusterFindings.RelayFinding(f)
}

// deleteRetracted modifies findings in place.
func (s *Server) deleteRetracted(findings []*finding.Finding) []*finding.Finding {
	return slices.DeleteFunc(findings, func(f *finding.Finding) bool { return f.IsRetracted || s.retractedIDs.Contains(api.GetFindingID(f)) })
}

// pollPeerFindings stores the peers' new findings in clusterFindings. They are kept out of s.Store, where they
// would evict this run's findings and appear in its report.
func (s *Server) pollPeerFindings() {
	if s.options.Peers != nil {
		s.options.Peers.PollFindings(func(f *finding.Finding, missed uint64) {
			s.clusterFindings.RecordMissedFindings(missed)
			if f.IsRetracted {
				s.retractedIDs.Add(api.GetFindingID(f), struct{}{})
				s.clusterFindings.OnRetraction(f)
			} else {
				s.clusterFindings.OnFinding(f)
			}
		})
	}
}
