package facts

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestMatcherFindsNeedleAcrossChunkBoundaries(t *testing.T) {
	// A partial match at the start of text overlaps the complete match.
	token := []byte("abab-abab-token-0123")
	text := append([]byte("x abab-"), append(token, " y"...)...)
	for i := range text {
		for j := i; j < len(text); j++ {
			var s Matcher
			for _, chunk := range [][]byte{text[:i], text[i:j], text[j:]} {
				s.ScanChunk(token, chunk)
			}
			if !s.IsFound {
				t.Fatalf("no match with chunk boundaries at %d and %d", i, j)
			}
		}
	}
}

func TestMatcherAgreesWithBytesContains(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	// With a two-letter alphabet, partial matches are frequent.
	generateText := func(n int) []byte {
		text := make([]byte, n)
		for i := range text {
			text[i] = "ab"[r.IntN(2)]
		}
		return text
	}
	outcomes := map[bool]int{}
	for range 5000 {
		needle, s := generateText(1+r.IntN(8)), Matcher{}
		var text []byte
		for range 10 {
			chunk := generateText(r.IntN(12))
			s.ScanChunk(needle, chunk)
			text = append(text, chunk...)
			clear(chunk) // a chunk is valid only during the call
			if s.IsFound != bytes.Contains(text, needle) || len(s.tail) >= len(needle) {
				t.Fatalf("%q in %q: found %v, tail %q", needle, text, s.IsFound, s.tail)
			}
		}
		outcomes[s.IsFound]++
	}
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Errorf("the generated texts cover only one outcome: %v", outcomes)
	}
}

func TestIndexFromAnchorAgreesWithBytesIndex(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	generateText := func(n int) (text []byte) {
		for range n {
			text = append(text, "aaabQ"[r.IntN(5)])
		}
		return text
	}
	for range 5000 {
		text, needle := generateText(r.IntN(200)), generateText(1+r.IntN(6))
		if actual, expected := IndexFromAnchor(text, needle, r.IntN(len(needle))), bytes.Index(text, needle); actual != expected {
			t.Fatalf("%s in %s: at %d, expected %d", needle, text, actual, expected)
		}
	}
}
