package uhp

// VersionHeader is "UHP-Version" in canonical form, for indexing an http.Header.
const VersionHeader = "Uhp-Version"

// The protocol versions. They are dates, so they compare as strings.
const (
	Baseline = "2026-08-11"
	// Amended is a pseudo-version for the requirements that were added to Baseline without a new date. A server
	// that declares Baseline may or may not implement them.
	Amended = "2026-08-11b"
	// Interaction added input requests, resume, branching and harness idempotency.
	Interaction = "2026-10-19"
	// Latest is the newest version that uhp-probe knows. A rule's Since must name a fixed version instead.
	Latest = Interaction
)

// Capabilities lists every capability that discovery can declare, oldest first.
var Capabilities = []string{
	"streaming", "sessions", "cancellation",
	"files_input", "files_output", "session_listing",
	"harness_management",
	"session_sharing", "idempotency",
	"plugins", "environments", "memories",
	"harness_retirement", "harness_idempotency", "input_history", "input_requests", "session_branching", "resume",
}

// BaselineCapabilities lists the capabilities that every discovery document must include.
var BaselineCapabilities = Capabilities[:9]

// ClassCapabilities maps each conformance class to the capabilities that it must declare true.
var ClassCapabilities = map[string][]string{
	"core":     Capabilities[:3],
	"extended": Capabilities[:6],
	"full":     Capabilities[:7],
}
