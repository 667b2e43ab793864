package policy

// Status lists the effects of the policy, so that a report can show all that was skipped or suppressed.
type Status struct {
	// SkipReasons maps a rule ID to the reason why its findings are dropped.
	SkipReasons  map[string]string
	Suppressions []SuppressionUsage
	Unsupported  []UnsupportedCapability
}

// SuppressionUsage is a suppression with its state and match count.
type SuppressionUsage struct {
	Suppression
	State SuppressionState `json:"state"`
	// MatchCount counts the findings that the suppression matched.
	MatchCount int64 `json:"matched"`
}

// SuppressionState classifies a suppression as used, unused or expired.
type SuppressionState string

// The states of a suppression.
const (
	Used    SuppressionState = "used"
	Unused  SuppressionState = "unused"
	Expired SuppressionState = "expired"
)

// UnsupportedCapability is a capability that the user lists as unsupported, and the result of comparing that with discovery.
type UnsupportedCapability struct {
	Capability string          `json:"capability"`
	Discovery  DiscoveryResult `json:"discovery"`
}

// FormatContradiction returns the message for a capability whose Discovery is Contradicted, which fails the run.
func (c UnsupportedCapability) FormatContradiction() string {
	return "discovery declares " + c.Capability + " true, but it is listed as unsupported; remove it from --unsupported"
}

// DiscoveryResult is the result of comparing an unsupported capability with the server's discovery documents.
type DiscoveryResult string

// The results. Contradicted is final: a later confirmation does not change it.
const (
	Unseen       DiscoveryResult = "unseen"
	Confirmed    DiscoveryResult = "confirmed"
	Contradicted DiscoveryResult = "contradicted"
)
