package engine

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// Items and texts beyond these limits are not tracked.
const (
	maxItems        = 1 << 12
	maxTextsPerItem = 16
)

// ItemTracker tracks the output items of one stream.
type ItemTracker struct {
	// byID and byIndex lack the newest item, so that a stream of one item needs no map.
	byID    map[uint64]*Item
	byIndex map[int64]*Item
	// lastItem avoids the map lookups for consecutive events of one item.
	lastItem *Item
	// List has the items in order of their first event.
	List             []*Item
	Count, OpenCount int
	// hasItemWithoutID and hasItemWithoutIndex are set once an item lacks its ID or its output_index.
	hasItemWithoutID, hasItemWithoutIndex bool
	// IsAmbiguous is set once an event could not be matched to its item.
	IsAmbiguous bool

	memory *memlimit.Limiter
	// entryCount counts items and texts. isFull is set once one exceeded a limit.
	entryCount, reservedBytes int
	isFull                    bool
}

// reserveEntry reserves memory for one more item or text, and reports whether it can be tracked.
func (t *ItemTracker) reserveEntry(isBelowLimit bool) bool {
	const entriesPerReservation, bytesPerEntry = 64, 256
	needsReservation := t.entryCount > 0 && t.entryCount%entriesPerReservation == 0
	if !isBelowLimit || needsReservation && !t.memory.Reserve(entriesPerReservation*bytesPerEntry) {
		t.isFull, t.IsAmbiguous = true, true
		return false
	}
	if needsReservation {
		t.reservedBytes += entriesPerReservation * bytesPerEntry
	}
	t.entryCount++
	return true
}

// Item is one output item, identified by ID, by output_index, or by both.
type Item struct {
	id              uint64 // a hash, or 0
	index           int64  // or -1
	IsAdded, IsDone bool
	// HasOtherIndex is set once an event named the item's ID with another output_index.
	HasOtherIndex bool
	// HasOtherID is set if the first event had the output_index of an open item with another ID.
	HasOtherID bool
	// Digest has the latest value of each member in the added and done events.
	Digest ItemDigest
	// Texts is nil after the done event.
	Texts []*TextDigest
}

// TextDigest is a running hash of the deltas of one text.
type TextDigest struct {
	Channel      string
	contentIndex int64
	Digest       xxhash.Digest
	Size         int
	// HasSplitCharacter is set if a delta could not be decoded by itself, because it ends inside a character or is
	// not a string.
	HasSplitCharacter bool
	// HasReplacementCharacter is set if a delta has U+FFFD.
	HasReplacementCharacter bool
	LastDeltaSize           int
	// DoneCount counts the done events of the text, each of which resets the fields above. DoneSize and DoneHash describe the latest.
	DoneCount, DoneSize int
	DoneHash            uint64
}

// findItem returns the item that e refers to, or nil if e refers to none or a limit is exceeded.
func (t *ItemTracker) findItem(e *Event) *Item {
	var rawID []byte
	switch e.Role {
	case uhp.RoleItemAdded, uhp.RoleItemDone:
		rawID = e.JSON.Get("item").Get("id").Bytes()
	case uhp.RoleItemPart, uhp.RoleDelta, uhp.RoleTextDone:
		rawID = e.JSON.Get("item_id").Bytes()
	default:
		return nil
	}
	var id uint64
	if len(rawID) > 0 {
		id = xxhash.Sum64(rawID)
	}
	index, hasIndex := e.JSON.Get("output_index").GetInt()
	if !hasIndex || index < 0 {
		index = -1
	}
	if t.lastItem == nil || t.lastItem.id != id || t.lastItem.index != index {
		t.lastItem = t.matchItem(id, index, e.Role == uhp.RoleItemAdded)
	}
	return t.lastItem
}

func (t *ItemTracker) matchItem(id uint64, index int64, isAddition bool) *Item {
	byID, byIndex := t.lookUpItems(id, index)
	switch {
	case byIndex != nil && (id == 0 || byIndex.id == id || byIndex.id == 0 && byID == nil):
		return byIndex
	case byID != nil && (!isAddition || !byID.IsAdded || index < 0):
		// An ID that is added again at a new index is another item, because some gateways use one ID for all
		// items.
		byID.HasOtherIndex = byID.HasOtherIndex || index >= 0 && byID.index >= 0
		return byID
	case id == 0 && index < 0 || !t.reserveEntry(t.Count < maxItems):
		t.IsAmbiguous = true
		return nil
	}
	t.IsAmbiguous = t.IsAmbiguous || !isAddition && (index < 0 && t.hasItemWithoutID || id == 0 && t.hasItemWithoutIndex)
	return t.addItem(&Item{id: id, index: index, HasOtherID: byIndex != nil && byIndex.IsAdded && !byIndex.IsDone})
}

func (t *ItemTracker) addItem(item *Item) *Item {
	if t.Count == 1 {
		t.byID, t.byIndex = map[uint64]*Item{}, map[int64]*Item{}
	}
	if t.Count > 0 {
		previous := t.List[t.Count-1]
		t.byID[previous.id], t.byIndex[previous.index] = previous, previous
	}
	t.List, t.Count = append(t.List, item), t.Count+1
	t.hasItemWithoutID, t.hasItemWithoutIndex = t.hasItemWithoutID || item.id == 0, t.hasItemWithoutIndex || item.index < 0
	return item
}

// lookUpItems returns the newest item with id and the newest with index. Each is nil if there is none.
func (t *ItemTracker) lookUpItems(id uint64, index int64) (byID, byIndex *Item) {
	if t.Count == 0 {
		return nil, nil
	}
	newest := t.List[t.Count-1]
	if id != 0 {
		if byID = newest; newest.id != id {
			byID = t.byID[id]
		}
	}
	if index >= 0 {
		if byIndex = newest; newest.index != index {
			byIndex = t.byIndex[index]
		}
	}
	return byID, byIndex
}

func (t *ItemTracker) applyEvent(e *Event) {
	item := e.Item
	switch {
	case item == nil:
	case e.Role == uhp.RoleItemAdded && !item.IsAdded:
		item.IsAdded = true
		item.Digest.update(e)
		if !item.IsDone {
			t.OpenCount++
		}
	case e.Role == uhp.RoleItemDone && !item.IsDone:
		item.Digest.update(e)
		item.IsDone, item.Texts = true, nil
		if item.IsAdded {
			t.OpenCount--
		}
	case e.Role == uhp.RoleDelta && e.Channel != "summary":
		if text := t.findOrAddText(item, e); text != nil {
			text.AppendDelta(e, e.Content)
		}
	case e.Role == uhp.RoleTextDone && e.Content != nil:
		if text := t.findOrAddText(item, e); text != nil {
			*text = TextDigest{Channel: text.Channel, contentIndex: text.contentIndex, DoneCount: text.DoneCount + 1, DoneSize: len(e.Content), DoneHash: xxhash.Sum64(e.Content)}
			text.Digest.Reset()
		}
	}
}

func (t *ItemTracker) findOrAddText(item *Item, e *Event) *TextDigest {
	text := item.FindText(e.Channel, e)
	if text == nil && t.reserveEntry(len(item.Texts) < maxTextsPerItem) {
		text = &TextDigest{Channel: e.Channel, contentIndex: getContentIndex(e)}
		text.Digest.Reset()
		item.Texts = append(item.Texts, text)
	}
	return text
}

// AppendDelta adds content, the decoded delta of e.
func (text *TextDigest) AppendDelta(e *Event, content []byte) {
	_, _ = text.Digest.Write(content)
	text.Size += len(content)
	text.LastDeltaSize = len(content)
	if content == nil {
		text.HasSplitCharacter = true
	} else if bytes.Contains(content, []byte("\ufffd")) {
		text.HasReplacementCharacter = true
		text.HasSplitCharacter = text.HasSplitCharacter || hasSurrogate(e.JSON.Get("delta").GetRaw())
	}
}

// hasSurrogate reports whether quoted contains a UTF-16 surrogate escape, as JavaScript writes for half a
// character.
func hasSurrogate(quoted []byte) bool { return bytes.Contains(bytes.ToLower(quoted), []byte(`\ud`)) }

// FindText returns the digest of the earlier deltas of the text in channel that has the content_index of e, or nil.
func (item *Item) FindText(channel string, e *Event) *TextDigest {
	contentIndex := getContentIndex(e)
	for _, text := range item.Texts {
		if text.Channel == channel && text.contentIndex == contentIndex {
			return text
		}
	}
	return nil
}

func getContentIndex(e *Event) int64 {
	contentIndex, _ := e.JSON.Get("content_index").GetInt()
	return contentIndex
}
