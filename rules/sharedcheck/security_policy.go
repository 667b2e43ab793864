package sharedcheck

import (
	"net/http"
	"slices"
	"strings"
)

// SecurityPolicy is one Content-Security-Policy: the sources of each directive.
type SecurityPolicy map[string][]string

// ParseSecurityPolicies returns each Content-Security-Policy in h, in lower case.
func ParseSecurityPolicies(h http.Header) []SecurityPolicy {
	var all []SecurityPolicy
	for text := range strings.SplitSeq(strings.ToLower(strings.Join(h["Content-Security-Policy"], ",")), ",") {
		policy := SecurityPolicy{}
		for directive := range strings.SplitSeq(text, ";") {
			// Browsers use the first of two directives with the same name.
			if words := strings.Fields(directive); len(words) > 0 && policy[words[0]] == nil {
				policy[words[0]] = words[1:]
			}
		}
		all = append(all, policy)
	}
	return all
}

// ForbidsAllSources reports whether the policy has this directive, and it allows no source.
func (p SecurityPolicy) ForbidsAllSources(directive string) bool {
	sources, present := p[directive]
	return present && (len(sources) == 0 || slices.Equal(sources, []string{"'none'"}))
}

// BlocksScripts reports whether the policy prevents scripts from running in the origin of the response.
func (p SecurityPolicy) BlocksScripts() bool {
	if allowed, sandboxed := p["sandbox"]; sandboxed {
		// A script in an opaque origin cannot access the user's data.
		if !slices.Contains(allowed, "allow-scripts") || !slices.Contains(allowed, "allow-same-origin") {
			return true
		}
	}
	if _, specific := p["script-src"]; specific {
		return p.ForbidsAllSources("script-src")
	}
	return p.ForbidsAllSources("default-src")
}
