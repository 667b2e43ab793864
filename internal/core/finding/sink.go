package finding

import "time"

// A Sink receives all output of the engine. It is called on the goroutines that forward traffic, so it
// must be safe for concurrent use and must not block. It may retain its arguments but not modify them.
type Sink interface {
	// OnStreamOpen is called when the response header of an event stream has arrived.
	OnStreamOpen(*Exchange)
	// OnStreamIdentified is called when an open stream has named its response ID.
	OnStreamIdentified(*Exchange)
	// OnFinding may be called at any time, also after the exchange has ended.
	OnFinding(*Finding)
	// OnRetraction is called with a copy of an earlier finding that a later one has superseded. The policy calls it,
	// not the engine.
	OnRetraction(*Finding)
	// OnMeasurement is called for each duration that a rule measures.
	OnMeasurement(Measurement, time.Duration)
	// OnExchangeEnd is called once for every exchange.
	OnExchangeEnd(*Exchange)
}

// Measurement names a duration that a rule measures.
type Measurement string

// CancelLatency is the time from a cancel request to the end of its task.
const CancelLatency Measurement = "cancel-latency"

// NopSink discards everything. Embed it to implement only some methods of Sink.
type NopSink struct{}

// OnStreamOpen implements Sink.
func (NopSink) OnStreamOpen(*Exchange) {}

// OnStreamIdentified implements Sink.
func (NopSink) OnStreamIdentified(*Exchange) {}

// OnFinding implements Sink.
func (NopSink) OnFinding(*Finding) {}

// OnRetraction implements Sink.
func (NopSink) OnRetraction(*Finding) {}

// OnMeasurement implements Sink.
func (NopSink) OnMeasurement(Measurement, time.Duration) {}

// OnExchangeEnd implements Sink.
func (NopSink) OnExchangeEnd(*Exchange) {}

// Sinks forwards each call to its elements, in order.
type Sinks []Sink

// OnStreamOpen implements Sink.
func (sinks Sinks) OnStreamOpen(x *Exchange) {
	for _, s := range sinks {
		s.OnStreamOpen(x)
	}
}

// OnStreamIdentified implements Sink.
func (sinks Sinks) OnStreamIdentified(x *Exchange) {
	for _, s := range sinks {
		s.OnStreamIdentified(x)
	}
}

// OnFinding implements Sink.
func (sinks Sinks) OnFinding(f *Finding) {
	for _, s := range sinks {
		s.OnFinding(f)
	}
}

// OnRetraction implements Sink.
func (sinks Sinks) OnRetraction(f *Finding) {
	for _, s := range sinks {
		s.OnRetraction(f)
	}
}

// OnMeasurement implements Sink.
func (sinks Sinks) OnMeasurement(name Measurement, value time.Duration) {
	for _, s := range sinks {
		s.OnMeasurement(name, value)
	}
}

// OnExchangeEnd implements Sink.
func (sinks Sinks) OnExchangeEnd(x *Exchange) {
	for _, s := range sinks {
		s.OnExchangeEnd(x)
	}
}
