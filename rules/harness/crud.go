package harness

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
	"github.com/uhp-probe/uhp-probe/rules/sharedcheck"
)

var harnessShape = &engine.Rule{
	ID: "harness-shape", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §2",
	Title: "Harnesses and harness lists are valid, and a read returns the requested harness",
	Explanation: "A client builds its harness selector from these objects. `object` and `createdAt` may be absent. A name in the path " +
		"that is not a harness id may be an alias of any harness.",
	Fix: "Return `id` (starting with `chrn_`), `name` and `base` for each harness, and put the list in a `harnesses` array.",
	Causes: sharedcheck.DescribeSchemaCauses(map[string]string{
		"other-id": "A read returned a harness whose `id` differs from the id in the path.",
	}, "missing-field", "wrong-type", "wrong-value", "not-json"),
	Hooks: append(sharedcheck.ValidateSuccessSchema("The reply", uhp.ListHarnesses, uhp.GetHarness, uhp.CreateHarness, uhp.UpdateHarness, uhp.ListSkillFiles),
		engine.OnSuccess(func(c *engine.Check, _ *engine.Exchange, body jsondoc.Value) {
			c.ReportMismatches("The reply", uhp.DeletionSchema.Validate(body))
		}, uhp.DeleteHarness),
		engine.OnSuccess(checkHarnessID, uhp.GetHarness)),
}

func checkHarnessID(c *engine.Check, x *engine.Exchange, harness jsondoc.Value) {
	const prefix = "chrn_"
	if expectedID, actualID := x.GetPathID(), engine.GetID(harness.Get("id")); expectedID != actualID && strings.HasPrefix(expectedID, prefix) && strings.HasPrefix(actualID, prefix) {
		c.Report(engine.Diagnostic{Cause: "other-id", Summary: "The reply has another id than the harness in the path.", Path: "$.id", Expected: expectedID, Actual: actualID})
	}
}

var harnessImmutable = &engine.Rule{
	ID: "harness-immutable", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §5.2",
	Title: "A harness's id, base and createdAt never change",
	Explanation: "A new base would silently change every session that uses the harness. A harness that is deleted and created again " +
		"counts as a new harness.",
	Fix: "On update, keep the stored `id`, `base` and `createdAt` whatever the body says.",
	Causes: map[string]string{
		"base":       "`base` differs from its earlier value.",
		"created-at": "`createdAt` differs from its earlier value.",
		"other-id":   "An update returned a harness whose `id` differs from the id in the path.",
	},
	Hooks: []engine.Hook{
		engine.OnSuccess(checkHarnessID, uhp.UpdateHarness),
		engine.OnFact(func(c *engine.Check, f *observation, history factstore.History) {
			before := findObservationBefore(history, f.Harness, f, func(*observation) bool { return true })
			switch {
			case !facts.IsSuccess(f) || before == nil || !facts.IsSameCaller(before, f) || facts.MayHaveChanged(history, before, f, uhp.DeleteHarness):
			case f.Base != before.Base && f.Base != 0 && before.Base != 0:
				c.Report(engine.Diagnostic{Cause: "base", Summary: "The harness has another base than it had before.", Path: "$.base"})
			case f.CreatedAt != before.CreatedAt && f.CreatedAt != 0 && before.CreatedAt != 0:
				c.Report(engine.Diagnostic{
					Cause: "created-at", Summary: "The harness has another createdAt than it had before.",
					// A built-in harness may get a new timestamp at each server start.
					LowConfidence: !facts.PrecedesWithin(facts.ModificationWindow, before, f),
					Path:          "$.createdAt", Expected: fmt.Sprint(before.CreatedAt), Actual: fmt.Sprint(f.CreatedAt),
				})
			default:
				c.Pass()
			}
		}),
	},
}

var harnessCRUD = &engine.Rule{
	ID: "harness-crud", Level: finding.Must, Blame: finding.Server, Spec: "harnesses §5", Capability: "harness_management",
	Title: "Written settings are returned on read, and a deleted harness cannot be read",
	Explanation: "An operator who disables a tool relies on that setting being stored. A setting that is returned empty, in the response " +
		"to the write or in a read within ten seconds, is a violation. A different value is a warning, because a server may " +
		"normalise it.",
	Fix: "Store every setting that a write accepts, refuse those that cannot be kept, and answer 404 for a deleted harness.",
	Causes: map[string]string{
		"not-found":       "A harness got 404 within 10 s of being written.",
		"setting-changed": "A written setting was returned with a different value.",
		"setting-lost":    "A written setting was returned empty.",
		"still-there":     "A deleted harness could still be read.",
	},
	Hooks: []engine.Hook{engine.OnFact(checkSettingsStored), engine.OnFact(checkHarnessDeleted)},
}

func checkSettingsStored(c *engine.Check, f *observation, history factstore.History) {
	write := f
	if f.Source.Op == uhp.GetHarness {
		if write = findRecentWrite(history, f.Harness, f); write == nil {
			return
		}
		if f.Source.Status == http.StatusNotFound {
			c.Fail("not-found", "A harness that had just been written was not found.")
		}
		if reportedSetting, _ := write.Returned.findDifference(write.Written); reportedSetting != "" {
			return
		}
	}
	if !facts.IsSuccess(f) || write.RequestHash == 0 || f.mayBeReplay(history) {
		return
	}
	switch name, isEmpty := f.Returned.findDifference(write.Written); {
	case isEmpty:
		c.Report(engine.Diagnostic{
			Cause: "setting-lost", Summary: fmt.Sprintf("The harness was written with %s, which came back empty.", name),
			// Earlier versions do not specify how to handle a model that the base cannot run.
			LowConfidence: name == "default_model" && f.Source.Version < uhp.Interaction,
		})
	case name != "":
		c.Warn("setting-changed", "The harness's %s came back other than it was written.", name)
	default:
		c.Pass()
	}
}

func checkHarnessDeleted(c *engine.Check, f *observation, history factstore.History) {
	deletion := factstore.FindLatest(history, func(d *facts.ChangeRequest) bool {
		return d.Source.Op == uhp.DeleteHarness && facts.IsSuccess(d) && d.Source.Status != http.StatusAccepted && facts.IsSameCaller(d, f) && d.Precedes(f)
	})
	if f.Source.Op != uhp.GetHarness || deletion == nil || factstore.ContainsFact(history, func(s *observation) bool {
		return s.Source.Op == uhp.CreateHarness && s.Harness == f.Harness && !s.At.Before(deletion.At)
	}) {
		return
	}
	switch {
	case f.Source.Status == http.StatusNotFound:
		c.Pass()
	case !facts.IsSuccess(f):
	case facts.PrecedesWithin(facts.ModificationWindow, deletion, f) || !mayRetireSessions(c) && facts.PrecedesWithin(facts.ExpiryWindow, deletion, f):
		c.Fail("still-there", "A harness could still be read after it was deleted.")
	default:
		c.MarkUnverified("a deleted harness was read late enough to have been restored")
	}
}
