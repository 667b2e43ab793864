package stream

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

var streamTextMismatch = &engine.Rule{
	ID: "stream-text-mismatch", Level: finding.Must, Blame: finding.Server, Spec: "streaming §2.3, §2.5", Capability: "streaming",
	AppliesToUnknownVersions: true,
	Title:                    "The concatenated deltas equal the final text",
	Explanation: "Otherwise the displayed text differs from the stored text. Text, refusals and call arguments are compared with each done event " +
		"that repeats them, and the finding says how they differ. Deltas are optional, and a mismatch is a warning.",
	Fix: "Build the deltas and the final text from the same bytes.",
	Causes: map[string]string{
		"deltas-differ": "The concatenated deltas differ from the final text.",
		"done-differs":  "The done event of a part or an item has another text than the done event of that text.",
	},
	Hooks: []engine.Hook{
		withdrawPassIfSkipped,
		engine.OnEvent(checkTexts, uhp.RoleTextDone, uhp.RoleItemPart, uhp.RoleItemDone),
		engine.OnEvent(checkRefusal, uhp.RoleUnknown, uhp.RoleItemPart, uhp.RoleItemDone),
	},
}

func checkTexts(c *engine.Check, x *engine.Exchange, e *engine.Event) {
	if e.Item == nil || c.HasFailed() {
		return
	}
	switch {
	case e.Role == uhp.RoleTextDone:
		// Without content_index, one digest serves several parts, so an earlier done event is not compared.
		if text := e.Item.FindText(e.Channel, e); text != nil && text.Size > 0 && e.Content != nil {
			compareText(c, x, e, text, e.Content)
		}
	case e.Role == uhp.RoleItemDone:
		for _, text := range e.Item.Texts {
			if final := findFinalText(e.JSON.Get("item"), text); final != nil {
				compareText(c, x, e, text, final)
			}
		}
	case e.Name == "response.content_part.done":
		if text, final := e.Item.FindText("text", e), e.JSON.Get("part").Get("text").Bytes(); text != nil && final != nil {
			compareText(c, x, e, text, final)
		}
	}
}

// findFinalText returns what item has for text, or nil. A server may merge or renumber parts, so that is the part that
// equals text, or else all parts together.
func findFinalText(item jsondoc.Value, text *engine.TextDigest) (final []byte) {
	if text.Channel == "arguments" {
		return item.Get("arguments").Bytes()
	}
	for part := range item.Get("content").All() {
		partText := part.Get("text").Bytes()
		if xxhash.Sum64(partText) == getLatestHash(text) {
			return partText
		}
		final = append(final, partText...)
	}
	return final
}

func getLatestHash(text *engine.TextDigest) uint64 {
	if text.Size > 0 {
		return text.Digest.Sum64()
	}
	return text.DoneHash
}

func compareText(c *engine.Check, x *engine.Exchange, e *engine.Event, text *engine.TextDigest, final []byte) {
	switch {
	case text.Size == 0 && text.DoneCount == 0:
	case getLatestHash(text) == xxhash.Sum64(final):
		// Two equal done events do not verify the deltas.
		if text.Size > 0 {
			c.Pass()
		}
	case e.Item != nil && e.Role != uhp.RoleTextDone && isMergedText(e.Item, text, final):
	case x.Stream.HasGap || x.Stream.Items.IsAmbiguous || text.HasSplitCharacter:
		c.MarkUnverified("deltas were missing, or split inside a character")
	case text.Size == 0:
		c.Warn("done-differs", "%s has other %s than the done event before it.", e.Describe(), text.Channel)
	default:
		difference, fix := describeDifference(text, final, x.Source.Masked)
		c.Report(engine.Diagnostic{
			Cause: "deltas-differ", LowConfidence: true, Fix: fix,
			Summary: fmt.Sprintf("The deltas (%d bytes) differ from what %s says (%d bytes): %s.", text.Size, e.Name, len(final), difference),
		})
	}
}

// isMergedText reports whether final may join text with other parts, which no digest covers.
func isMergedText(item *engine.Item, text *engine.TextDigest, final []byte) bool {
	if text.DoneCount > 1 || text.DoneCount == 1 && text.Size > 0 {
		return true
	}
	offset := 0
	for _, part := range item.Texts {
		end := offset + cmp.Or(part.Size, part.DoneSize)
		if part == text {
			return len(item.Texts) > 1 && end <= len(final) && xxhash.Sum64(final[offset:end]) == getLatestHash(text)
		}
		offset = end
	}
	return false
}

// describeDifference says how the deltas differ from final, and the fix for that, or "". The deltas are not retained, so
// it tests each common defect by applying it to final and comparing hashes.
func describeDifference(deltas *engine.TextDigest, final []byte, isMasked bool) (difference, fix string) {
	missingSize, hash := len(final)-deltas.Size, deltas.Digest.Sum64()
	switch {
	case isMasked:
		// Masked texts of equal size are often equal, so only the sizes are evidence.
	case deltas.HasReplacementCharacter && !bytes.Contains(final, []byte("\ufffd")):
		return "they have U+FFFD where a character was split", "Decode UTF-8 across chunk boundaries, with one streaming decoder for the whole body."
	case missingSize > 0 && hash == xxhash.Sum64(final[:deltas.Size]):
		return fmt.Sprintf("they lack the last %d bytes", missingSize), "Send the text that is still buffered as a delta before the done event."
	case missingSize > 0 && hash == xxhash.Sum64(final[missingSize:]):
		return fmt.Sprintf("they lack the first %d bytes", missingSize), "Also send a delta for the chunk that opens the item."
	case missingSize > 0 && hash == hashWithoutWhitespace(final):
		return "they lack its whitespace", "Do not trim deltas, and do not drop those that have only whitespace."
	case missingSize < 0 && deltas.LastDeltaSize == len(final):
		return "the last delta alone is as long as the whole text, as if they repeat it", "Put only new text in a delta, never the text so far or the final message."
	case deltas.Size == 2*len(final):
		return "they are exactly twice as long, as if each was sent twice", "Write each delta once. Look for two subscribers that write to one stream."
	}
	switch {
	case missingSize > 0:
		return fmt.Sprintf("they are %d bytes shorter", missingSize), ""
	case missingSize < 0:
		return fmt.Sprintf("they are %d bytes longer", -missingSize), ""
	}
	return "they have the same size, so text was reordered or replaced", ""
}

func hashWithoutWhitespace(text []byte) uint64 {
	digest := xxhash.New()
	for word := range bytes.FieldsSeq(text) {
		_, _ = digest.Write(word)
	}
	return digest.Sum64()
}
