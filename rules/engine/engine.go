package engine

import (
	"cmp"
	"reflect"
	"sync"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// The default thresholds of the timing rules.
const (
	DefaultCancelGrace = 90 * time.Second
	DefaultMaxSilence  = 35 * time.Second
)

// Thresholds are the configurable limits of the timing rules.
type Thresholds struct {
	// CancelGrace is how long a task may be observed running after a cancel.
	CancelGrace time.Duration
	// MaxSilence is the longest permitted interval between two bytes of a stream.
	MaxSilence time.Duration
}

// Config configures an Engine. The zero value of each field selects its default.
type Config struct {
	Thresholds
	// Memory bounds the bytes that all open exchanges together retain.
	Memory *memlimit.Limiter
	Store  factstore.Store
	Losses *loss.Counter
	// IsRuleDisabled reports whether the findings of a rule are discarded. Such a rule supersedes no other.
	IsRuleDisabled func(ruleID string) bool
	// RecordedOutcomes is nil unless the server is a playback. It then has the outcomes of the recording itself. Any
	// other outcome that is not about the client is an effect of playback, and becomes "not verified".
	RecordedOutcomes map[OutcomeKey]bool
	// Logf receives the stack of each rule's first panic. It must not block.
	Logf func(format string, args ...any)
}

// An OutcomeKey identifies a kind of finding or, with only Rule set, the passes of a rule.
type OutcomeKey struct{ Rule, Cause, Route string }

// Engine is the traffic.Observer that evaluates a RuleSet.
type Engine struct {
	config         Config
	sink           finding.Sink
	rules          []*ruleState
	collectors     ruleState
	historyFilters []func(factstore.Fact, factstore.History) factstore.History
	dispatch       dispatchTable
	deferred       deferredOutcomes
	openStreams    streamRegistry
	openExchanges  openExchangeList
	// caches maps each *Cache to its storage.
	caches sync.Map
}

// New returns an engine that evaluates rules and sends the results to sink. It fails if rules is not valid.
func New(config Config, rules RuleSet, sink finding.Sink) (*Engine, error) {
	if err := rules.Validate(); err != nil {
		return nil, err
	}
	config.CancelGrace = cmp.Or(config.CancelGrace, DefaultCancelGrace)
	config.MaxSilence = cmp.Or(config.MaxSilence, DefaultMaxSilence)
	config.Memory = cmp.Or(config.Memory, memlimit.NewLimiter(int64(memlimit.GetBudgets().Inspection)))
	if config.Store == nil {
		config.Store = factstore.NewMemory()
	}
	e := &Engine{
		config: config, sink: sink, historyFilters: rules.HistoryFilters,
		collectors:  ruleState{Rule: &Rule{ID: "(collector)"}},
		dispatch:    dispatchTable{byFact: map[reflect.Type][]boundHook{}},
		deferred:    deferredOutcomes{byKey: lrucache.New[factstore.Key, outcome](memlimit.GetBudgets().ScaleSize(1 << 15))},
		openStreams: streamRegistry{byExchange: map[*Exchange]openStream{}},
	}
	e.dispatch.addHooks(rules.Collectors, &e.collectors)
	for i, r := range rules.Rules {
		e.rules = append(e.rules, &ruleState{Rule: r, index: i})
		e.dispatch.addHooks(r.Hooks, e.rules[i])
	}
	config.Store.Start(factEvaluator{e})
	return e, nil
}

// Tick runs the OnSilence hooks of each stream whose silence exceeds MaxSilence at now. Without it, they run only
// when the silence ends.
func (e *Engine) Tick(now time.Time) {
	for _, x := range e.openStreams.listExchanges() {
		x.checkSilence(now)
	}
}

// GetRuleCounts returns the current counts of every rule, in the order of the RuleSet.
func (e *Engine) GetRuleCounts() []finding.RuleCounts {
	counts := make([]finding.RuleCounts, len(e.rules))
	for i, r := range e.rules {
		counts[i] = r.getCounts()
	}
	return counts
}
