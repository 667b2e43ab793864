package redact

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"slices"
	"sort"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Limits on the retained secrets. The least recently used is evicted first.
const (
	maxSecrets      = 16 << 10
	maxSecretBytes  = 16 << 20
	maxSecretLength = 32 << 10
)

// secretSet finds any of its secrets in a text, at a cost independent of their number.
type secretSet struct {
	key       []byte
	mac       hash.Hash
	cache     *simplelru.LRU[string, []*variant]
	byteCount int
	// usesAsterisks makes every pseudonym consist of asterisks.
	usesAsterisks bool
	// sorted holds every variant of every secret. prefixCounts counts them by the hash of their first four bytes.
	sorted       []*variant
	prefixCounts [1 << 16]uint16
	// prefixBitmap has a bit for each nonzero element of prefixCounts. Unlike that array, it fits in the L1 cache.
	prefixBitmap [1 << 16 / 64]uint64
	// gramCounts and gramBitmap do the same for the four bytes at each of the first gramStride offsets of the variants
	// of minUniqueLength or more, so that a search for those can skip most of a text.
	gramCounts [1 << 16]uint32
	gramBitmap [1 << 16 / 64]uint64
	// generation changes whenever a secret is added.
	generation int
	// shortCount is the number of variants shorter than minUniqueLength.
	shortCount int
}

// match is a complete or partial occurrence of a variant at an index of a text.
type match struct {
	index int
	*variant
}

func newSecretSet() *secretSet {
	s := &secretSet{key: []byte(rand.Text())}
	s.mac = hmac.New(sha256.New, s.key)
	s.cache, _ = simplelru.NewLRU(maxSecrets, s.removeVariants) // fails only on a size below 1
	return s
}

func (s *secretSet) addCredentials(found []string, minLength int) {
	for _, secret := range found {
		if len(secret) >= minLength && len(secret) <= maxSecretLength {
			s.addSecret(secret, getPrefixLength(secret))
		}
	}
}

// addAnswer preserves no prefix, because the start of a password is part of the secret.
func (s *secretSet) addAnswer(answer string) {
	if len(answer) >= minAnswerLength && len(answer) <= maxSecretLength {
		s.addSecret(answer, 0)
	}
}

func (s *secretSet) addSecret(secret string, prefixLength int) {
	if _, known := s.cache.Get(secret); known {
		return
	}
	secret = strings.Clone(secret)
	variants := listVariants(secret, s.generatePseudonym(secret, prefixLength))
	for _, v := range variants {
		s.sorted = slices.Insert(s.sorted, s.findUpperBound([]byte(v.text)), v)
		s.updateCounts(v, 1)
	}
	s.cache.Add(secret, variants)
	s.generation++
	for s.byteCount > maxSecretBytes {
		s.cache.RemoveOldest()
	}
}

func (s *secretSet) removeVariants(_ string, variants []*variant) {
	for _, v := range variants {
		i := s.findUpperBound([]byte(v.text)) - 1
		for s.sorted[i] != v { // two secrets can share a variant
			i--
		}
		s.sorted = slices.Delete(s.sorted, i, i+1)
		s.updateCounts(v, -1)
	}
}

func (s *secretSet) updateCounts(v *variant, delta int) {
	bucket := hashPrefix([]byte(v.text))
	s.prefixBitmap[bucket/64] &^= 1 << (bucket % 64)
	if s.prefixCounts[bucket] += uint16(delta); s.prefixCounts[bucket] != 0 {
		s.prefixBitmap[bucket/64] |= 1 << (bucket % 64)
	}
	s.byteCount += 2 * delta * len(v.text)
	if len(v.text) < minUniqueLength {
		s.shortCount += delta
		return
	}
	for offset := range gramStride {
		bucket = hashPrefix([]byte(v.text[offset : offset+4]))
		s.gramBitmap[bucket/64] &^= 1 << (bucket % 64)
		if s.gramCounts[bucket] += uint32(delta); s.gramCounts[bucket] != 0 {
			s.gramBitmap[bucket/64] |= 1 << (bucket % 64)
		}
	}
}

const gramStride = minUniqueLength - 4

func hashPrefix(text []byte) uint16 {
	return uint16(binary.LittleEndian.Uint32(text) * 0x9E3779B1 >> 16)
}

// findUpperBound returns the index of the first variant that sorts after text.
func (s *secretSet) findUpperBound(text []byte) int {
	return sort.Search(len(s.sorted), func(i int) bool { return s.sorted[i].text > string(text) })
}

// findMatches returns the variants of at least minLength bytes in text, and the earliest partial match at the end
// of text. partial.variant is nil if there is none.
func (s *secretSet) findMatches(text []byte, minLength int) (complete []match, partial match) {
	if len(s.sorted) == 0 {
		return nil, match{}
	}
	covered := 0
	for i := s.findCandidate(text, 0, minLength); i < len(text); i = s.findCandidate(text, i+1, minLength) {
		rest := text[i:]
		// A secret nested in a longer one must not overwrite the longer one's pseudonym.
		if v := s.findLongestPrefix(rest); v != nil && len(v.text) >= minLength && i+len(v.text) > covered {
			complete, covered = append(complete, match{i, v}), i+len(v.text)
		}
		if partial.variant == nil && len(rest) < maxSecretLength {
			partial = match{i, s.findCompletion(rest, minLength)}
		}
	}
	return complete, partial
}

// findCandidate returns the first index from i at which a variant of at least minLength bytes could start.
func (s *secretSet) findCandidate(text []byte, i, minLength int) int {
	for i+4 <= len(text) {
		// A long variant that starts in the next gramStride bytes covers the four bytes at the last of them.
		if last := i + gramStride - 1; minLength >= minUniqueLength && last+4 <= len(text) && !hasHash(&s.gramBitmap, text[last:last+4]) {
			i += gramStride
			continue
		}
		for end := min(i+gramStride, len(text)-3); i < end; i++ {
			if hasHash(&s.prefixBitmap, text[i:i+4]) {
				return i
			}
		}
	}
	return i
}

func hasHash(bitmap *[1 << 16 / 64]uint64, text []byte) bool {
	bucket := hashPrefix(text)
	return bitmap[bucket/64]&(1<<(bucket%64)) != 0
}

// findLongestPrefix returns the longest variant that is a prefix of text.
func (s *secretSet) findLongestPrefix(text []byte) *variant {
	for len(text) >= minAnswerLength {
		i := s.findUpperBound(text)
		if i == 0 {
			break
		}
		v := s.sorted[i-1]
		shared := countCommonPrefix(v.text, text)
		if shared == len(v.text) {
			return v
		}
		text = text[:shared]
	}
	return nil
}

// findCompletion returns a variant of at least minLength bytes of which text is a proper prefix.
func (s *secretSet) findCompletion(text []byte, minLength int) *variant {
	for _, v := range s.sorted[s.findUpperBound(text):] {
		if countCommonPrefix(v.text, text) < len(text) {
			break
		}
		if len(v.text) >= minLength {
			return v
		}
	}
	return nil
}

func countCommonPrefix(a string, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
