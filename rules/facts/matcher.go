package facts

import "bytes"

// Matcher searches for a needle in a text that arrives in chunks.
type Matcher struct {
	// tail is the longest suffix of the text so far that is a prefix of the needle.
	tail    []byte
	IsFound bool
	// anchor is one more than the index of the needle's rarest byte, or 0 before the first chunk.
	anchor int
}

// ScanChunk searches the next chunk and sets Found on a match. needle must be the same in every call.
func (s *Matcher) ScanChunk(needle, chunk []byte) {
	if needle == nil || s.IsFound {
		return
	}
	if s.anchor == 0 {
		s.anchor = findRarestByte(needle) + 1
	}
	overlap := len(needle) - 1
	rest := chunk[max(0, len(chunk)-overlap):]
	if len(s.tail) > 0 {
		s.tail = append(s.tail, chunk[:min(len(chunk), overlap)]...)
		s.IsFound = bytes.Contains(s.tail, needle)
		if len(chunk) < overlap {
			rest = s.tail[max(0, len(s.tail)-overlap):]
		}
	}
	s.IsFound = s.IsFound || IndexFromAnchor(chunk, needle, s.anchor-1) >= 0
	for len(rest) > 0 && !bytes.HasPrefix(needle, rest) {
		next := bytes.IndexByte(rest[1:], needle[0])
		if next < 0 {
			next = len(rest) - 1
		}
		rest = rest[next+1:]
	}
	s.tail = append(s.tail[:0], rest...)
}

// IndexFromAnchor is equivalent to bytes.Index, but searches for needle[anchor] first. Tokens begin with "s" or
// "e", which are so frequent that bytes.Index is slow.
func IndexFromAnchor(text, needle []byte, anchor int) int {
	const maxMisses = 4
	from := 0
	for missCount := 0; len(text)-from >= len(needle); missCount++ {
		if missCount > maxMisses+from/64 {
			if index := bytes.Index(text[from:], needle); index >= 0 {
				return from + index
			}
			break
		}
		skip := bytes.IndexByte(text[from+anchor:], needle[anchor])
		if skip < 0 {
			break
		}
		if from += skip; bytes.HasPrefix(text[from:], needle) {
			return from
		}
		from++
	}
	return -1
}

// rarity ranks bytes from frequent to rare in prose, JSON and hexadecimal IDs.
var rarity = func() (rank [256]uint8) {
	for i, c := range []byte("etaonsir_dclupmhfbg0123456789.ywvk-/xjqz=+TSIACEPRNDMLOBFHWGUYVKJXQZ") {
		rank[c] = uint8(i + 1)
	}
	return rank
}()

func findRarestByte(needle []byte) (index int) {
	for i, c := range needle {
		if rarity[c] > rarity[needle[index]] {
			index = i
		}
	}
	return index
}
