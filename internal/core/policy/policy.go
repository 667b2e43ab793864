// Package policy applies severity overrides, suppressions, the baseline and the list of unsupported capabilities
// to each finding, before any output receives it.
package policy

import (
	"fmt"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
)

// Options configures a Policy.
type Options struct {
	Settings
	Baseline Baseline
	// Unsupported lists the capabilities that the user declares the server not to support.
	Unsupported []string
}

// Policy is a finding.Sink that filters and annotates findings for the next Sink.
type Policy struct {
	next       finding.Sink
	logWarning func(format string, args ...any)
	baseline   Baseline
	// missingCapabilities maps a rule ID to the unsupported capability that the rule needs.
	missingCapabilities map[string]string

	mu          sync.Mutex
	settings    Settings
	matchCounts map[suppressionKey]int64
	// loggedExpiries is the set of suppressions whose expiry has been logged.
	loggedExpiries map[Suppression]bool
	unsupported    []UnsupportedCapability
	provisional    *lru.Cache[finding.RuleInExchange, []*finding.Finding]
}

// suppressionKey identifies a suppression across reloads, which may change its reason or expiry.
type suppressionKey struct{ rule, route string }

// New returns a policy for the rules in catalog. It calls logWarning, which must not block, for each expired
// suppression, each unsupported capability that discovery declares true, and a baseline without paths.
func New(catalog finding.Catalog, options Options, next finding.Sink, logWarning func(format string, args ...any)) *Policy {
	p := &Policy{
		next:                next,
		logWarning:          logWarning,
		baseline:            options.Baseline,
		missingCapabilities: map[string]string{},
		matchCounts:         map[suppressionKey]int64{},
		loggedExpiries:      map[Suppression]bool{},
		provisional:         lrucache.New[finding.RuleInExchange, []*finding.Finding](finding.MaxProvisional),
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(options.Unsupported))) {
		p.unsupported = append(p.unsupported, UnsupportedCapability{Capability: name, Discovery: Unseen})
	}
	for _, r := range catalog {
		if slices.Contains(options.Unsupported, r.Capability) {
			p.missingCapabilities[r.ID] = r.Capability
		}
	}
	if p.baseline.lacksPaths() {
		logWarning("the baseline is from a version without JSON paths, so it also hides new faults in other members: write it again")
	}
	p.Reload(options.Settings)
	return p
}

// Reload atomically replaces the levels and the suppressions. Earlier findings are not affected.
func (p *Policy) Reload(s Settings) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.settings = s
	for _, suppression := range s.Suppressions {
		p.checkActive(suppression)
	}
}

// checkActive reports whether s has not expired, and otherwise logs the expiry once. It uses the current time and
// not the time of the finding, so that replaying an old recording does not reactivate s.
func (p *Policy) checkActive(s Suppression) bool {
	if !s.isExpired(time.Now()) {
		return true
	}
	if !p.loggedExpiries[s] {
		p.loggedExpiries[s] = true
		p.logWarning("the suppression of %s expired on %s, so its findings count again", s.FormatName(), s.ExpiresAt.Format(time.DateOnly))
	}
	return false
}

// OnStreamOpen implements finding.Sink.
func (p *Policy) OnStreamOpen(x *finding.Exchange) { p.next.OnStreamOpen(x) }

// OnStreamIdentified implements finding.Sink.
func (p *Policy) OnStreamIdentified(x *finding.Exchange) { p.next.OnStreamIdentified(x) }

// OnMeasurement implements finding.Sink.
func (p *Policy) OnMeasurement(name finding.Measurement, value time.Duration) {
	p.next.OnMeasurement(name, value)
}

// OnFinding implements finding.Sink.
func (p *Policy) OnFinding(f *finding.Finding) {
	if annotated := *f; p.annotateFinding(&annotated) {
		p.next.OnFinding(&annotated)
		if f.IsProvisional {
			p.recordProvisional(&annotated)
		}
		p.RetractSuperseded(f)
	}
}

// IsRuleDisabled reports whether the findings of a rule are dropped.
func (p *Policy) IsRuleDisabled(rule string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.isDisabledLocked(rule)
}

func (p *Policy) isDisabledLocked(rule string) bool {
	return p.settings.Levels[rule] == Off || p.missingCapabilities[rule] != ""
}

// annotateFinding sets the severity, baseline flag and suppression reason of f. It returns false if f must be
// dropped.
func (p *Policy) annotateFinding(f *finding.Finding) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isDisabledLocked(f.Rule) {
		return false
	}
	if level := p.settings.Levels[f.Rule]; level != "" {
		f.Severity = finding.Severity(level)
	}
	f.IsInBaseline = p.baseline.containsFinding(f)
	for _, s := range p.settings.Suppressions {
		if s.matchesFinding(f) && p.checkActive(s) {
			p.matchCounts[suppressionKey{s.Rule, s.Route}]++
			if f.SuppressionReason == "" {
				f.SuppressionReason = s.Reason
			}
		}
	}
	return true
}

// OnExchangeEnd implements finding.Sink.
func (p *Policy) OnExchangeEnd(x *finding.Exchange) {
	p.next.OnExchangeEnd(x)
	if x.Capabilities != nil {
		p.compareWithDiscovery(x.Capabilities)
	}
}

func (p *Policy) compareWithDiscovery(declared map[string]bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, c := range p.unsupported {
		switch {
		case c.Discovery == Contradicted:
		case declared[c.Capability]:
			p.unsupported[i].Discovery = Contradicted
			p.logWarning("%s", c.FormatContradiction())
		default:
			p.unsupported[i].Discovery = Confirmed
		}
	}
}

// GetStatus returns a snapshot of the effects of the policy.
func (p *Policy) GetStatus() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := Status{SkipReasons: map[string]string{}, Unsupported: slices.Clone(p.unsupported)}
	for rule, capability := range p.missingCapabilities {
		status.SkipReasons[rule] = fmt.Sprintf("%s is listed as unsupported", capability)
	}
	for rule, level := range p.settings.Levels {
		if level == Off {
			status.SkipReasons[rule] = "turned off in the config"
		}
	}
	for _, s := range p.settings.Suppressions {
		usage := SuppressionUsage{Suppression: s, State: Used, MatchCount: p.matchCounts[suppressionKey{s.Rule, s.Route}]}
		if s.isExpired(time.Now()) {
			usage.State = Expired
		} else if usage.MatchCount == 0 {
			usage.State = Unused
		}
		status.Suppressions = append(status.Suppressions, usage)
	}
	return status
}
