// Package probeid defines the probe names and values that the probes and the rules share.
package probeid

import "strings"

// The values of traffic.Request.Probe for the conformance checks. They tell the rules how a request was
// constructed.
const (
	// Conform is a request that the rules can evaluate without further information.
	Conform = "conform"
	// UnknownHarness and UnknownPrevious are tasks that name a nonexistent ID and are otherwise valid.
	UnknownHarness  = "unknown-harness"
	UnknownPrevious = "unknown-previous"
	// UnknownField is a valid task with the reserved fields, or with UnknownFieldName.
	UnknownField = "unknown-field"
	// UnsupportedBase creates a harness with a nonexistent base.
	UnsupportedBase = "unsupported-base"
	// ShareWrite is a write, with no credential, at or under a live share link.
	ShareWrite = "share-write"
	// ShareToken uses a share ID as its token, on a route that rejected a random token.
	ShareToken = "share-token"
)

// The values of traffic.Request.Probe for the read requests of --active.
const (
	// Traversal has an ID that resolves to a system file. TraversalSibling has one that resolves into another
	// container of the same caller.
	Traversal        = "traversal"
	TraversalSibling = "traversal-sibling"
	// TraversalControl has a nonexistent file ID without dot segments. It is sent before the traversal probes.
	TraversalControl = "traversal-control"
	// TraversalMissingDirectory repeats a traversal probe, with MissingDirectory before the target's directory.
	TraversalMissingDirectory = "traversal-decoy"

	AfterCancel     = "after-cancel"
	AfterDisconnect = "after-disconnect"

	NoToken = "no-token"
	// InvalidToken has a random bearer token and no other credential.
	InvalidToken       = "made-up-token"
	UnsupportedVersion = "unsupported-version"
	// UnknownID reads a harness or response with a nonexistent ID.
	UnknownID = "unknown-id"
	// Discovery is one request of DiscoveryCredentialSequence.
	Discovery = "discovery"

	// SecondToken lists harnesses with a token that the operator declared to be another principal's.
	SecondToken = "second-token"
	// OwnerRead reads an object as its owner. If that succeeds, CrossPrincipal repeats it with the second token.
	OwnerRead      = "own-read"
	CrossPrincipal = "cross-principal"
)

// IsTraversal reports whether probe is a traversal probe or one of its controls.
func IsTraversal(probe string) bool { return strings.HasPrefix(probe, Traversal) }

// MissingDirectory is the name of a directory that exists on no server.
const MissingDirectory = "uhp-probe-no-such-folder"

// DiscoveryCredentialSequence specifies which requests in a series of discovery reads carry the caller's
// credential. With this order, a timestamp in the document or round-robin replicas cannot be mistaken for an
// effect of the credential.
var DiscoveryCredentialSequence = []bool{false, false, true, true, false}

// UnknownFieldName is a member of a task request that no protocol version defines.
const UnknownFieldName = "uhp_probe_unknown_field"
