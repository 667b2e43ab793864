package finding

import (
	"slices"
	"strings"
)

// Level is the requirement level of a rule, as in RFC 2119.
type Level string

// The levels. A finding of a SHOULD rule is at most a warning.
const (
	Must   Level = "MUST"
	Should Level = "SHOULD"
)

// RuleInfo is the metadata of a rule: all that the configuration and the outputs know of it.
type RuleInfo struct {
	// ID is lower-case words joined by hyphens. The first word names the rule's family.
	ID    string
	Level Level
	// Blame is the responsible party, unless a finding overrides it.
	Blame Blame
	// Spec is the chapter and section, such as "streaming §1".
	Spec string
	// Since is the first protocol version with this requirement, or empty for all versions.
	Since string
	// AppliesToUnknownVersions keeps the rule on for versions later than uhp.Latest. Checks of fields and enum values then only warn.
	AppliesToUnknownVersions bool
	// Capability is the discovery capability that the rule belongs to, if any.
	Capability string
	// RequiresCapability limits the rule to servers whose discovery document declares Capability.
	RequiresCapability bool
	// Probe names the option or command that sends the requests which the rule needs, if clients do not.
	Probe string
	// Title states the requirement in one line.
	Title string
	// Explanation says why the requirement matters, and which similar traffic is valid.
	Explanation string
	Fix         string
	// Causes describes each value that Finding.Cause can have. Baselines store these keys.
	Causes map[string]string
}

// GetFamily returns the first word of a rule ID.
func GetFamily(ruleID string) string {
	family, _, _ := strings.Cut(ruleID, "-")
	return family
}

// Catalog is the metadata of a set of rules, in display order.
type Catalog []*RuleInfo

// FindRule returns the rule with this ID, or nil.
func (c Catalog) FindRule(id string) *RuleInfo {
	if i := slices.IndexFunc(c, func(r *RuleInfo) bool { return r.ID == id }); i >= 0 {
		return c[i]
	}
	return nil
}

// ListIDs returns the ID of every rule.
func (c Catalog) ListIDs() []string {
	ids := make([]string, len(c))
	for i, r := range c {
		ids[i] = r.ID
	}
	return ids
}
