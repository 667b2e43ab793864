package report

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

const (
	// maxAggregates limits the distinct findings. Beyond it, each rule has one overflow aggregate for all further
	// findings, so that the counts and the exit status stay correct.
	maxAggregates = 4096
	overflowRoute = "(other routes)"
	overflowCause = "various"
	// MaxEvidence limits the Evidence of an aggregate, which has the first exchanges and the latest one.
	MaxEvidence = 5
)

// Aggregate aggregates the findings that have the same finding.Key. It does not embed finding.Finding,
// because that would add to and reorder the members of the JSON report.
type Aggregate struct {
	Rule     string           `json:"rule"`
	Severity finding.Severity `json:"severity"`
	Blame    finding.Blame    `json:"blame"`
	Cause    string           `json:"cause"`
	// Count is the number of exchanges.
	Count int64  `json:"count"`
	Route string `json:"route"`
	// Path is never omitted, because its absence marks a baseline from before paths were part of the key.
	Path      string    `json:"path"`
	Summary   string    `json:"summary"`
	Fix       string    `json:"fix"`
	Spec      string    `json:"spec"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	// Evidence starts with the exchange that Summary describes.
	Evidence          []finding.Evidence `json:"evidence"`
	SuppressionReason string             `json:"suppressed,omitempty"`
	IsInBaseline      bool               `json:"baseline,omitzero"`
	// Replicas lists the replicas that reported the finding. It is set only in a merged report.
	Replicas []string `json:"replicas,omitempty"`
}

// GetKey returns the key that the findings of f share.
func (f *Aggregate) GetKey() finding.Key {
	return finding.Key{Rule: f.Rule, Route: f.Route, Cause: f.Cause, Path: f.Path}
}

// GetExemptionReason returns the reason why f cannot fail a run, or "" if it can.
func (f *Aggregate) GetExemptionReason() string {
	switch {
	case f.SuppressionReason != "":
		return "suppressed: " + f.SuppressionReason
	case f.IsInBaseline:
		return "in the baseline"
	}
	return ""
}

// getPriority ranks f: above every suppressed or baseline finding if it is neither, and then by severity.
func (f *Aggregate) getPriority() int {
	priority := 0
	if f.SuppressionReason == "" && !f.IsInBaseline {
		priority += 2
	}
	if f.Severity == finding.Violation {
		priority++
	}
	return priority
}

// NewAggregate returns the aggregate of the single finding f.
func NewAggregate(f *finding.Finding) *Aggregate {
	evidence := f.Evidence
	evidence.At = evidence.At.UTC()
	return &Aggregate{
		Rule: f.Rule, Route: f.Route, Path: f.Path, Cause: f.Cause, Severity: f.Severity, Blame: f.Blame,
		Summary: f.Summary, Fix: f.Fix, Spec: f.Spec, SuppressionReason: f.SuppressionReason, IsInBaseline: f.IsInBaseline,
		Count: 1, FirstSeen: evidence.At, LastSeen: evidence.At, Evidence: []finding.Evidence{evidence},
	}
}

// mergeAggregates merges two aggregates with the same key into the one with the higher priority, and returns it.
func mergeAggregates(primary, other *Aggregate) *Aggregate {
	if other.getPriority() > primary.getPriority() {
		primary, other = other, primary
	}
	primary.Count += other.Count
	if other.FirstSeen.Before(primary.FirstSeen) {
		primary.FirstSeen = other.FirstSeen
	}
	if other.LastSeen.After(primary.LastSeen) {
		primary.LastSeen = other.LastSeen
	}
	// The last element is the latest exchange, which is the most likely to be in the server's logs still.
	for _, e := range other.Evidence {
		primary.Evidence = append(primary.Evidence[:min(len(primary.Evidence), MaxEvidence-1)], e)
	}
	return primary
}

// ExchangeCounts counts finished exchanges. Each is in exactly one class.
type ExchangeCounts struct {
	// UHP is a client's request to a route of the protocol.
	UHP int64 `json:"uhp"`
	// Other is a client's request to any other path, which no rule evaluates.
	Other int64 `json:"other"`
	// Probe is a request that uhp-probe sent itself.
	Probe int64 `json:"probe"`
	// Unreachable is any request that got no response.
	Unreachable int64 `json:"unreachable"`
}

// Collector is a finding.Sink that retains the data for a report, in bounded memory. The zero value is ready to
// use, and it is safe for concurrent use.
type Collector struct {
	finding.NopSink
	uhp, other, probe, unreachable atomic.Int64
	coverage                       coverageCounter
	injections                     injectionLog

	mu         sync.Mutex
	aggregates aggregateMap
	// provisional findings are stored separately, because a finding cannot be removed from an aggregate.
	provisional *simplelru.LRU[finding.RuleInExchange, []*finding.Finding]
}

type aggregateMap map[finding.Key]*Aggregate

func (m aggregateMap) addFindings(findings ...*finding.Finding) {
	for _, f := range findings {
		key, aggregate := f.GetKey(), NewAggregate(f)
		if m[key] == nil && len(m) >= maxAggregates {
			key.Route, key.Cause, key.Path = overflowRoute, overflowCause, ""
			aggregate.Route, aggregate.Cause, aggregate.Path = key.Route, key.Cause, key.Path
		}
		if earlier := m[key]; earlier != nil {
			aggregate = mergeAggregates(earlier, aggregate)
		}
		m[key] = aggregate
	}
}

// OnExchangeEnd implements finding.Sink.
func (c *Collector) OnExchangeEnd(x *finding.Exchange) {
	c.coverage.countExchange(x)
	c.injections.addExchange(x)
	switch {
	case x.Ending == traffic.Unreachable:
		c.unreachable.Add(1)
	case x.Probe != "":
		c.probe.Add(1)
	case x.IsUHP:
		c.uhp.Add(1)
	default:
		c.other.Add(1)
	}
}

// OnFinding implements finding.Sink.
func (c *Collector) OnFinding(f *finding.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.aggregates == nil {
		c.aggregates = aggregateMap{}
		c.provisional, _ = simplelru.NewLRU[finding.RuleInExchange, []*finding.Finding](finding.MaxProvisional, nil) // finding.MaxProvisional is positive
	}
	if !f.IsProvisional {
		c.aggregates.addFindings(f)
		return
	}
	if c.provisional.Len() == finding.MaxProvisional {
		_, oldest, _ := c.provisional.RemoveOldest()
		c.aggregates.addFindings(oldest...)
	}
	key := f.GetRuleInExchange()
	earlier, _ := c.provisional.Peek(key)
	c.provisional.Add(key, append(earlier, f))
}

// OnRetraction implements finding.Sink.
func (c *Collector) OnRetraction(f *finding.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.provisional != nil {
		c.provisional.Remove(f.GetRuleInExchange())
	}
}

// GetExchangeCounts returns the current exchange counts.
func (c *Collector) GetExchangeCounts() ExchangeCounts {
	return ExchangeCounts{UHP: c.uhp.Load(), Other: c.other.Load(), Probe: c.probe.Load(), Unreachable: c.unreachable.Load()}
}

// ListAggregates returns a copy of the current aggregates, by descending priority.
func (c *Collector) ListAggregates() []Aggregate {
	aggregates, provisional := c.takeSnapshot()
	aggregates.addFindings(provisional...)
	all := make([]Aggregate, 0, len(aggregates))
	for _, f := range aggregates {
		all = append(all, *f)
	}
	slices.SortFunc(all, compareByPriority)
	return all
}

func (c *Collector) takeSnapshot() (aggregates aggregateMap, provisional []*finding.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.aggregates == nil {
		return nil, nil
	}
	aggregates = make(aggregateMap, len(c.aggregates))
	for key, f := range c.aggregates {
		copied := *f
		copied.Evidence = slices.Clone(f.Evidence)
		aggregates[key] = &copied
	}
	return aggregates, slices.Concat(c.provisional.Values()...)
}

func compareByPriority(a, b Aggregate) int {
	return cmp.Or(b.getPriority()-a.getPriority(), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Route, b.Route), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Path, b.Path))
}
