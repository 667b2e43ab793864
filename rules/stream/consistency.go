package stream

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

const fixStableIDs = "Create each item and its ids once, and write every event about it, the terminal one too, from that object."

var streamConsistency = &engine.Rule{
	ID: "stream-consistency", Level: finding.Must, Blame: finding.Server, Spec: "streaming §2, §3", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "The ids and names that a stream repeats do not change",
	Explanation: "A client joins events by these values: it cancels by the first response id, and returns a tool's result under the first " +
		"call id that it saw. A member that is absent or empty in one event is not compared, and a difference is a warning.",
	Fix: fixStableIDs,
	Causes: map[string]string{
		"index-changed":    "The events of one item have different values of `output_index`.",
		"item-changed":     "The events of one item disagree on its type, id, call id or name.",
		"response-changed": "The Responses in one stream have different ids, session ids or values of `created_at`.",
	},
	Hooks: []engine.Hook{
		withdrawPassIfSkipped,
		engine.OnEvent(checkResponseIdentity, uhp.RoleCreated, uhp.RoleProgress, uhp.RoleTerminal),
		engine.OnEvent(checkItemIdentity, uhp.RoleItemDone, uhp.RoleTextDone),
	},
}

// responseIdentity has hashes of the first response id and session id of a stream, and its first created_at.
type responseIdentity struct {
	hashes    [2]uint64
	createdAt int64
}

func checkResponseIdentity(c *engine.Check, x *engine.Exchange, e *engine.Event) {
	if x.Stream.Terminal != nil {
		return
	}
	first := x.GetState[responseIdentity]()
	if first == nil {
		first = new(responseIdentity)
		x.SetState(first)
	}
	response := e.JSON.Get("response")
	for i, id := range [...]jsondoc.Value{response.Get("id"), response.Get("metadata").Get("session_id")} {
		switch hash := xxhash.Sum64(id.Bytes()); {
		case len(id.Bytes()) == 0:
		case first.hashes[i] == 0:
			first.hashes[i] = hash
		case first.hashes[i] == hash:
			c.Pass()
		case i == 0 && e.Role == uhp.RoleTerminal: // stream-terminal-response reports it
		default:
			c.Report(engine.Diagnostic{
				Cause: "response-changed", LowConfidence: true, Path: id.GetPath(), Actual: id.GetText(),
				Summary: fmt.Sprintf("%s has another %s than the first Response of the stream.", e.Describe(), id.GetName()),
				Fix:     "Assign the response id and the session id once, when the task is accepted, and use them in every event.",
			})
		}
	}
	switch createdAt, _ := response.Get("created_at").GetInt(); {
	case first.createdAt == 0:
		first.createdAt = createdAt
	case createdAt != 0 && createdAt != first.createdAt:
		c.Report(engine.Diagnostic{
			Cause: "response-changed", LowConfidence: true, Path: "$.response.created_at",
			Expected: fmt.Sprint(first.createdAt), Actual: fmt.Sprint(createdAt),
			Summary: e.Describe() + " has another created_at than the first Response of the stream.",
			Fix:     "Read the clock once, when the task is accepted, and use that created_at in every event.",
		})
	}
}

// textChannels has the channel of the text events that each type of item can have.
var textChannels = map[string]string{"message": "text", "function_call": "arguments"}

func checkItemIdentity(c *engine.Check, x *engine.Exchange, e *engine.Event) {
	item := e.Item
	if item == nil || !item.IsAdded || item.IsDone || x.Stream.Items.IsAmbiguous {
		return
	}
	value := e.JSON
	if e.Role == uhp.RoleItemDone {
		value = value.Get("item")
	}
	digest := engine.NewItemDigest(value)
	channel := textChannels[string(value.Get("type").Bytes())]
	if e.Role == uhp.RoleTextDone {
		// Such an event can repeat the call id and the name, but its type and id are its own.
		digest[engine.ItemType], digest[engine.ItemID] = 0, 0
	}
	switch member := item.Digest.FindDifference(&digest); {
	case member != "":
		c.Report(engine.Diagnostic{
			Cause: "item-changed", LowConfidence: true, Path: value.Get(member).GetPath(),
			Summary: fmt.Sprintf("%s gives an item another %s than response.output_item.added did.", e.Describe(), member),
		})
	case channel != "" && slices.ContainsFunc(item.Texts, func(text *engine.TextDigest) bool { return text.Channel != channel }):
		c.Warn("item-changed", "%s ends a %s, whose deltas were those of another type of item.", e.Describe(), value.Get("type").Bytes())
	case item.HasOtherIndex:
		c.Warn("index-changed", "The events of one item have different values of output_index, so a client appends to the wrong item.")
	default:
		c.Pass()
	}
}
