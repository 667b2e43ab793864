package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// A Check receives one rule's outcome for one exchange: the current exchange or, in an OnFact hook, the source of
// the fact. If a hook calls none of its reporting methods, the rule does not apply.
type Check struct {
	engine   *Engine
	rule     *ruleState
	exchange *Exchange
	fact     factstore.Fact
	history  factstore.History
	// claim is the argument of factstore.Evaluator.Evaluate.
	claim func(factstore.Key) bool
}

// A Diagnostic is the input of Report. Only Cause and Summary are required.
type Diagnostic struct {
	// Cause is a key of the rule's Causes. Repeated findings are aggregated by it.
	Cause   string
	Summary string
	// LowConfidence makes the finding a warning even under a MUST.
	LowConfidence bool
	// DependsOnEnum makes the finding a warning under a later protocol version, which may have added the value.
	DependsOnEnum bool
	// Blame and Fix override those of the rule.
	Blame finding.Blame
	Fix   string
	// Provisional marks a finding that a later one of the same exchange may replace. That later finding sets
	// Supersedes to the ID of this rule.
	Provisional bool
	Supersedes  string

	Path, Expected, Actual string
	Reproduce              string
}

// ForFact returns a Check for the source exchange of f.
func (c *Check) ForFact(f factstore.Fact) *Check {
	return &Check{engine: c.engine, rule: c.rule, fact: f, claim: c.claim}
}

// Pass records that the rule applied and was satisfied. It reports whether the outcome changed.
func (c *Check) Pass() bool {
	if x := c.exchange; x != nil && x.outcomes[c.rule.index] >= passed {
		return false
	}
	return c.IsApplicable() && !c.skipIfNotRecorded(c.rule.Blame, OutcomeKey{Rule: c.rule.ID}) && c.updateOutcome(passed)
}

// MarkUnverified records that the rule applies but the evidence is inconclusive. A later Pass or Report overrides
// it. reason is not sanitized, so it must contain no text from the wire.
func (c *Check) MarkUnverified(reason string) {
	if c.isClientRuleOnProbe() || !c.updateOutcome(unverified) {
		return
	}
	if previous := c.rule.unverifiedReason.Load(); previous == nil || *previous != reason {
		c.rule.unverifiedReason.Store(new(reason))
	}
}

// SkipIfMasked reports whether a recording has masked the exchange's text, and if so marks the exchange
// unverified.
func (c *Check) SkipIfMasked() bool {
	if c.GetSource().Masked {
		c.MarkUnverified("the recording hides the text that would decide")
	}
	return c.GetSource().Masked
}

// skipIfNotRecorded reports whether the outcome key is an effect of playback, and if so marks the exchange unverified.
func (c *Check) skipIfNotRecorded(blame finding.Blame, key OutcomeKey) bool {
	recorded := c.engine.config.RecordedOutcomes
	if recorded == nil || blame == finding.Client || recorded[key] {
		return false
	}
	c.MarkUnverified("playback gave the answer, and the recording itself does not show this outcome")
	return true
}

// supersedeRule sets the outcome of the rule ruleID, which detects only a consequence, to superseded. It returns
// ruleID if that rule had a finding, on any replica.
func (c *Check) supersedeRule(ruleID string) (supersededID string) {
	index := slices.IndexFunc(c.engine.rules, func(r *ruleState) bool { return r.ID == ruleID })
	if isDisabled := c.engine.config.IsRuleDisabled; index < 0 || isDisabled != nil && (isDisabled(c.rule.ID) || isDisabled(ruleID)) {
		return ""
	}
	supersededCheck := *c
	supersededCheck.rule = c.engine.rules[index]
	supersededCheck.rule.unverifiedReason.Store(new("explained by " + c.rule.ID))
	// Taking the claim also keeps every other replica from reporting the consequence later.
	isClaimed := c.claim != nil && !c.claim(factstore.NewKey(ruleID, c.GetSource().Exchange))
	if supersededCheck.swapOutcome(superseded) == failed || isClaimed {
		return ruleID
	}
	return ""
}

// SupersedeOutcome updates the outcome of the rule that cause, a finding of another replica, supersedes.
func (e *Engine) SupersedeOutcome(cause *finding.Finding) {
	for _, rule := range e.rules {
		if rule.ID == cause.Supersedes && e.deferred.transitionOutcome(rule.ID, cause.Evidence.Exchange, raiseTo(superseded)) == failed {
			rule.unverifiedReason.Store(new("explained by " + cause.Rule))
			rule.moveCount(failed, superseded)
		}
	}
}

// WithdrawPass marks the exchange unverified even after a Pass. It has no effect after a finding.
func (c *Check) WithdrawPass(reason string) {
	if c.transitionOutcome(withdrawPass) == passed {
		c.rule.exchangeCounts[passed].Add(-1)
	}
	c.MarkUnverified(reason)
}

// getOutcome returns the rule's outcome so far for the exchange.
func (c *Check) getOutcome() outcome {
	if x := c.exchange; x != nil {
		return x.outcomes[c.rule.index]
	}
	return c.swapOutcome(notApplicable)
}

// HasFailed reports whether the rule has a finding for the exchange.
func (c *Check) HasFailed() bool { return c.getOutcome() == failed }

// Fail calls Report with cause and a formatted summary.
func (c *Check) Fail(cause, format string, args ...any) {
	c.Report(Diagnostic{Cause: cause, Summary: fmt.Sprintf(format, args...)})
}

// Warn is Fail with LowConfidence set.
func (c *Check) Warn(cause, format string, args ...any) {
	c.Report(Diagnostic{Cause: cause, Summary: fmt.Sprintf(format, args...), LowConfidence: true})
}

// ReportMismatches reports one finding per schema mismatch, or passes if there is none. subject begins each
// summary.
func (c *Check) ReportMismatches(subject string, mismatches []uhp.Mismatch) {
	for _, m := range mismatches {
		summary := fmt.Sprintf("%s has %s at %s, where it needs %s.", subject, sanitize.TruncateText(m.Actual, sanitize.MaxValueLength), m.Path, m.Expected)
		if m.Problem == uhp.MissingField {
			summary = fmt.Sprintf("%s lacks %s.", subject, m.Path)
		}
		c.Report(Diagnostic{
			Cause: string(m.Problem), Summary: summary, LowConfidence: m.Problem == uhp.UnknownType,
			Path: m.Path, Expected: m.Expected, Actual: m.Actual,
		})
	}
	if len(mismatches) == 0 {
		c.Pass()
	}
}

// Report sends a finding to the sink, at most once per cause, path and exchange. It sanitizes the text of diagnostic.
func (c *Check) Report(diagnostic Diagnostic) {
	key := OutcomeKey{c.rule.ID, diagnostic.Cause, c.GetSource().Route}
	blame := cmp.Or(diagnostic.Blame, c.rule.Blame)
	if !c.IsApplicable() || c.skipIfNotRecorded(blame, key) || !c.recordCause(diagnostic.Cause, finding.NormalizePath(diagnostic.Path)) {
		return
	}
	source := c.GetSource()
	evidence := finding.Evidence{
		Exchange: source.Exchange, Request: source.Method + " " + source.Path, Status: source.Status, Probe: source.Probe,
	}
	var secrets []string
	if x := c.exchange; x != nil {
		evidence.At, evidence.ResponseID, secrets = x.Now, x.GetResponseID(), x.listSecrets()
		evidence.Message = x.describeMessage(blame, diagnostic.Path, secrets)
	} else {
		evidence.At, evidence.Message = c.fact.GetMetadata().At, describeFactSource(source, blame)
		if fact, ok := c.fact.(factstore.TaskFact); ok {
			evidence.ResponseID = fact.GetTaskID()
		}
	}
	evidence.ResponseID = sanitize.CleanText(evidence.ResponseID, sanitize.MaxValueLength, secrets)
	evidence.Path = sanitize.CleanText(diagnostic.Path, sanitize.MaxValueLength, secrets)
	evidence.Expected = sanitize.CleanText(diagnostic.Expected, sanitize.MaxValueLength, secrets)
	evidence.Actual = sanitize.CleanText(diagnostic.Actual, sanitize.MaxValueLength, secrets)
	evidence.Reproduce = sanitize.CleanText(diagnostic.Reproduce, sanitize.MaxSentenceLength, secrets)

	if c.claim != nil && !c.claim(factstore.NewKey(c.rule.ID, source.Exchange)) {
		// The replica that holds the claim counts this exchange, so this one must never count it.
		c.rule.exchangeCounts[failed].Add(-1)
		c.transitionOutcome(raiseTo(superseded))
		return
	}
	supersededID := c.supersedeRule(diagnostic.Supersedes)
	c.engine.sink.OnFinding(&finding.Finding{
		Rule: c.rule.ID, Severity: c.getSeverity(diagnostic), Blame: blame, Cause: diagnostic.Cause,
		Route: source.Route, Path: finding.NormalizePath(evidence.Path), Summary: sanitize.CleanText(diagnostic.Summary, sanitize.MaxSentenceLength, secrets),
		Fix: cmp.Or(diagnostic.Fix, c.rule.Fix), Spec: c.rule.Spec, Evidence: evidence,
		IsProvisional: diagnostic.Provisional, Supersedes: supersededID,
	})
}

func (c *Check) getSeverity(diagnostic Diagnostic) finding.Severity {
	version := c.GetSource().Version
	mayPredateRule := c.rule.Since == uhp.Amended && version == uhp.Baseline
	if diagnostic.LowConfidence || c.rule.Level == finding.Should || mayPredateRule || version > uhp.Latest && diagnostic.isSchemaCheck() {
		return finding.Warning
	}
	return finding.Violation
}

// isSchemaCheck reports whether the finding is about a field or an enum value, which a later version may redefine.
func (d *Diagnostic) isSchemaCheck() bool {
	problems := []uhp.Problem{uhp.MissingField, uhp.WrongType, uhp.WrongValue}
	return d.DependsOnEnum || strings.HasPrefix(d.Path, "$") && slices.Contains(problems, uhp.Problem(d.Cause))
}

// IsApplicable reports whether the rule applies to this protocol version, capability set and sender. If the
// version or capability is the reason that it does not, the exchange is marked unverified.
func (c *Check) IsApplicable() bool {
	rule, source := c.rule, c.GetSource()
	switch {
	case c.isClientRuleOnProbe():
	case source.Version > uhp.Latest && !rule.AppliesToUnknownVersions:
		c.MarkUnverified("the server speaks a later protocol version than uhp-probe knows")
	case source.Version < rule.Since && (rule.Since != uhp.Amended || source.Version == ""):
		c.MarkUnverified("the server was not seen to speak a protocol version with this rule")
	case rule.RequiresCapability && !c.GetDiscovery().HasCapability(rule.Capability):
		c.MarkUnverified("no discovery document was seen to declare the capability")
	default:
		return true
	}
	return false
}

// isClientRuleOnProbe reports whether the rule is about clients and the request is one of our probes.
func (c *Check) isClientRuleOnProbe() bool {
	return c.rule.Blame == finding.Client && c.GetSource().Probe != ""
}

// GetDiscovery returns the host's latest discovery document, or nil.
func (c *Check) GetDiscovery() *Discovery {
	d, _ := c.GetCache(discoveryDocuments).Get(factstore.NewKey(c.GetSource().Host))
	return d
}

// GetSource returns the exchange that the Check applies to.
func (c *Check) GetSource() *factstore.Source {
	if c.exchange != nil {
		return &c.exchange.Source
	}
	return &c.fact.GetMetadata().Source
}

// updateOutcome raises the outcome to at least to, and reports whether it changed.
func (c *Check) updateOutcome(to outcome) bool { return c.swapOutcome(to) < to }

func (c *Check) swapOutcome(to outcome) (from outcome) {
	if from = c.transitionOutcome(raiseTo(to)); to > from {
		c.rule.moveCount(from, to)
	}
	return from
}

// transitionOutcome applies t to the outcome without counting the change, and returns the previous outcome.
func (c *Check) transitionOutcome(t transition) (from outcome) {
	x := c.exchange
	if x == nil {
		return c.engine.deferred.transitionOutcome(c.rule.ID, c.GetSource().Exchange, t)
	}
	from = x.outcomes[c.rule.index]
	x.outcomes[c.rule.index] = t(from)
	return from
}

// maxReportedPaths limits the findings of one exchange that differ only in their path, which may come from the wire.
const maxReportedPaths = 256

type reportedCause struct {
	rule        *ruleState
	cause, path string
}

func (c *Check) recordCause(cause, path string) bool {
	isFirst, x := c.updateOutcome(failed), c.exchange
	if x == nil {
		return isFirst
	}
	isRepeat := func(r reportedCause) bool {
		return r.rule == c.rule && r.cause == cause && (r.path == path || len(x.reportedCauses) >= maxReportedPaths)
	}
	if !c.HasFailed() || slices.ContainsFunc(x.reportedCauses, isRepeat) {
		return false
	}
	x.reportedCauses = append(x.reportedCauses, reportedCause{c.rule, cause, path})
	return true
}

// IsUnverified reports whether the rule has marked the exchange as not verified.
func (c *Check) IsUnverified() bool { return c.getOutcome() == unverified }

// GetRuleID returns the ID of the rule that is being evaluated.
func (c *Check) GetRuleID() string { return c.rule.ID }

// GetThresholds returns the configured limits of the timing rules.
func (c *Check) GetThresholds() Thresholds { return c.engine.config.Thresholds }

// HasReplicas reports whether an earlier exchange may have passed another process, and so be absent from a Cache.
func (c *Check) HasReplicas() bool { return c.engine.config.Store.IsShared() }

// ReportMeasurement sends a measured duration to the sink.
func (c *Check) ReportMeasurement(name finding.Measurement, value time.Duration) {
	c.engine.sink.OnMeasurement(name, value)
}
