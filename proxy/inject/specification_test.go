package inject

import (
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestEveryFaultHasValidDefaultsAndIsListed(t *testing.T) {
	var list strings.Builder
	requireNoError(t, WriteFaultList(&list))
	for _, d := range definitions {
		s, err := ParseSpecification(d.name)
		requireNoError(t, err)
		testenv.AssertEqual(t, d.name, s.String())
		testenv.AssertEqual(t, true, strings.Contains(list.String(), "\n  "+d.name+" "))
	}
}

func TestSpecificationIsCanonicalized(t *testing.T) {
	s, err := ParseSpecification(" Status: Code = 429, retry-after=2,")
	requireNoError(t, err)
	testenv.AssertEqual(t, "status:code=429,retry-after=2", s.String())
	testenv.AssertEqual(t, Broken, s.GetKind())
}

func TestInvalidSpecificationGetsSuggestion(t *testing.T) {
	for text, expected := range map[string]string{
		"trunkate":                 `did you mean "truncate"?`,
		"drop":                     "did you mean drop-response?",
		"":                         "--list-faults",
		"split,crlf":               "repeat --inject",
		"retry-after=2":            "put the specification in quotes",
		"truncate:aftr=6":          `did you mean "after"?`,
		"truncate:6":               "truncate accepts after,",
		"truncate:after=-1":        "after: expected an integer from 0",
		"truncate:after=1,after=1": "after is set twice",
		"duplicate:after=0":        "from 1",
		"status:code=200":          "from 400 to 599",
		`status:error=a"b`:         "expected an error code",
		"delay:duration=5":         "such as 250ms",
		"bom:probability=NaN":      "from 0 to 1",
		"bom:route=cancle":         `did you mean "cancel"?`,
		"bom:route=/v1/models":     "begins with its method",
		"bom:route=GET /v1/model":  `did you mean "GET /v1/models"?`,
	} {
		if _, err := ParseSpecification(text); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: expected an error with %q, got %v", text, expected, err)
		}
	}
}

// listSelections returns "x" for each of requests that the fault selects, and "-" for the others.
func listSelections(t *testing.T, text string, requests ...string) string {
	injector := newTestInjector(t, text)
	var selections strings.Builder
	for _, request := range requests {
		method, target, _ := strings.Cut(request, " ")
		if wrapper, _ := injector.wrapClient(&traffic.Request{Method: method, Target: target}, nil); wrapper != nil {
			selections.WriteString("x")
		} else {
			selections.WriteString("-")
		}
	}
	return selections.String()
}

func TestCommonKeysSelectRequests(t *testing.T) {
	requests := []string{"GET /v1/responses/1", "POST /api/v1/responses?a=b", "OPTIONS /v1/responses", "GET /healthz", "POST /v1/responses", "GET /v1/models"}
	for text, expected := range map[string]string{
		"split": "-x--x-", "split:first=1": "-x----", "split:route=read": "x-----", "split:route=any": "xx--xx",
		"split:route=GET /v1/models": "-----x", "split:probability=0": "------",
	} {
		testenv.AssertEqual(t, expected, listSelections(t, text, requests...))
	}
}

func TestProbabilityIsSeeded(t *testing.T) {
	requests := strings.Split(strings.Repeat(",POST /v1/responses", 1000)[1:], ",")
	selections := listSelections(t, "split:probability=0.25,seed=7", requests...)
	if count := strings.Count(selections, "x"); count < 200 || count > 300 {
		t.Errorf("expected about 250 of 1000 requests, got %d", count)
	}
	testenv.AssertEqual(t, selections, listSelections(t, "split:probability=0.25,seed=7", requests...))
	testenv.AssertEqual(t, false, selections == listSelections(t, "split:probability=0.25,seed=8", requests...))
}
