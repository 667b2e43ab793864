package sharedcheck

import (
	"bytes"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
)

// ReportProviderKey reports a warning, and returns true, if text contains a model provider's API key that is not
// in the request body.
func ReportProviderKey(c *engine.Check, x *engine.Exchange, text []byte) bool {
	for rest := text; ; {
		index := facts.IndexFromAnchor(rest, []byte("sk-"), len("sk"))
		if index < 0 {
			return false
		}
		// The preceding byte lets the pattern distinguish a key from the end of a word such as "task-".
		const maxKeyLength = 256
		key := sanitize.ProviderKeyPattern.Find(rest[max(0, index-1):min(len(rest), index+maxKeyLength)])
		if key != nil && !bytes.Contains(x.RequestBody.Bytes(), key) {
			c.Warn("provider-key", "The response holds text in the form of a model provider's API key.")
			return true
		}
		rest = rest[min(len(rest), index+len("sk-")):]
	}
}
