package conform

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

const (
	specOpening  = "streaming.md#1-opening-a-stream"
	specOrdering = "streaming.md#3-ordering-guarantees"
	specTerminal = "streaming.md#4-terminal-events"
)

// streamedTaskStep discards the events that are not JSON objects, such as a final [DONE], as the official suite
// does.
var streamedTaskStep = &setupStep{taskCount: 1, run: func(t *checkContext) {
	t.streamedTask = t.startTask(jsonObject{"stream": true})
	t.streamedTask.Events = slices.DeleteFunc(t.streamedTask.Events, func(e client.Event) bool { return !e.ParseJSON().IsObject() })
	if len(t.streamedTask.Events) >= minTimedEventCount {
		elapsed, spread := t.streamedTask.measureEvents()
		t.isDelayed = t.isDelayed || elapsed >= minTimedDuration && spread <= minEventSpread
	}
}}

// The tolerances of S-09.
const (
	minTimedEventCount = 3
	minTimedDuration   = 500 * time.Millisecond
	minEventSpread     = 50 * time.Millisecond
)

// measureEvents returns the time to the last event, from the request and from the first event.
func (resp *httpResult) measureEvents() (elapsed, spread time.Duration) {
	last := resp.Events[len(resp.Events)-1].At
	return last.Sub(resp.Start), last.Sub(resp.Events[0].At)
}

// defineStreamChecks sets the fields common to the checks of the streamed task.
func defineStreamChecks(checks ...*check) []*check {
	for _, c := range checks {
		c.class, c.capability, c.dependencies = Core, "streaming", append(c.dependencies, streamedTaskStep)
	}
	return checks
}

var streamChecks = defineStreamChecks(
	&check{id: "S-01", spec: specOpening, title: "A streamed task sends events",
		run: func(t *checkContext) string {
			t.expectTrue(len(t.streamedTask.Events) > 0, "the stream", "events", "none, with "+t.streamedTask.summarize())
			return english.Plural(len(t.streamedTask.Events), "event", "")
		}},
	&check{id: "S-02", spec: specOpening, title: "A stream is text/event-stream",
		run: func(t *checkContext) string {
			actual := t.streamedTask.Header.Get("Content-Type")
			t.expectTrue(strings.Contains(actual, "text/event-stream"), "Content-Type", "text/event-stream", `"`+actual+`"`)
			return ""
		}},
	&check{id: "S-03", spec: "schema.md", title: "Each event is valid",
		run: func(t *checkContext) string {
			for i, event := range t.requireEvents() {
				t.expectNoMismatch(fmt.Sprint("event ", i), t.revision.getProfile().ValidateEvent(event))
			}
			return ""
		}},
	&check{id: "S-04", spec: specOrdering, title: "Events are numbered from 0 without a gap",
		run: func(t *checkContext) string {
			for i, event := range t.requireEvents() {
				number := event.Get("sequence_number")
				t.expectTrue(string(number.GetRaw()) == strconv.Itoa(i), fmt.Sprint("the sequence_number of event ", i), strconv.Itoa(i), formatValue(number))
			}
			return ""
		}},
	&check{id: "S-05", spec: specOrdering, title: "A stream opens with response.created",
		run: func(t *checkContext) string {
			t.expectText("the first event's type", t.requireEvents()[0].Get("type"), "response.created")
			return ""
		}},
	&check{id: "S-06", spec: specTerminal, title: "A stream has one terminal event, at its end",
		run: func(t *checkContext) string {
			events, terminalEvents := t.requireEvents(), t.getTerminalEvents()
			t.expectTrue(len(terminalEvents) == 1, "terminal events", "1", strconv.Itoa(len(terminalEvents)))
			last := events[len(events)-1]
			t.expectTrue(uhp.GetEventType(last).Role == uhp.RoleTerminal, "the last event", "the terminal one", formatValue(last.Get("type")))
			return last.Get("type").GetText()
		}},
	&check{id: "S-07", spec: specTerminal, title: "The terminal event holds the finished Response",
		run: func(t *checkContext) string {
			response := t.requireStreamedResponse()
			t.expectTrue(response.IsObject(), "the terminal event's response", "an object", response.GetKind().String())
			t.expectSchema("the terminal event", uhp.ResponseSchema, response)
			t.expectText("the status in the terminal event", response.Get("status"), terminalStatuses...)
			return ""
		}},
	&check{id: "S-08", spec: "streaming.md#6-non-streaming", title: "Streamed and blocking tasks end in the same kind of object",
		dependencies: dependOn(blockingTaskStep),
		run: func(t *checkContext) string {
			blocking, streamed := t.blockingTask.ParseJSON(), t.requireStreamedResponse()
			if blocking.Len() == 0 || streamed.Len() == 0 {
				t.skip("one of the two tasks gave no result")
			}
			for i, response := range []jsondoc.Value{blocking, streamed} {
				prefix := []string{"the blocking task's ", "the streamed task's "}[i]
				t.expectText(prefix+"object", response.Get("object"), "response")
				t.expectTrue(response.Get("status").Exists(), prefix+"status", "one", "nothing")
			}
			return ""
		}},
	&check{id: "S-09", spec: specOpening, title: "Events do not all arrive at the end",
		run: func(t *checkContext) string {
			events := t.streamedTask.Events
			if len(events) < minTimedEventCount {
				t.skip("too few events arrived to measure their timing")
			}
			elapsed, spread := t.streamedTask.measureEvents()
			if elapsed < minTimedDuration {
				t.skip("the task took only %s, too short to detect buffering", formatSeconds(elapsed))
			}
			t.expectTrue(spread > minEventSpread, english.Plural(len(events), "event", "")+" in "+formatSeconds(elapsed),
				"more than "+minEventSpread.String()+" from first to last", spread.Round(time.Millisecond).String())
			return "spread over " + formatSeconds(spread)
		}},
)

// requireEvents returns the parsed events. It skips if there are none, which S-01 reports.
func (t *checkContext) requireEvents() (events []jsondoc.Value) {
	for _, e := range t.streamedTask.Events {
		events = append(events, e.ParseJSON())
	}
	if len(events) == 0 {
		t.skip("the stream had no events; see S-01")
	}
	return events
}

func (t *checkContext) getTerminalEvents() []jsondoc.Value {
	return slices.DeleteFunc(t.requireEvents(), func(e jsondoc.Value) bool { return uhp.GetEventType(e).Role != uhp.RoleTerminal })
}

func (t *checkContext) requireStreamedResponse() jsondoc.Value {
	terminalEvents := t.getTerminalEvents()
	if len(terminalEvents) == 0 {
		t.skip("the stream had no terminal event; see S-06")
	}
	return terminalEvents[len(terminalEvents)-1].Get("response")
}

func formatSeconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }
