// Package inject modifies or replaces the responses that clients receive, to test those clients. Observers still see
// what the server sent, and learn of each fault from traffic.End.
package inject

import (
	"github.com/uhp-probe/uhp-probe/proxy"
)

// Kind is what a fault requires of a client.
type Kind string

// The kinds.
const (
	// Valid is a variation that the protocol allows, so the client's result must not change.
	Valid Kind = "valid"
	// Broken is a failure, so the client must recover or report an error.
	Broken Kind = "broken"
)

// A fault is the behaviour of one Specification. It is shared by concurrent exchanges.
type fault interface {
	// wrapWriter returns a writer that applies the fault to one response, and sends the result to next. In an event
	// stream, each call of WriteChunk has one block.
	wrapWriter(next proxy.ClientWriter, x *target) proxy.ClientWriter
}

// scope is the set of responses that a fault applies to.
type scope uint8

const (
	// scopeStream is every event stream, and also any other response if the parameter "after" is 0.
	scopeStream scope = iota
	scopeAnyResponse
	// scopeRequest replaces the server: the fault's writer receives only a call of End.
	scopeRequest
)

// A definition declares a fault.
type definition struct {
	name        string
	kind        Kind
	scope       scope
	description string
	parameters  []*parameter
	newFault    func(arguments) fault
}

// definitions is in the order in which a response passes the faults: those that count the server's events come first,
// and those that move chunk boundaries last.
var definitions = []*definition{
	statusDefinition, gatewayPageDefinition, dropResponseDefinition,
	truncateDefinition, resetDefinition, stallDefinition, delayDefinition, duplicateDefinition,
	unknownEventDefinition, unknownFieldDefinition, multilineDefinition, commentDefinition, crlfDefinition, bomDefinition,
	coalesceDefinition, splitDefinition,
}
