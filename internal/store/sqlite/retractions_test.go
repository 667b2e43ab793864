package sqlite

import (
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestRetractionDeletesFindingAndRetainsExchange(t *testing.T) {
	s := mustOpenStore(t, t.TempDir())
	withCause, withoutCause, sameBatch, unaffected := newExchange(1), newExchange(2), newExchange(3), newExchange(4)
	s.addFailure(withCause, "symptom")
	s.addFailure(withoutCause, "symptom")
	s.addFailure(unaffected, "symptom")
	s.mustFlush()
	s.addFailure(sameBatch, "symptom")
	s.OnFinding(newFinding(withCause, "cause"))
	s.OnRetraction(newFinding(withCause, "symptom"))
	s.OnRetraction(newFinding(withoutCause, "symptom"))
	s.OnRetraction(newFinding(sameBatch, "symptom"))
	s.mustFlush()

	if found := s.listRuleFindings("symptom"); len(found) != 1 || found[0].Evidence.Exchange != unaffected.ID {
		t.Errorf("remaining symptoms = %+v", found)
	}
	testenv.AssertEqual(t, 1, len(s.listRuleFindings("cause")))
	for _, id := range []string{withCause.ID, withoutCause.ID, sameBatch.ID} {
		if !s.hasExchange(id) {
			t.Errorf("exchange %s was deleted", id)
		}
	}
}
