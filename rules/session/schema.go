package session

import (
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var sessionShape = &engine.Rule{
	ID: "session-shape", Level: finding.Must, Blame: finding.Server, Spec: "sessions §2", Capability: "session_listing",
	Title: "A session, and the list of sessions, are valid",
	Explanation: "A client cannot display or open a session that has `session_id` instead of `id`, or a date string instead of Unix " +
		"seconds. `status` is free text, `object` may be absent, and extra fields are allowed.",
	Fix:    "Return the Session object of the schema, with `id` and integer times, from both routes.",
	Causes: sharedcheck.DescribeSchemaCauses(nil, "missing-field", "wrong-type", "wrong-value", "not-json"),
	Hooks: []engine.Hook{
		engine.OnSuccess(func(c *engine.Check, _ *engine.Exchange, list jsondoc.Value) {
			c.ReportMismatches("The list of sessions", uhp.SessionListSchema.Validate(list))
		}, uhp.ListSessions),
		engine.OnSuccess(func(c *engine.Check, _ *engine.Exchange, session jsondoc.Value) {
			c.ReportMismatches("The session", uhp.SessionSchema.Validate(session))
		}, uhp.GetSession),
		engine.OnEnd(requireSessionJSON, uhp.ListSessions, uhp.GetSession),
	},
}

// requireSessionJSON skips other media types, which transport-json reports.
func requireSessionJSON(c *engine.Check, x *engine.Exchange) {
	if engine.IsJSONMediaType(x.MediaType) {
		sharedcheck.RequireJSON(c, x)
	}
}

var sessionPagination = &engine.Rule{
	ID: "session-pagination", Level: finding.Must, Blame: finding.Server, Spec: "sessions §2", Capability: "session_listing",
	Title: "The last page of sessions has next_cursor: null",
	Explanation: "Without the field, a client stops at the first page, or infers the end from a short page, which fails if the last page " +
		"is full. A page with `cursor` or `has_more` instead is a warning, because the official suite accepts it.",
	Fix: "Put `next_cursor` on every page: the next page's cursor, or null on the last.",
	Causes: map[string]string{
		"empty-cursor": "`next_cursor` is an empty string instead of null.",
		"no-marker":    "The page has no pagination field.",
		"other-marker": "The page has `cursor` or `has_more` instead of `next_cursor`.",
	},
	Hooks: []engine.Hook{engine.OnSuccess(func(c *engine.Check, _ *engine.Exchange, page jsondoc.Value) {
		diagnostic := engine.Diagnostic{Path: "$.next_cursor", Expected: "a cursor, or null on the last page", LowConfidence: true}
		switch next := page.Get("next_cursor"); {
		case next.GetKind() == jsondoc.Null:
			c.Pass()
			return
		case next.EqualsString(""):
			diagnostic.Cause, diagnostic.Summary = "empty-cursor", "The page ends the list with an empty next_cursor instead of null."
		case next.Exists() || page.Get("sessions").GetKind() != jsondoc.Array:
			return
		case page.Get("cursor").Exists() || page.Get("has_more").Exists():
			diagnostic.Cause, diagnostic.Summary = "other-marker", "The page has cursor or has_more instead of next_cursor."
		default:
			diagnostic.Cause, diagnostic.Summary, diagnostic.LowConfidence = "no-marker", "The page does not say whether another follows.", false
		}
		c.Report(diagnostic)
	}, uhp.ListSessions)},
}

var sessionTurnsShape = &engine.Rule{
	ID: "session-turns-shape", Level: finding.Must, Blame: finding.Server, Spec: "sessions §3", Since: uhp.Amended, Capability: "session_listing",
	Title: "Each turn has an id and a status",
	Explanation: "A client needs them to fetch the full Response of a turn in a transcript. All other fields of a turn are optional, and " +
		"its status may be any string.",
	Fix:    "Return `{\"turns\": […]}`, and give each turn its response's `id` and `status`.",
	Causes: sharedcheck.DescribeSchemaCauses(nil, "missing-field", "wrong-type", "not-json"),
	Hooks: []engine.Hook{
		engine.OnSuccess(func(c *engine.Check, _ *engine.Exchange, list jsondoc.Value) {
			c.ReportMismatches("The list of turns", uhp.TurnListSchema.Validate(list))
		}, uhp.ListTurns),
		engine.OnEnd(requireSessionJSON, uhp.ListTurns),
	},
}

var sessionTurnTimes = &engine.Rule{
	ID: "session-turn-times", Level: finding.Should, Blame: finding.Server, Spec: "sessions §3", Since: uhp.Interaction, Capability: "session_listing",
	Title: "Each turn has a start time and an end time",
	Explanation: "Otherwise a client has to fetch every response to display the times in a transcript. `completed_at` may be null for a " +
		"turn that is running or whose end time is unknown.",
	Fix: "Give each turn `created_at` and `completed_at`, in Unix seconds.",
	Causes: map[string]string{
		"no-time": "A turn has no `created_at` or `completed_at` in Unix seconds.",
	},
	Hooks: []engine.Hook{engine.OnSuccess(func(c *engine.Check, _ *engine.Exchange, list jsondoc.Value) {
		turns := list.Get("turns")
		for turn := range turns.All() {
			for _, name := range [...]string{"created_at", "completed_at"} {
				timestamp := turn.Get(name)
				if _, isInteger := timestamp.GetInt(); !isInteger && turn.IsObject() && (name == "created_at" || timestamp.GetKind() != jsondoc.Null) {
					c.Report(engine.Diagnostic{Cause: "no-time", Summary: "A turn has no " + name + " in Unix seconds.", Path: turn.GetPath() + "." + name, Expected: "an integer"})
					return
				}
			}
		}
		if turns.Len() > 0 {
			c.Pass()
		}
	}, uhp.ListTurns)},
}
