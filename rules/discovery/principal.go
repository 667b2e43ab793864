package discovery

import (
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var discoveryPrincipalData = &engine.Rule{
	ID: "discovery-principal-data", Level: finding.Must, Blame: finding.Server, Spec: "lifecycle §2",
	Probe: "--active",
	Title: "Discovery is the same for every caller",
	Explanation: "The document is public, and caches serve one caller's copy to other callers. `--active` reads it twice without a " +
		"token, twice with one, and once more without. Different fields with the token are a violation, and different values " +
		"are a warning. A document that changes between identical requests, for example because it has a timestamp, is not " +
		"verified.",
	Fix: "Build the discovery document without looking at the request's credential.",
	Causes: map[string]string{
		"differs": "The discovery document differs between authenticated and anonymous requests.",
	},
	Hooks: []engine.Hook{
		sharedcheck.OnProbeResponse(probeid.Discovery, func(_ *engine.Check, x *engine.Exchange) {
			if x.IsSuccess() && x.ResponseBody.JSON.IsObject() {
				f := new(facts.ProbeResponse)
				f.Hash, f.MemberNamesHash = hashUnordered(x.ResponseBody.JSON)
				facts.StoreProbeResponse(x, x.NewKey("probed-discovery", x.Route.Base), f)
			}
		}, uhp.Discover),
		engine.OnFact(checkDiscoveryReads),
	},
}

func checkDiscoveryReads(c *engine.Check, f *facts.ProbeResponse, history factstore.History) {
	if f.Source.Probe != probeid.Discovery {
		return
	}
	reads := slices.Collect(factstore.SelectFacts[*facts.ProbeResponse](history))
	reads = reads[max(0, len(reads)-len(probeid.DiscoveryCredentialSequence)):]
	if !slices.EqualFunc(reads, probeid.DiscoveryCredentialSequence, func(r *facts.ProbeResponse, hasToken bool) bool { return hasToken == (r.Source.Caller != 0) }) {
		return
	}
	anonymous, authenticated := f, reads[slices.Index(probeid.DiscoveryCredentialSequence, true)]
	switch {
	case slices.ContainsFunc(reads, func(r *facts.ProbeResponse) bool {
		return r.Source.Caller == 0 && r.Hash != anonymous.Hash || r.Source.Caller != 0 && r.Hash != authenticated.Hash
	}):
		c.MarkUnverified("the discovery document changes from one read to the next")
	case authenticated.Hash == anonymous.Hash && c.SkipIfMasked():
	case authenticated.Hash == anonymous.Hash:
		c.Pass()
	default:
		c.ForFact(authenticated).Report(engine.Diagnostic{
			Cause: "differs", LowConfidence: authenticated.MemberNamesHash == anonymous.MemberNamesHash,
			Summary: "The discovery document differs between a caller with a token and one without.",
		})
	}
}

// hashUnordered returns a hash of v and a hash of its member names. Neither depends on the order of members or
// array items.
func hashUnordered(v jsondoc.Value) (contentHash, nameHash uint64) {
	if kind := v.GetKind(); kind != jsondoc.Object && kind != jsondoc.Array {
		return xxhash.Sum64(v.GetRaw()), 0
	}
	for child := range v.All() {
		var keyHash uint64
		if v.IsObject() {
			keyHash = xxhash.Sum64(child.GetName())
		}
		childContentHash, childNameHash := hashUnordered(child)
		contentHash += (childContentHash + 1) * (keyHash | 1)
		nameHash += keyHash + childNameHash
	}
	return contentHash, nameHash
}
