package conform

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

// unfinished is the outcome of a check that was interrupted or must be retried.
const unfinished report.Outcome = ""

// Result is the outcome of one check, as the report lists it.
type Result struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Class Class  `json:"class,omitempty"`
	Spec  string `json:"spec"`
	// Rule is set for an extra check, which does not affect the conformance result.
	Rule     string         `json:"rule,omitempty"`
	Outcome  report.Outcome `json:"outcome"`
	Detail   string         `json:"detail"`
	Expected string         `json:"expected,omitempty"`
	Actual   string         `json:"actual,omitempty"`
}

func (r *Result) setCheckMetadata(c *check, rev revision) {
	r.ID, r.Title, r.Class, r.Rule = c.id, c.title, c.class, c.rule
	r.Spec = "protocol/versions/" + rev.protocolVersion + "/" + c.spec
}

// requestTimeout is the timeout of every request that does not create a task.
const requestTimeout = time.Minute

// A checkContext is the state of one attempt to run a job. As with testing.T, the methods that fail or skip do not
// return.
type checkContext struct {
	*runner
	ctx     context.Context
	client  *client.Client
	timeout time.Duration
	// canRetry is set if a rate-limited request should abort this attempt, so that the job can be retried. It is
	// cleared once a paid task has started.
	canRetry bool
	// retryDelay is the delay before the next attempt. It is zero unless this attempt was rate-limited.
	retryDelay time.Duration
	// isDelayed is set if the attempt observed a delay that a queue on the server could explain.
	isDelayed bool
	// exchangeIDs identifies the requests of the attempt.
	exchangeIDs []string
}

func (r *runner) newCheckContext(ctx context.Context) *checkContext {
	return &checkContext{runner: r, ctx: ctx, client: r.client, timeout: requestTimeout}
}

func (t *checkContext) runAttempt(body func(*checkContext) string) (result Result) {
	defer func() {
		switch recovered := recover().(type) {
		case nil:
		case Result:
			result = recovered
		default:
			result = Result{Outcome: report.Error, Detail: fmt.Sprint("the check panicked: ", recovered)}
		}
		t.secrets.cleanTexts(&result.Detail, &result.Expected, &result.Actual)
	}()
	return Result{Outcome: report.Pass, Detail: body(t)}
}

// abort ends the attempt with the outcome unfinished.
func (t *checkContext) abort() { panic(Result{}) }

// skip ends the attempt with the outcome Skip. Its return type only lets it be used in a return statement.
func (t *checkContext) skip(format string, args ...any) string {
	panic(Result{Outcome: report.Skip, Detail: fmt.Sprintf(format, args...)})
}

func (t *checkContext) fail(label, expected, actual string) {
	panic(Result{Outcome: report.Fail, Expected: expected, Actual: actual, Detail: label + ": expected " + expected + ", got " + actual})
}

func (t *checkContext) expectTrue(condition bool, label, expected, actual string) {
	if !condition {
		t.fail(label, expected, actual)
	}
}

func (t *checkContext) expectStatus(resp *httpResult, statuses ...int) {
	var names []string
	for _, status := range statuses {
		names = append(names, strconv.Itoa(status))
	}
	t.expectTrue(slices.Contains(statuses, resp.Status), resp.label, "HTTP "+strings.Join(names, " or "), resp.summarize())
}

// expectOK fails unless the status is 200, and returns the body.
func (t *checkContext) expectOK(resp *httpResult) jsondoc.Value {
	t.expectStatus(resp, 200)
	return resp.ParseJSON()
}

func (t *checkContext) expectSuccess(resp *httpResult) {
	t.expectTrue(resp.IsSuccess(), resp.label, "HTTP 2xx", resp.summarize())
}

// expectText fails unless v is one of choices.
func (t *checkContext) expectText(label string, v jsondoc.Value, choices ...string) {
	var quoted []string
	for _, choice := range choices {
		quoted = append(quoted, `"`+choice+`"`)
	}
	t.expectTrue(slices.ContainsFunc(choices, v.EqualsString), label, strings.Join(quoted, " or "), formatValue(v))
}

// expectNonEmpty fails unless each of the named members of v is a non-empty string.
func (t *checkContext) expectNonEmpty(label string, v jsondoc.Value, members ...string) {
	for _, name := range members {
		t.expectTrue(v.Get(name).GetText() != "", label+"'s "+name, "a string that is not empty", formatValue(v.Get(name)))
	}
}

func (t *checkContext) expectSchema(label string, schema *uhp.Schema, v jsondoc.Value) {
	t.expectTrue(v.Exists(), label, "JSON", "something else")
	t.expectNoMismatch(label, t.revision.getProfile().Validate(schema, v))
}

func (t *checkContext) expectNoMismatch(label string, mismatches []uhp.Mismatch) {
	if len(mismatches) > 0 {
		m := mismatches[0]
		t.fail(label+" at "+m.Path, m.Expected, m.Actual)
	}
}

func (t *checkContext) sleepOrAbort(d time.Duration) {
	if !waitForDuration(t.ctx, d) {
		t.abort()
	}
}

// formatValue formats v for a failure message. Use it only for ids and enumerations, never for content or error
// messages.
func formatValue(v jsondoc.Value) string {
	switch v.GetKind() {
	case jsondoc.String:
		return `"` + v.GetText() + `"`
	case jsondoc.Number, jsondoc.Bool:
		return string(v.GetRaw())
	}
	return v.GetKind().String()
}

func getStrings(array jsondoc.Value) (values []string) {
	for v := range array.All() {
		if array.GetKind() == jsondoc.Array && v.GetKind() == jsondoc.String {
			values = append(values, v.GetText())
		}
	}
	return values
}

// getFirstElement returns the first element of array, or the missing value.
func getFirstElement(array jsondoc.Value) jsondoc.Value {
	for v := range array.All() {
		return v
	}
	return jsondoc.Value{}
}

func formatList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }
