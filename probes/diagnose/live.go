package diagnose

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uhp-probe/uhp-probe/internal/output/console"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
	"github.com/uhp-probe/uhp-probe/probes/client"
)

// The defaults of Options.
const (
	// DefaultPrompt asks for a few hundred tokens, which is enough to fill a proxy's buffer several times.
	DefaultPrompt = "Count from one to eighty in words, one number on each line, which should keep you busy for 4 seconds or so. Use no tools."
	// DefaultTimeout exceeds the common idle timeout of 60 s.
	DefaultTimeout = 90 * time.Second
)

const (
	// maxConcurrentTasks is low enough for a server to run them in parallel. Each has its own connection and
	// session.
	maxConcurrentTasks = 6
	// requestTimeout bounds each request that is not a task.
	requestTimeout = 10 * time.Second
)

// Options describe the tasks of a live diagnosis.
type Options struct {
	APIKey, Prompt, HarnessID, Model string
	// Timeout is how long to wait for each task.
	Timeout   time.Duration
	Connector upstream.Connector
}

// CompareAddresses runs tasks through each of urls, which are addresses of one service from the outermost hop to the origin.
// Before the first task, it writes the number of tasks to plan.
func CompareAddresses(ctx context.Context, urls []string, options Options, plan io.Writer) (*Result, error) {
	addresses, err := parseAddresses(urls)
	if err != nil {
		return nil, err
	}
	if options.Timeout <= 0 {
		return nil, errors.New("--timeout must be above zero")
	}
	options.APIKey = strings.TrimSpace(options.APIKey)

	points, tasks := options.runPreflight(ctx, addresses)
	if r := getPreflightFailure(points); r != nil {
		return r, context.Cause(ctx)
	}
	out := console.NewTextWriter(plan)
	out.WriteParagraph("", console.Plain, fmt.Sprintf("Running %s: plain and compressed at %s%s.", formatCount(len(tasks), "paid task"),
		formatCount(len(points), "address"),
		selectValue(len(tasks) > 2*len(points), ", also over HTTP/2 where it is offered", "")))
	out.EndLine()
	if err := out.Flush(); err != nil {
		return nil, err
	}

	runTasks(ctx, tasks)
	queued := listQueuedTasks(tasks)
	if len(queued) > 0 && ctx.Err() == nil {
		fmt.Fprintf(plan, "Repeating %s that may have been queued behind the others, one at a time.\n\n", formatCount(len(queued), "paid task"))
	}
	for _, t := range queued {
		tasks = append(tasks, t.repeatTask(ctx))
	}
	r := &Result{Verdict: VerdictFailed, Summary: "Interrupted before the tasks had ended."}
	if ctx.Err() == nil {
		r = analyzePoints(points)
	}
	r.addCleanupNotes(tasks)
	return r, nil
}

// runPreflight lists the harnesses at each address. That costs nothing, and shows whether the address is
// reachable, accepts the key and offers HTTP/2.
func (o *Options) runPreflight(ctx context.Context, addresses []address) (points []*point, tasks []*task) {
	offersHTTP2 := make([]bool, len(addresses))
	var requests sync.WaitGroup
	for i, a := range addresses {
		p := &point{name: a.name}
		points = append(points, p)
		requests.Go(func() {
			switch response, err := o.callEndpoint(ctx, a, http.MethodGet, "/v1/harnesses"); {
			case response == nil:
				p.errorMessage = err.Error()
			case response.Status == http.StatusUnauthorized:
				p.errorMessage = o.describeRejection(response)
			default:
				offersHTTP2[i] = response.Proto == string(client.HTTP2)
			}
		})
	}
	requests.Wait()
	// Tasks that will be compared start together, so that they run under the same load.
	for _, v := range []variant{{}, {acceptsCompression: true}, {isHTTP2: true}, {isHTTP2: true, acceptsCompression: true}} {
		for i, p := range points {
			if !v.isHTTP2 || offersHTTP2[i] {
				t := &task{options: o, address: addresses[i], origin: addresses[len(addresses)-1], idempotencyKey: rand.Text(), stream: &stream{variant: v}}
				tasks, p.streams = append(tasks, t), append(p.streams, t.stream)
			}
		}
	}
	return points, tasks
}

// getPreflightFailure returns a failed Result if any address is unusable, so that no task is paid for an
// incomplete diagnosis. Otherwise it returns nil.
func getPreflightFailure(points []*point) *Result {
	r := &Result{Verdict: VerdictFailed, Summary: "No task was run, since not every address can be used.", Fix: "Correct the address or the key, or leave that address out."}
	for _, p := range points {
		if p.errorMessage != "" {
			r.addNote("%s: %s.", p.name, p.errorMessage)
		}
	}
	if r.Notes == nil {
		return nil
	}
	return r
}

func runTasks(ctx context.Context, tasks []*task) {
	var group errgroup.Group
	group.SetLimit(maxConcurrentTasks)
	for _, t := range tasks {
		group.Go(func() error {
			t.run(ctx)
			return nil
		})
	}
	_ = group.Wait() // each task records its own error

	// A task that was rejected with 429 cost nothing, and may only have exceeded a concurrency limit.
	isRateLimited := func(t *task) bool { return t.status == http.StatusTooManyRequests }
	if slices.ContainsFunc(tasks, func(t *task) bool { return !isRateLimited(t) }) {
		for _, t := range tasks {
			if isRateLimited(t) {
				t.run(ctx)
			}
		}
	}
}

// listQueuedTasks returns the tasks whose timing may be the effect of the other tasks.
func listQueuedTasks(tasks []*task) []*task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		return !slices.ContainsFunc(tasks, func(other *task) bool { return t.mayHaveWaitedFor(other.stream) })
	})
}

// repeatTask runs a new task like t, which overwrites the stream of t. t keeps the result of its cleanup.
func (t *task) repeatTask(ctx context.Context) *task {
	repeated := &task{options: t.options, address: t.address, origin: t.origin, idempotencyKey: rand.Text(), stream: t.stream}
	t.stream = &stream{sessionID: t.sessionID}
	repeated.run(ctx)
	return repeated
}
