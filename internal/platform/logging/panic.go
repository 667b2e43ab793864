package logging

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// DescribePanic returns the cause and stack of a panic. Call it from the deferred function that recovered value.
// Any value but a runtime.Error may contain text from the wire, so only its type is shown.
func DescribePanic(value any) string {
	cause := fmt.Sprintf("a value of type %T", value)
	if err, ok := value.(runtime.Error); ok {
		cause = err.Error()
	}
	return cause + "\n" + string(debug.Stack())
}
