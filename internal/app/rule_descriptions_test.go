package app

import (
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestDescribeRulesSaysHowToExerciseEachRule(t *testing.T) {
	exerciseByRule := map[string]string{}
	for _, r := range describeRules() {
		testenv.AssertNotContains(t, r.Exercise, "``")
		exerciseByRule[r.ID] = r.Exercise
	}
	for id, expected := range map[string]string{
		"stream-terminal": `"stream": true`, "session-pagination": "Send `GET /v1/sessions`.", "cancel-idempotent": "cancel it twice",
		"auth-cross-principal": "`--active`", "task-unknown-field": "`uhp-probe conform`", "task-idempotency": "must declare `idempotency`",
	} {
		testenv.AssertContains(t, exerciseByRule[id], expected)
	}
}
