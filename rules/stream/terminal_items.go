package stream

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// maxComparedItems bounds the time of checkTerminalItems, which is quadratic if the output is reordered.
const maxComparedItems = 1 << 13

// enclosingMembers maps each member of a part to the member of the item that contains it.
var enclosingMembers = map[string]string{"refusal": "content", "annotations": "content"}

// checkTerminalItems compares each streamed item with the output of the terminal event. That may have another order,
// and further items.
func checkTerminalItems(c *engine.Check, s *engine.Stream, response jsondoc.Value) {
	output := response.Get("output")
	if s.Items.Count == 0 || s.Terminal != nil || output.GetKind() != jsondoc.Array {
		c.Pass()
		return
	}
	if s.Items.IsAmbiguous || output.Len() > maxComparedItems {
		c.MarkUnverified("the streamed items could not be matched with those of the terminal event")
		return
	}
	digests := make([]engine.ItemDigest, 0, 8)
	for item := range output.All() {
		digests = append(digests, engine.NewItemDigest(item))
	}
	isCompleted := uhp.GetStatus(response) == uhp.Completed
	for index, item := range s.Items.List {
		if isCompleted && !item.IsDone {
			continue // stream-item-order reports it
		}
		streamed := &item.Digest
		isEqual := func(d engine.ItemDigest) bool { return streamed.FindDifference(&d) == "" }
		if index < len(digests) && isEqual(digests[index]) || slices.ContainsFunc(digests, isEqual) {
			continue
		}
		diagnostic := engine.Diagnostic{Cause: "items-differ", LowConfidence: true, Fix: fixStableIDs, Path: "$.response.output"}
		match := slices.IndexFunc(digests, func(d engine.ItemDigest) bool { return isSameItem(streamed, &d) })
		if match < 0 && len(digests) == s.Items.Count {
			match = index
		}
		switch {
		case match >= 0:
			member := streamed.FindDifference(&digests[match])
			diagnostic.Path += fmt.Sprintf("[%d].%s", match, cmp.Or(enclosingMembers[member], member))
			diagnostic.Summary = fmt.Sprintf("Item %d of the terminal event differs from the streamed item in its %s.", match, member)
		case isCompleted && (streamed[engine.ItemCallID] != 0 || streamed[engine.ItemContent] != 0):
			diagnostic.Summary = fmt.Sprintf("The output of the terminal event lacks streamed item %d.", index)
		default:
			continue
		}
		c.Report(diagnostic)
		return
	}
	if index := findDuplicateItem(s, digests); index >= 0 {
		c.Report(engine.Diagnostic{
			Cause: "item-duplicated", LowConfidence: true, Path: fmt.Sprintf("$.response.output[%d]", index),
			Summary: fmt.Sprintf("Item %d of the terminal event repeats an earlier item more often than the stream did.", index),
			Fix:     "Add each item to the final output once. Look for code that appends it at both its added and its done event.",
		})
		return
	}
	c.Pass()
}

// findDuplicateItem returns the index of the first item in output that is a surplus copy of a streamed item, or -1.
func findDuplicateItem(s *engine.Stream, output []engine.ItemDigest) int {
	if len(output) < 2 || s.HasGap {
		return -1
	}
	// A copy can have a new id, so the id identifies only an item without a call id and text.
	getKey := func(d *engine.ItemDigest) [4]uint64 {
		return [...]uint64{d[engine.ItemType], d[engine.ItemName], d[engine.ItemArguments], cmp.Or(d[engine.ItemCallID], d[engine.ItemContent], d[engine.ItemID])}
	}
	remainingCounts := map[[4]uint64]int{}
	for _, item := range s.Items.List {
		if !item.IsDone {
			return -1 // its final value is unknown, and can equal that of another item
		}
		if key := getKey(&item.Digest); key[3] != 0 {
			remainingCounts[key]++
		}
	}
	for index := range output {
		key := getKey(&output[index])
		if count, isStreamed := remainingCounts[key]; count > 0 {
			remainingCounts[key]--
		} else if isStreamed {
			return index
		}
	}
	return -1
}

// isSameItem reports whether a and b share their id, or their type and their call id or text.
func isSameItem(a, b *engine.ItemDigest) bool {
	isShared := func(member int) bool { return a[member] != 0 && a[member] == b[member] }
	return isShared(engine.ItemID) || isShared(engine.ItemType) && (isShared(engine.ItemCallID) || isShared(engine.ItemContent))
}
