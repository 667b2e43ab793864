package config

import (
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
	"github.com/uhp-probe/uhp-probe/internal/platform/yamldoc"
)

var levels = []string{string(policy.Violation), string(policy.Warning), string(policy.Off)}

func (f *configFile) readLevels(node *yaml.Node) {
	f.policy.Levels = map[string]policy.Level{}
	for id, value := range f.iterateMembers(node, "rules", f.parseRuleID) {
		text, ok := f.readScalar(id, value)
		if !ok {
			continue
		}
		// A tool that rewrites YAML 1.1 turns off into false.
		if strings.EqualFold(text, "false") {
			text = string(policy.Off)
		}
		level, err := suggest.MatchName("level", text, levels)
		if err != nil {
			f.addError(value, "%s: %v", id, err)
		}
		f.policy.Levels[id] = policy.Level(level)
	}
}

func (f *configFile) readSuppressions(node *yaml.Node) {
	if node.Kind != yaml.SequenceNode {
		f.addError(node, `suppressions must be a list, each item starting with "- rule:"`)
		return
	}
	for _, item := range node.Content {
		f.policy.Suppressions = append(f.policy.Suppressions, f.readSuppression(yamldoc.ResolveAlias(item)))
	}
}

func (f *configFile) readSuppression(node *yaml.Node) policy.Suppression {
	var s policy.Suppression
	before := len(f.errs)
	for key, value := range f.iterateMembers(node, "a suppression", newKeyValidator("rule", "route", "reason", "expires")) {
		text, ok := f.readScalar(key, value)
		if !ok {
			continue
		}
		var err error
		switch text = strings.Join(strings.Fields(text), " "); key {
		case "rule":
			s.Rule, err = f.parseRuleID(text)
		case "route":
			s.Route, err = parseRoute(text)
		case "reason":
			s.Reason = text
		case "expires":
			s.ExpiresAt, err = parseExpiry(text)
		}
		if err != nil {
			f.addError(value, "suppression: %v", err)
		}
	}
	switch {
	case len(f.errs) > before:
	case s.Rule == "":
		f.addError(node, "a suppression needs a rule")
	case s.Reason == "":
		f.addError(node, "the suppression of %s needs a reason", s.Rule)
	}
	return s
}

// parseRoute accepts a route template, with or without its method. It returns "" for uhp.EveryRoute.
func parseRoute(text string) (string, error) {
	if text == uhp.EveryRoute {
		return "", nil
	}
	var routes []string
	for _, template := range uhp.ListTemplates() {
		_, path, _ := strings.Cut(template, " ")
		routes = append(routes, template, path)
	}
	return suggest.MatchName("route", text, routes)
}

// parseExpiry treats a date without a time as the end of that day in UTC.
func parseExpiry(text string) (time.Time, error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.Add(24*time.Hour - time.Second), nil
	}
	instant, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return time.Time{}, fmt.Errorf("expires: %s is not a date such as 2027-03-31 or 2027-03-31T12:00:00Z", quoteInput(text))
	}
	return instant.UTC(), nil
}

func (f *configFile) parseRuleID(text string) (string, error) { return ParseRuleID(f.catalog, text) }
