package logging

import (
	"errors"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func recoverAndDescribe(fn func()) (description string) {
	defer func() { description = DescribePanic(recover()) }()
	fn()
	return ""
}

func getFirstElement(values []int) int { return values[0] }

func TestDescribePanicShowsRuntimeErrorAndStack(t *testing.T) {
	description := recoverAndDescribe(func() { getFirstElement(nil) })
	testenv.AssertContains(t, description, "index out of range [0] with length 0\n", "logging.getFirstElement", "panic_test.go:")
}

func TestDescribePanicShowsOnlyTheTypeOfOtherValues(t *testing.T) {
	const secret = "text from the wire"
	for typeName, value := range map[string]any{"string": secret, "*errors.errorString": errors.New(secret)} {
		description := recoverAndDescribe(func() { panic(value) })
		testenv.AssertContains(t, description, "a value of type "+typeName+"\n", "panic_test.go:")
		testenv.AssertNotContains(t, description, secret)
	}
}
