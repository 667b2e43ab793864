// Package engine evaluates rules against observed traffic.
//
// It parses each exchange once, and calls only the hooks that subscribed to its route or event. It knows no
// individual rule, does no I/O and reads no clock. A hook reads the Exchange and must not modify it. Rules
// that span exchanges evaluate the facts in a factstore.Store.
//
// To write a rule, see [Hook] for when its callbacks run and [Check] for how they report.
package engine

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Rule is one requirement: its metadata and the hooks that evaluate it.
type Rule struct {
	finding.RuleInfo
	Hooks []Hook
}

// RuleSet is a list of rules and the data collection that they depend on.
type RuleSet struct {
	Rules []*Rule
	// Collectors store facts and per-exchange state. In each phase they run before the rules. They have no
	// outcome, so they must not pass or fail their Check.
	Collectors []Hook
	// FactTypes lists the types that the hooks store.
	FactTypes []factstore.Type
	// HistoryFilters remove facts from a history before the rules see it. They must not modify their input.
	HistoryFilters []func(factstore.Fact, factstore.History) factstore.History
}

// MergeRuleSets concatenates sets, in order.
func MergeRuleSets(sets ...RuleSet) (merged RuleSet) {
	for _, set := range sets {
		merged.Rules = append(merged.Rules, set.Rules...)
		merged.Collectors = append(merged.Collectors, set.Collectors...)
		merged.FactTypes = append(merged.FactTypes, set.FactTypes...)
		merged.HistoryFilters = append(merged.HistoryFilters, set.HistoryFilters...)
	}
	return merged
}

// GetCatalog returns the metadata of the rules.
func (s RuleSet) GetCatalog() finding.Catalog {
	catalog := make(finding.Catalog, len(s.Rules))
	for i, r := range s.Rules {
		catalog[i] = &r.RuleInfo
	}
	return catalog
}

var ruleIDPattern = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)+$`)

// Validate returns an error that lists every defect of the set, or nil.
func (s RuleSet) Validate() error {
	_, err := factstore.NewCodec(s.FactTypes...)
	errs, isDuplicate := []error{err}, map[string]bool{}
	for _, r := range s.Rules {
		require := func(ok bool, defect string) {
			if !ok {
				errs = append(errs, fmt.Errorf("rule %q: %s", r.ID, defect))
			}
		}
		require(ruleIDPattern.MatchString(r.ID), "ID must be lower-case words joined by hyphens")
		require(!isDuplicate[r.ID], "ID is not unique")
		require(r.Level == finding.Must || r.Level == finding.Should, "Level must be MUST or SHOULD")
		require(r.Blame != "", "Blame is empty")
		require(r.Title != "", "Title is empty")
		require(len(r.Causes) > 0, "Causes is empty")
		require(len(r.Hooks) > 0, "Hooks is empty")
		require(r.Capability == "" && !r.RequiresCapability || slices.Contains(uhp.Capabilities, r.Capability),
			"Capability is not a capability of the protocol")
		isDuplicate[r.ID] = true
	}
	return errors.Join(errs...)
}

// A Scope describes the traffic for which the hooks of a rule run.
type Scope struct {
	// Ops has the operations that a hook selects explicitly.
	Ops []uhp.Op
	// HasAnyRoute is set if a hook runs for every route under /v1/.
	HasAnyRoute, HasEvents, HasFacts bool
}

// GetScope returns the union of the scopes of the hooks of r.
func (r *Rule) GetScope() (s Scope) {
	for _, h := range r.Hooks {
		switch {
		case h.phase == phaseFact:
			s.HasFacts = true
		case h.phase == phaseEvent:
			s.HasEvents = true
		case len(h.ops) == 0:
			s.HasAnyRoute = true
		}
		s.Ops = append(s.Ops, h.ops...)
	}
	return s
}
