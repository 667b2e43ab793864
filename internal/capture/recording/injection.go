package recording

import (
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

// Injection is a traffic.Injection in a recording.
type Injection struct {
	Specification  string `json:"specification,omitempty"`
	At             Millis `json:"ms,omitzero"`
	IsInterruption bool   `json:"interruption,omitzero"`
	IsStall        bool   `json:"stall,omitzero"`
	Status         int    `json:"status,omitzero"`
	ErrorCode      string `json:"error_code,omitempty"`
	RetryAfter     Millis `json:"retry_after_ms,omitzero"`
}

// NewInjections converts the injections of an exchange that began at start.
func NewInjections(injections []traffic.Injection, start time.Time) (converted []Injection) {
	for _, i := range injections {
		converted = append(converted, Injection{i.Specification, ToMillis(i.At.Sub(start)), i.IsInterruption, i.IsStall, i.Status, i.ErrorCode, ToMillis(i.RetryAfter)})
	}
	return converted
}

func (e *exchangeState) convertInjections(injections []Injection) (converted []traffic.Injection) {
	for _, i := range injections {
		converted = append(converted, traffic.Injection{
			Specification: i.Specification, At: e.toTimestamp(i.At), IsInterruption: i.IsInterruption, IsStall: i.IsStall,
			Status: i.Status, ErrorCode: i.ErrorCode, RetryAfter: i.RetryAfter.ToDuration(),
		})
	}
	return converted
}

func (e *encoder) addInjections(injections []Injection) {
	if len(injections) == 0 {
		return
	}
	*e = append(e.appendName("injections"), '[')
	for _, i := range injections {
		*e = append(e.appendSeparator(), '{')
		e.addString("specification", i.Specification)
		e.addMillis("ms", i.At)
		e.addBool("interruption", i.IsInterruption)
		e.addBool("stall", i.IsStall)
		e.addInt("status", i.Status)
		e.addString("error_code", i.ErrorCode)
		e.addMillis("retry_after_ms", i.RetryAfter)
		*e = append(*e, '}')
	}
	*e = append(*e, ']')
}
