package traffic

import "time"

// An Injection is a fault that uhp-probe applied to one response. The other observations of the exchange are what the
// server sent, and the Injection describes how that differs from what the client received.
type Injection struct {
	// Specification is the fault's name and its parameters, as in "truncate:after=6".
	Specification string
	At            time.Time
	// IsInterruption is set if the client did not receive the end of the server's response.
	IsInterruption bool
	// IsStall is set if the connection stayed open after the interruption, until the client closed it.
	IsStall bool
	// Status, unless zero, is that of an error response that the client received. The server was not contacted.
	Status int
	// ErrorCode and RetryAfter are those of the response with Status.
	ErrorCode  string
	RetryAfter time.Duration
}

// FindInjectedFailure returns the injection that interrupted or replaced the response, or nil.
func FindInjectedFailure(injections []Injection) *Injection {
	for i := range injections {
		if injection := &injections[i]; injection.IsInterruption || injection.Status != 0 {
			return injection
		}
	}
	return nil
}
