// Package transport implements the transport-* rules: TLS, the HTTP version, media types, content codings and CORS.
package transport

import "github.com/uhp-probe/uhp-probe/rules/engine"

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		transportTLS, transportHTTPVersion, transportJSON, transportHSTS, transportFraming, transportContentEncoding, transportCORS,
	},
}
