package mockserver

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A Fault is a protocol violation that the mock server can inject. If Rule is empty, it is a valid variant:
// conforming behaviour that resembles a violation.
type Fault struct {
	Name        string
	Description string
	// Rule is the id of the rule that the fault violates.
	Rule string
	// Cause is the expected cause of the finding, if Rule has several.
	Cause string
	// Checks are the official conformance checks that are expected to fail. Checks that depend on them may also
	// fail or be skipped.
	Checks []string

	// A fault is implemented by these hooks, or by a branch on Server.hasFault.
	editResponse      func(*requestContext, *httpResponse)
	editEvent         func(event) []event
	wrapWriter        func(*requestContext, http.Header, io.WriteCloser) io.WriteCloser
	resolvePath       func(containerID, fileID string) string
	minStreamDuration time.Duration // minimum duration of a streamed task at which the fault is detectable
}

var allFaults = slices.Concat(streamFaults, cancelFaults, errorFaults, versionAndAuthFaults,
	artifactFaults, traversalFaults, taskFaults, resourceFaults, validVariants)

// ListFaults returns all faults, followed by the valid variants.
func ListFaults() []Fault { return slices.Clone(allFaults) }

func selectFaults(names []string) ([]Fault, error) {
	var valid []string
	var selected []Fault
	for _, f := range allFaults {
		valid = append(valid, f.Name)
		if slices.Contains(names, f.Name) {
			selected = append(selected, f)
		}
	}
	for _, name := range names {
		if !slices.Contains(valid, name) {
			return nil, fmt.Errorf("unknown fault %q; `uhp-probe lab --list-faults` lists the valid names", name)
		}
	}
	return selected, nil
}

func (s *Server) hasFault(name string) bool {
	return slices.ContainsFunc(s.faults, func(f Fault) bool { return f.Name == name })
}

// setDefaultRuleIDs sets each empty Rule to the fault's Name.
func setDefaultRuleIDs(faults []Fault) []Fault {
	for i, f := range faults {
		faults[i].Rule = cmp.Or(f.Rule, f.Name)
	}
	return faults
}

// editSuccess returns a hook that applies edit to the 200 responses of routes.
func editSuccess(edit func(*httpResponse), routes ...string) func(*requestContext, *httpResponse) {
	return func(c *requestContext, r *httpResponse) {
		if r.status == http.StatusOK && slices.Contains(routes, c.route) {
			edit(r)
		}
	}
}

// editDoc returns a hook that applies edit to the JSON bodies of the 200 responses of routes.
func editDoc(edit func(object), routes ...string) func(*requestContext, *httpResponse) {
	return editSuccess(func(r *httpResponse) {
		if r.doc != nil {
			edit(r.doc)
		}
	}, routes...)
}

// editTaskDoc returns a hook that applies edit to a Response object in a JSON body. Streams are not edited,
// because that would also violate a stream rule.
func editTaskDoc(edit func(object)) func(*requestContext, *httpResponse) {
	return editDoc(edit, routeCreateTask, routeTask, routeCancelTask)
}

// editError returns a hook that applies edit to the error responses whose code ends in suffix.
func editError(suffix string, edit func(r *httpResponse, errorObject object)) func(*requestContext, *httpResponse) {
	return func(_ *requestContext, r *httpResponse) {
		errorObject := getChild(r.doc, "error")
		if code, isError := errorObject["code"].(string); isError && r.status != http.StatusOK && strings.HasSuffix(code, suffix) {
			edit(r, errorObject)
		}
	}
}

// replaceEvents returns a hook that applies replace to the events of the given types.
func replaceEvents(replace func(event) []event, types ...string) func(event) []event {
	return func(e event) []event {
		if slices.Contains(types, e.Type) {
			return replace(e)
		}
		return []event{e}
	}
}

func deleteField(key string) func(object) { return func(doc object) { delete(doc, key) } }

func setField(key string, value any) func(object) { return func(doc object) { doc[key] = value } }

// editChildren returns a function that applies edit to the object, or to each element of the array, at key.
func editChildren(key string, edit func(object)) func(object) {
	return func(doc object) {
		if child := getChild(doc, key); child != nil {
			edit(child)
		}
		for _, element := range getChildren(doc, key) {
			edit(element)
		}
	}
}

func replaceWithError(status int, code, message string) func(*httpResponse) {
	return func(r *httpResponse) { r.replaceWith(newErrorResponse(status, code, message)) }
}
