package conform

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

// queueTasks returns a middleware that serves two task requests at once, and queues the rest. A task that is not
// streamed keeps its slot for blockingDelay longer.
func queueTasks(blockingDelay time.Duration) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		slots := make(chan struct{}, 2)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if getOp(r) == uhp.CreateTask {
				isStreamed := r.Header.Get("Accept") == "text/event-stream"
				if isStreamed {
					time.Sleep(time.Millisecond) // lets the other tasks take the slots
				}
				slots <- struct{}{}
				defer func() { <-slots }()
				if !isStreamed {
					time.Sleep(blockingDelay)
				}
			}
			next.ServeHTTP(w, r)
		})
	}
}

func TestParallelDecidesNoCheck(t *testing.T) {
	for name, s := range map[string]scenario{
		"task timeout":   {server: mockserver.Options{TaskDuration: 3 * time.Second}, opts: Options{TaskTimeout: 5 * time.Second}, middleware: queueTasks(0)},
		"instant stream": {server: mockserver.Options{TaskDuration: time.Millisecond}, middleware: queueTasks(3 * time.Second)},
	} {
		t.Run(name, func(t *testing.T) {
			s.opts.Parallel = 1
			serial := s.run(t)
			s.opts.Parallel = 8
			parallel := s.run(t)
			testenv.AssertEqual(t, serial.filterIDs(report.Pass), parallel.filterIDs(report.Pass))
			if len(parallel.filterIDs(report.Fail, report.Error))+len(parallel.Findings)+len(parallel.LeftBehind) > len(serial.LeftBehind) {
				t.Error(parallel)
			}
			testenv.AssertEqual(t, parallel.taskCount, parallel.PaidTasks)
			testenv.AssertEqual(t, []bool{false, true}, []bool{strings.Contains(serial.progress, "Repeating"), strings.Contains(parallel.progress, "Repeating")})
		})
	}
}

func TestTimeoutThatRepeatsAloneFails(t *testing.T) {
	opts := Options{TaskTimeout: 5 * time.Second, Only: []string{"T-01", "X-05"}}
	if result := (scenario{server: mockserver.Options{TaskDuration: 6 * time.Second}, opts: opts}).run(t); !slices.Contains(result.filterIDs(report.Fail), "X-05") {
		t.Error(result)
	}
}
