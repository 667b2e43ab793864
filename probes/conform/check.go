// Package conform runs the UHP conformance checks against a server.
//
// The official checks keep the ids and tolerances of the official suite, so that both give the same result. The
// extra checks only send requests, and a rule evaluates the responses.
package conform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

// Class is a conformance class. Each class includes the lower ones.
type Class string

// The classes, from lowest to highest.
const (
	Core     Class = "core"
	Extended Class = "extended"
	Full     Class = "full"
)

var classes = []Class{Core, Extended, Full}

func (c Class) includesClass(other Class) bool {
	return slices.Index(classes, other) <= slices.Index(classes, c)
}

// A check is the definition of one conformance check.
type check struct {
	id    string
	class Class
	title string
	// spec is the file name and anchor of the specification section.
	spec string
	// isLatestOnly marks a check that the first revision of the suite lacks.
	isLatestOnly bool
	// capability is the feature that the check belongs to, if any.
	capability string
	// requiresCapability skips the check if discovery declares capability false.
	requiresCapability bool

	// dependencies are the setup steps whose results the check reads.
	dependencies []*setupStep
	// Checks with the same serialGroup use the same object, so they run sequentially, in catalog order.
	serialGroup string
	// taskCount is the number of paid tasks that the check starts. A faulty server may start maxExtraTaskCount
	// more.
	taskCount, maxExtraTaskCount int
	// precondition, if set, is called before any task starts. It returns a skip reason, or "" if the check can
	// run.
	precondition func(*serverInfo) string

	// run returns Result.Detail if the check passes. Any other outcome unwinds the stack; see checkContext.
	run func(*checkContext) string
	// rule is set for an extra check. The outcome of that rule on the check's exchanges is the outcome of the
	// check.
	rule string
	// isThoroughOnly marks an extra check that runs only with --thorough or --only.
	isThoroughOnly bool
}

// A setupStep runs once for all the checks that depend on it. If it fails or skips, they get the same result.
type setupStep struct {
	dependencies []*setupStep
	taskCount    int
	run          func(*checkContext)
}

func dependOn(runs ...*setupStep) []*setupStep { return runs }

// The values of check.serialGroup.
const (
	sessionGroup = "session"
	harnessGroup = "harnesses"
	shareGroup   = "share"
)

var officialChecks = slices.Concat(lifecycleChecks, errorChecks, harnessChecks, taskChecks, streamChecks,
	sessionChecks, fileChecks, managementChecks, shareChecks)

// unimplementedIDs lists the checks of the latest official revision that uhp-probe lacks. All are class Full.
var unimplementedIDs = slices.Concat(generateCheckIDs("F", 9, 10), generateCheckIDs("T", 12, 15),
	generateCheckIDs("P", 1, 11), generateCheckIDs("EN", 1, 9), generateCheckIDs("ME", 1, 13), generateCheckIDs("B", 1, 6))

func generateCheckIDs(series string, first, last int) (ids []string) {
	for n := first; n <= last; n++ {
		ids = append(ids, fmt.Sprintf("%s-%02d", series, n))
	}
	return ids
}

// A revision identifies the version of the official suite that a run reproduces.
type revision struct {
	suiteVersion, protocolVersion string
	isLatest                      bool
}

var (
	firstRevision  = revision{suiteVersion: "2026.8.11.post1", protocolVersion: uhp.Baseline}
	latestRevision = revision{suiteVersion: "2026.10.19.post11", protocolVersion: uhp.Latest, isLatest: true}
)

func (r revision) getProfile() uhp.Profile {
	if r.isLatest {
		return uhp.OfficialLatest
	}
	return uhp.OfficialBaseline
}

// listChecks returns the implemented checks that the revision requires for class.
func (r revision) listChecks(class Class) []*check {
	return slices.DeleteFunc(slices.Clone(officialChecks), func(c *check) bool {
		return !class.includesClass(c.class) || c.isLatestOnly && !r.isLatest
	})
}

// listRequiredIDs returns the ids of all the checks that the revision requires for class, including unimplemented
// ones.
func (r revision) listRequiredIDs(class Class) []string {
	var ids []string
	for _, c := range r.listChecks(class) {
		ids = append(ids, c.id)
	}
	if r.isLatest && class == Full {
		ids = append(ids, unimplementedIDs...)
	}
	return ids
}

// selectChecks returns the checks to run, and the ids in opts.Only that match no check.
func selectChecks(r revision, opts *Options) (selected []*check, unmatched []string) {
	selected = slices.Concat(r.listChecks(opts.Class), extraChecks)
	if len(opts.Only) == 0 {
		return slices.DeleteFunc(selected, func(c *check) bool { return c.isThoroughOnly && !opts.Thorough }), nil
	}
	for _, id := range opts.Only {
		unmatched = append(unmatched, strings.ToUpper(strings.TrimSpace(id)))
	}
	selected = slices.DeleteFunc(selected, func(c *check) bool { return !slices.Contains(unmatched, c.id) })
	return selected, slices.DeleteFunc(unmatched, func(id string) bool {
		return id == "" || slices.ContainsFunc(selected, func(c *check) bool { return c.id == id })
	})
}

// getSkipReason returns why c cannot run, or "" if the preflight found no reason.
func (c *check) getSkipReason(s *serverInfo, unsupported []string) string {
	var reason string
	if c.precondition != nil {
		reason = c.precondition(s)
	}
	switch {
	case slices.Contains(unsupported, c.capability):
		return c.capability + " is listed as unsupported"
	case c.requiresCapability && s.disabledCapabilities[c.capability]:
		return "discovery declares " + c.capability + " false"
	case c.taskCount+c.maxExtraTaskCount+countTasks(c.dependencies, map[*setupStep]bool{}) > 0:
		return cmp.Or(s.noHarnessReason, reason)
	}
	return reason
}

// countTasks returns the number of paid tasks of steps and their dependencies. It skips the steps in visited, and
// adds the others to it.
func countTasks(steps []*setupStep, visited map[*setupStep]bool) (taskCount int) {
	for _, step := range steps {
		if !visited[step] {
			visited[step] = true
			taskCount += step.taskCount + countTasks(step.dependencies, visited)
		}
	}
	return taskCount
}
