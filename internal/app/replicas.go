package app

import (
	"cmp"
	"os"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
	"github.com/uhp-probe/uhp-probe/internal/store/redis"
	"github.com/uhp-probe/uhp-probe/rules"
)

func (s *service) joinReplicas() error {
	if s.config.Redis == "" {
		return nil
	}
	s.recent = memory.New()
	r, err := redis.JoinGroup(redis.Options{
		URL: s.config.Redis, Name: newReplicaName(), GetReport: s.buildReport, FactTypes: rules.Builtin.FactTypes,
		LocalStore: s.recent, Losses: &s.losses, Log: s.console, OnSuperseding: s.retractSuperseded,
	})
	if err != nil {
		return err
	}
	s.engineConfig.Store, s.sharedBudget, s.getOverview, s.peers = r, r.ClaimQuota, r.GetMergedReport, r.Peers
	s.onClose(r.Close)
	return nil
}

// retractSuperseded retracts the local symptom, if any, of a cause that another replica has found.
func (p *pipeline) retractSuperseded(cause *finding.Finding) {
	if !p.policy.RetractSuperseded(cause) {
		return
	}
	p.console.Infof("retracted %s in exchange %s: another replica found its cause, %s", cause.Supersedes, cause.Evidence.Exchange, cause.Rule)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.engines {
		e.SupersedeOutcome(cause)
	}
}

// newReplicaName is the machine's name and the prefix of this run's exchange ids.
func newReplicaName() string {
	host, _ := os.Hostname()
	run, _, _ := strings.Cut(traffic.NewID(), "-")
	return cmp.Or(host, "unnamed") + "/" + run
}
