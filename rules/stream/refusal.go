package stream

import (
	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

const maxOpenRefusals = 16

// openRefusals has the digest of each unfinished refusal, by getItemKey. The protocol does not define the refusal
// events of the Responses API, so engine.ItemTracker ignores them.
type openRefusals struct {
	digests map[uint64]*engine.TextDigest
	isFull  bool
}

// checkRefusal compares the deltas of a refusal with the first done event that repeats it.
func checkRefusal(c *engine.Check, x *engine.Exchange, e *engine.Event) {
	refusals, eventType := x.GetState[openRefusals](), e.JSON.Get("type")
	if eventType.EqualsString("response.refusal.delta") {
		if refusals == nil {
			refusals = &openRefusals{digests: map[uint64]*engine.TextDigest{}}
			x.SetState(refusals)
		}
		refusals.appendDelta(e)
		return
	}
	if refusals == nil || c.HasFailed() {
		return
	}
	var final []byte
	switch {
	case eventType.EqualsString("response.refusal.done"):
		final = e.JSON.Get("refusal").Bytes()
	case e.Name == "response.content_part.done":
		final = e.JSON.Get("part").Get("refusal").Bytes()
	case e.Role == uhp.RoleItemDone:
		for part := range e.JSON.Get("item").Get("content").All() {
			final = append(final, part.Get("refusal").Bytes()...)
		}
	}
	if key := getItemKey(e); final != nil && refusals.digests[key] != nil {
		compareText(c, x, e, refusals.digests[key], final)
		delete(refusals.digests, key)
	}
	if refusals.isFull {
		c.WithdrawPass("the stream had too many unfinished refusals to track")
	}
}

func (r *openRefusals) appendDelta(e *engine.Event) {
	key := getItemKey(e)
	if r.digests[key] == nil {
		if r.isFull = r.isFull || len(r.digests) == maxOpenRefusals; r.isFull {
			return
		}
		r.digests[key] = &engine.TextDigest{Channel: "refusal"}
		r.digests[key].Digest.Reset()
	}
	r.digests[key].AppendDelta(e, e.JSON.Get("delta").Bytes())
}

// getItemKey returns the output_index of e, or else a hash of its item_id.
func getItemKey(e *engine.Event) uint64 {
	if index, hasIndex := e.JSON.Get("output_index").GetInt(); hasIndex {
		return uint64(index)
	}
	return xxhash.Sum64(e.JSON.Get("item_id").Bytes())
}
