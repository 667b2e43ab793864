// Package stream implements the stream-* rules: the content, timing and ending of event streams.
package stream

import "github.com/uhp-probe/uhp-probe/rules/engine"

// Rules is the rule set of this family.
var Rules = engine.RuleSet{
	Rules: []*engine.Rule{
		streamContentType, streamCacheControl, streamEventShape, streamSequence, streamFirstEvent,
		streamTerminalResponse, streamItemOrder, streamTextMismatch, streamConsistency, streamResume, streamBuffered, streamKeepalive,
		streamTerminal, streamParity, streamDisconnect,
	},
}
