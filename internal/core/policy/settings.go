package policy

import (
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// Settings is the reloadable part of a policy.
type Settings struct {
	// Levels overrides the severity of rules, by rule ID.
	Levels       map[string]Level
	Suppressions []Suppression
}

// Level is the configured severity of a rule, or Off.
type Level string

// The levels.
const (
	Violation       = Level(finding.Violation)
	Warning         = Level(finding.Warning)
	Off       Level = "off"
)

// Suppression keeps matching findings from failing the run. They stay in the report, with its Reason.
type Suppression struct {
	Rule string `json:"rule"`
	// Route is a route template, with or without its method. Empty means every route.
	Route  string `json:"route,omitempty"`
	Reason string `json:"reason"`
	// ExpiresAt is the last instant at which the suppression applies. Zero means no expiry.
	ExpiresAt time.Time `json:"expires,omitzero"`
}

// FormatName returns the rule and the route, for use in messages.
func (s Suppression) FormatName() string {
	if s.Route == "" {
		return s.Rule
	}
	return s.Rule + " on " + s.Route
}

func (s Suppression) matchesFinding(f *finding.Finding) bool {
	_, path, _ := strings.Cut(f.Route, " ")
	return s.Rule == f.Rule && (s.Route == "" || s.Route == f.Route || s.Route == path)
}

func (s Suppression) isExpired(now time.Time) bool {
	return !s.ExpiresAt.IsZero() && now.After(s.ExpiresAt)
}
