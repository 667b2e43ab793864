package finding

// Side is the request or the response of an exchange.
type Side string

// The sides.
const (
	Request  Side = "request"
	Response Side = "response"
)

// Message is the structure of the request or response that a finding is about. It contains no value from a body.
type Message struct {
	Side        Side     `json:"side"`
	ContentType string   `json:"content_type,omitempty"`
	Headers     []Header `json:"headers,omitempty"`
	// Event is the 1-based number in its stream of the event that Body describes, or 0 if Body describes the body.
	Event int `json:"event,omitzero"`
	// Body has the member names and types of a JSON text, as in {"detail": string}, and the size of any other. It is
	// empty if the body had not arrived or is no longer known.
	Body string `json:"body,omitempty"`
}

// Header is one header field. Value is sanitize.Redacted unless the field is known to be non-secret.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
