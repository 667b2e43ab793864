package inject

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
)

// A Specification is a parsed NAME[:key=value,...]. It is immutable.
type Specification struct {
	definition *definition
	arguments  arguments
	fault      fault
	text       string
}

// ParseSpecification parses text. An error suggests a correction.
func ParseSpecification(text string) (*Specification, error) {
	name, list, _ := strings.Cut(text, ":")
	d, err := findDefinition(strings.TrimSpace(name))
	if err != nil {
		return nil, err
	}
	s := &Specification{definition: d, arguments: arguments{}, text: d.name}
	parameters, separator := slices.Concat(d.parameters, commonParameters), ":"
	for pair := range strings.SplitSeq(list, ",") {
		if pair = strings.TrimSpace(pair); pair == "" {
			continue
		}
		if pair, err = s.addArgument(pair, parameters); err != nil {
			return nil, err
		}
		s.text, separator = s.text+separator+pair, ","
	}
	for _, p := range parameters {
		if s.arguments[p.key] == nil && p.defaultValue != "" {
			if s.arguments[p.key], err = p.parse(p.defaultValue); err != nil {
				return nil, err
			}
		}
	}
	s.fault = d.newFault(s.arguments)
	return s, nil
}

func findDefinition(text string) (*definition, error) {
	var names []string
	for _, d := range definitions {
		names = append(names, d.name)
	}
	name, err := suggest.MatchName("fault", text, names)
	switch {
	case err == nil:
		return definitions[slices.Index(names, name)], nil
	case strings.Contains(text, "="):
		return nil, errors.New("expected NAME:key=value,key=value; inside a YAML [list], put the specification in quotes")
	case strings.Contains(text, ","):
		return nil, errors.New("expected one fault; repeat --inject, or use a YAML list, for several")
	}
	return nil, fmt.Errorf("%w (see --list-faults)", err)
}

// addArgument parses one key=value, and returns its canonical form.
func (s *Specification) addArgument(pair string, parameters []*parameter) (string, error) {
	var keys []string
	for _, p := range parameters {
		keys = append(keys, p.key)
	}
	key, value, hasValue := strings.Cut(pair, "=")
	key, err := suggest.MatchName("key", strings.TrimSpace(key), keys)
	switch {
	case !hasValue:
		return "", fmt.Errorf("expected key=value, not %s (%s accepts %s)", suggest.QuoteInput(pair), s.GetName(), strings.Join(keys, ", "))
	case err != nil:
		return "", fmt.Errorf("%w (%s accepts %s)", err, s.GetName(), strings.Join(keys, ", "))
	case s.arguments[key] != nil:
		return "", fmt.Errorf("%s is set twice", key)
	}
	value = strings.TrimSpace(value)
	if s.arguments[key], err = parameters[slices.Index(keys, key)].parse(value); err != nil {
		return "", fmt.Errorf("%s: %w", key, err)
	}
	return key + "=" + value, nil
}

// GetName returns the name of the fault.
func (s *Specification) GetName() string { return s.definition.name }

// GetKind returns the kind of the fault.
func (s *Specification) GetKind() Kind { return s.definition.kind }

// String returns the canonical text, which is the key of s in a report's injection counts.
func (s *Specification) String() string { return s.text }

// requiresStream reports whether the fault applies only to an event stream.
func (s *Specification) requiresStream() bool {
	return s.definition.scope == scopeStream && s.arguments["after"] != 0
}
