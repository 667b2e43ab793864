package facts

import (
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// ProbeResponse is the response to a probe, for comparison with another one.
type ProbeResponse struct {
	factstore.Metadata
	Code string `json:"Code,omitempty"`
	// Hash is a hash of the body, and MemberNamesHash one of its member names.
	Hash            uint64 `json:"Hash"`
	MemberNamesHash uint64 `json:"Members"`
}

// StoreProbeResponse stores f under key.
func StoreProbeResponse(x *engine.Exchange, key factstore.Key, f *ProbeResponse) {
	f.Keys = []factstore.Key{key}
	x.StoreFact(f)
}
