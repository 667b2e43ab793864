package advice

import (
	"slices"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// A replay gives the same advice only if the recording has the value of each signature.
func TestSignatureHeadersAreNonSecret(t *testing.T) {
	for _, p := range products {
		for _, s := range slices.Concat(p.signatures, p.ownResponseSignatures) {
			if !sanitize.IsNonSecretHeader(s.header) {
				t.Errorf("a recording redacts the header %s, which identifies %s", s.header, p.Name)
			}
		}
	}
}
