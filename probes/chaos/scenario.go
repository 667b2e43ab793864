// Package chaos tests a client. It runs a command once for each injected fault, and compares each run with a
// control run. Its caller supplies the proxy and starts the processes.
package chaos

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
)

// A Scenario is one fault, and the advice for a client that mishandles it.
type Scenario struct {
	Name string
	// Inject is the value of --inject. Inject and Description may contain the placeholders of resolvePlaceholders.
	Inject      string
	Description string
	Kind        Kind
	Fix         string
	// IsEndless is set if the response never ends, so that only a timeout of the client ends the run. A correct
	// client may wait for a minute, so the scenario is not in the default set.
	IsEndless bool
}

// Kind is the effect of a fault on the client's traffic.
type Kind uint8

const (
	// Valid traffic must not change the client's result.
	Valid Kind = iota
	// Redundant traffic is invalid, but has the whole result.
	Redundant
	// Lossy traffic lacks part of the result, which only another request can supply.
	Lossy
)

const (
	fixIncompleteStream = "Treat a stream that ends without `response.completed`, `response.incomplete` or `response.failed` as an error. " +
		"To recover, poll `GET /v1/responses/{id}` with the ID from `response.created`, or repeat the request with the same `Idempotency-Key`."
	fixIncompleteBody = "Treat a body that is not a complete JSON object as an error. To recover, repeat the request with the same `Idempotency-Key`."
	fixErrorStatus    = "Check the status before reading the body as a result. Report the error with a non-zero exit status, " +
		"or retry with backoff and the same `Idempotency-Key`."
)

// Scenarios lists the built-in scenarios in the order in which they run.
var Scenarios = []Scenario{
	{
		Name: "split", Inject: "split", Description: "Events arrive in fragments that end inside lines and UTF-8 characters.",
		Fix: "Buffer the bytes until a blank line ends the event, and decode UTF-8 with a streaming decoder. One read is not one event.",
	},
	{
		Name: "coalesce", Inject: "coalesce", Description: "Several events arrive in one read.",
		Fix: "After each read, handle every complete event in the buffer, not only the first.",
	},
	{
		Name: "crlf", Inject: "crlf", Description: "Lines end with CRLF.",
		Fix: "Accept CRLF, LF and CR as line endings. Do not search for `\\n\\n`.",
	},
	{
		Name: "bom", Inject: "bom", Description: "The stream starts with a UTF-8 byte order mark.",
		Fix: "Remove one U+FEFF from the start of the stream. Otherwise the first field is not recognized.",
	},
	{
		Name: "comment", Inject: "comment", Description: "Keep-alive comments arrive between the events.",
		Fix: "Ignore a line that starts with a colon, and dispatch no event for a block without `data`.",
	},
	{
		Name: "multiline", Inject: "multiline", Description: "The JSON of an event spans several data lines.",
		Fix: "Join the `data` lines of an event with newlines, and parse the JSON at the blank line.",
	},
	{
		Name: "unknown-event", Inject: "unknown-event", Description: "The stream has an event of an unknown type.",
		Fix: "Ignore an event whose `type` is unknown. A later protocol version or a vendor can add types.",
	},
	{
		Name: "unknown-field", Inject: "unknown-field", Description: "Each event has an unknown member.",
		Fix: "Ignore unknown members: turn off strict decoding, and print only the members that you use.",
	},
	{
		Name: "delay", Inject: "delay:after={after},first={first}", Description: "The response pauses for 1 s {position}.",
		Fix: "Allow for a slow task: use no total timeout, and a read timeout of 45 to 60 s.",
	},
	{
		Name: "truncate", Inject: "truncate:after={after},first={first}", Kind: Lossy, Fix: fixIncompleteStream,
		Description: "The response ends cleanly {position}.",
	},
	{
		Name: "reset", Inject: "reset:after={after},first={first}", Kind: Lossy, Fix: "Do not discard the read error. " + fixIncompleteStream,
		Description: "The connection is reset {position}.",
	},
	{
		Name: "duplicate", Inject: "duplicate:after={delta},first={first}", Kind: Redundant,
		Description: "Event {delta} arrives twice.",
		Fix:         "Skip an event whose `sequence_number` is not above the previous one, or take the result from the `response` of the terminal event.",
	},
	{
		Name: "drop-response", Inject: "drop-response:first=1", Kind: Lossy,
		Description: "The server runs the task, but the connection closes before the response.",
		Fix:         "Report the connection error with a non-zero exit status, or repeat the request with the same `Idempotency-Key`.",
	},
	{
		Name: "rate-limit", Inject: "status:code=429,retry-after=2,first=1", Kind: Lossy,
		Description: "The task request gets status 429 with Retry-After: 2.",
		Fix:         "On status 429, wait for `Retry-After` and repeat the request, or report the error with a non-zero exit status.",
	},
	{
		Name: "unavailable", Inject: "status:code=503,first=1", Kind: Lossy, Fix: fixErrorStatus,
		Description: "The task request gets status 503 with an error envelope.",
	},
	{
		Name: "gateway-page", Inject: "gateway-page:first=1", Kind: Lossy, Fix: "Do not assume that an error is JSON. " + fixErrorStatus,
		Description: "The task request gets a gateway's HTML page with status 502.",
	},
	{
		Name: "stall", Inject: "stall:after={after},first={first}", Kind: Lossy, IsEndless: true,
		Fix:         "Set a read timeout of 45 to 60 s, which exceeds the keep-alive interval, and handle it as a lost connection.",
		Description: "The response stays open and silent {position}.",
	},
}

// GetFaultName returns the name of the fault in s.Inject.
func (s Scenario) GetFaultName() string {
	name, _, _ := strings.Cut(s.Inject, ":")
	return name
}

// SelectScenarios returns the scenarios in included, or the default set if that is empty, except those in excluded.
func SelectScenarios(included, excluded []string) []Scenario {
	return slices.DeleteFunc(slices.Clone(Scenarios), func(s Scenario) bool {
		isIncluded := slices.Contains(included, s.Name) || len(included) == 0 && !s.IsEndless
		return !isIncluded || slices.Contains(excluded, s.Name)
	})
}

// ListNames returns the name of every scenario.
func ListNames() (names []string) {
	for _, s := range Scenarios {
		names = append(names, s.Name)
	}
	return names
}

// resolvePlaceholders aims s at the middle text delta of the first stream of control. A fault at a fixed position
// could miss the text, and so pass a client that mishandles it.
//
//	{delta}     the number of that event
//	{after}     the number of the previous event, or 0 without a stream
//	{position}  {after} in words
//	{first}     the number of task requests up to that stream, so that a retry gets no fault
func (s Scenario) resolvePlaceholders(control *Run) Scenario {
	var deltaNumbers []int
	for i, kind := range control.Stream.Events {
		if kind == timeline.Text {
			deltaNumbers = append(deltaNumbers, i+1)
		}
	}
	delta := max(len(control.Stream.Events)/2, 1)
	if len(deltaNumbers) > 0 {
		delta = deltaNumbers[len(deltaNumbers)/2]
	}
	position := "after its header"
	if delta > 1 {
		position = fmt.Sprint("after event ", delta-1)
	}
	replacer := strings.NewReplacer("{delta}", strconv.Itoa(delta), "{after}", strconv.Itoa(delta-1),
		"{position}", position, "{first}", strconv.Itoa(control.Stream.TaskIndex+1))
	if len(control.Stream.Events) == 0 {
		s.Fix = strings.Replace(s.Fix, fixIncompleteStream, fixIncompleteBody, 1)
	}
	s.Inject, s.Description = replacer.Replace(s.Inject), replacer.Replace(s.Description)
	return s
}

// GetGeneralDescription returns the description for any control.
func (s Scenario) GetGeneralDescription() string {
	return strings.NewReplacer("{delta}", "N", "{position}", "in the middle of the text").Replace(s.Description)
}
