package engine

import (
	"cmp"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// The indexes of an ItemDigest. The members from ItemArguments on are final only in the done event.
const (
	ItemType = iota
	ItemID
	ItemCallID
	ItemName
	ItemArguments
	ItemContent
	itemRefusal
	itemSummary
	itemOutput
	itemAnnotations
	itemMemberCount
)

var itemMemberNames = [itemMemberCount]string{"type", "id", "call_id", "name", "arguments", "content", "refusal", "summary", "output", "annotations"}

// ItemDigest has a hash of each member of an output item that a stream repeats, or 0 if that is absent or empty.
type ItemDigest [itemMemberCount]uint64

// NewItemDigest hashes item. Its content is the concatenated text of its parts.
func NewItemDigest(item jsondoc.Value) (d ItemDigest) {
	for i, name := range itemMemberNames[:ItemContent] {
		if value := item.Get(name).Bytes(); len(value) > 0 {
			d[i] = xxhash.Sum64(value)
		}
	}
	content := item.Get("content")
	d[ItemContent], d[itemRefusal] = hashParts(content, "text"), hashParts(content, "refusal")
	d[itemSummary], d[itemOutput] = hashParts(item.Get("summary"), "text"), hashParts(item.Get("output"), "text")
	for part := range content.All() {
		for annotation := range part.Get("annotations").All() {
			d[itemAnnotations] += hashAnnotation(annotation) // a sum does not depend on the order
		}
	}
	return d
}

// hashParts hashes parts if it is a string, or else the concatenation of member in its elements. It returns 0 for no text.
func hashParts(parts jsondoc.Value, member string) (hash uint64) {
	if text := parts.Bytes(); len(text) > 0 {
		return xxhash.Sum64(text)
	}
	var digest xxhash.Digest
	digest.Reset()
	for part := range parts.All() {
		if size, _ := digest.Write(part.Get(member).Bytes()); size > 0 {
			hash = digest.Sum64()
		}
	}
	return hash
}

// hashAnnotation hashes what annotation cites. A server may add a title later, or shift the indexes when it merges parts.
func hashAnnotation(annotation jsondoc.Value) uint64 {
	return xxhash.Sum64(annotation.Get("type").Bytes()) ^ xxhash.Sum64(annotation.Get("url").Bytes())*3 ^ xxhash.Sum64(annotation.Get("file_id").Bytes())*5
}

// FindDifference returns the name of the first member that has different values in d and other, or "". Annotations
// also differ if other repeats the text without them.
func (d *ItemDigest) FindDifference(other *ItemDigest) string {
	for i, name := range itemMemberNames {
		if d[i] != 0 && other[i] != 0 && d[i] != other[i] {
			return name
		}
	}
	if d[itemAnnotations] != 0 && other[itemAnnotations] == 0 && other[ItemContent] != 0 {
		return itemMemberNames[itemAnnotations]
	}
	return ""
}

// update applies an added or a done event.
func (d *ItemDigest) update(e *Event) {
	latest := NewItemDigest(e.JSON.Get("item"))
	if e.Role == uhp.RoleItemAdded {
		clear(latest[ItemArguments:])
	}
	for i := range d {
		d[i] = cmp.Or(latest[i], d[i])
	}
}
