package redact

import (
	"math/rand/v2"
	"testing"
)

func TestScanStringLengthMatchesBytewiseScan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		const alphabet = "\\\\\\\\\"\"aa\n\r"
		data := make([]byte, random.IntN(10))
		for i := range data {
			data[i] = alphabet[random.IntN(len(alphabet))]
		}
		d := &jsonScanner{backslash: random.IntN(2) == 0}
		expected, escaped := 0, d.backslash
		for ; expected < len(data) && !isLineEnd(data[expected]) && (data[expected] != '"' || escaped); expected++ {
			escaped = data[expected] == '\\' && !escaped
		}
		if actual := d.scanStringLength(data); actual != expected || d.backslash != escaped {
			t.Fatalf("%q: actual %d and %t, expected %d and %t", data, actual, d.backslash, expected, escaped)
		}
	}
}
