package policy

import "github.com/uhp-probe/uhp-probe/internal/core/finding"

// recordProvisional retains f for RetractSuperseded.
func (p *Policy) recordProvisional(f *finding.Finding) {
	p.mu.Lock()
	defer p.mu.Unlock()
	earlier, _ := p.provisional.Peek(f.GetRuleInExchange())
	p.provisional.Add(f.GetRuleInExchange(), append(earlier, f))
}

// RetractSuperseded retracts the provisional findings that cause supersedes, and reports whether there was one. cause
// may come from another replica.
func (p *Policy) RetractSuperseded(cause *finding.Finding) bool {
	key := finding.RuleInExchange{Rule: cause.Supersedes, Exchange: cause.Evidence.Exchange}
	p.mu.Lock()
	symptoms, isFound := p.provisional.Peek(key)
	p.provisional.Remove(key)
	p.mu.Unlock()
	for _, symptom := range symptoms {
		retraction := *symptom
		retraction.IsRetracted = true
		p.OnRetraction(&retraction)
	}
	return isFound
}

// OnRetraction implements finding.Sink.
func (p *Policy) OnRetraction(f *finding.Finding) { p.next.OnRetraction(f) }
