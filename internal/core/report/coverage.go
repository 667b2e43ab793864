package report

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

const (
	// maxUninspectedHosts limits the hosts of one process. Further hosts are counted under overflowHost.
	maxUninspectedHosts = 32
	overflowHost        = "(other hosts)"
)

var (
	createTaskRoute  = uhp.MatchRoute(http.MethodPost, "/v1/responses").Template
	discoveryRoute   = uhp.MatchRoute(http.MethodGet, "/v1/uhp").Template
	harnessFeedRoute = uhp.MatchRoute(http.MethodGet, "/v1/harnesses/id/events").Template
)

// Coverage counts how much of the UHP traffic could be evaluated. Only SucceededProbes and Tasks include probes.
type Coverage struct {
	// Succeeded counts the responses with status 2xx or 304, except those to CORS preflights. Discovery needs no
	// credential, so it is 0 if only discovery succeeded and a request got 401, 403 or a gateway error.
	Succeeded       int64 `json:"succeeded"`
	SucceededProbes int64 `json:"succeeded_probes"`
	// Tasks counts the successful exchanges that created or referred to a task.
	Tasks int64 `json:"tasks"`
	// OtherStatuses counts the remaining responses, by status.
	OtherStatuses map[int]int64 `json:"other_statuses"`
	Unreachable   int64         `json:"unreachable"`
	GatewayErrors int64         `json:"gateway_errors"`
	// Redirected counts the requests that were redirected to a page, such as a login form.
	Redirected int64 `json:"redirected"`
	// Truncated counts the responses, other than streams, whose connection failed before the end of the body.
	Truncated int64 `json:"truncated"`
	// Aborted counts the exchanges whose end uhp-probe did not observe.
	Aborted int64 `json:"aborted"`
	// InjectedResponses counts the requests that an injected fault answered without contacting the server.
	InjectedResponses int64 `json:"injected_responses,omitzero"`
	// UninspectedHosts counts the tunnels and requests that the forward proxy passed without inspection, by host.
	UninspectedHosts map[string]int64 `json:"uninspected_hosts"`
}

// addCounts adds other to c, which does not share a map with other afterwards.
func (c *Coverage) addCounts(other Coverage) {
	c.Succeeded += other.Succeeded
	c.SucceededProbes += other.SucceededProbes
	c.Tasks += other.Tasks
	c.Unreachable += other.Unreachable
	c.GatewayErrors += other.GatewayErrors
	c.Redirected += other.Redirected
	c.Truncated += other.Truncated
	c.Aborted += other.Aborted
	c.InjectedResponses += other.InjectedResponses
	for status, n := range other.OtherStatuses {
		addCount(&c.OtherStatuses, status, n)
	}
	for host, n := range other.UninspectedHosts {
		addCount(&c.UninspectedHosts, host, n)
	}
}

func addCount[K comparable](counts *map[K]int64, key K, n int64) {
	if *counts == nil {
		*counts = map[K]int64{}
	}
	(*counts)[key] += n
}

// coverageCounter builds a Coverage. It counts a complete, successful exchange without a lock.
type coverageCounter struct {
	succeeded, succeededProbes, succeededDiscoveries, tasks atomic.Int64

	mu          sync.Mutex
	otherCounts Coverage
	// hasAuthFailure is set once a response that was not injected had status 401 or 403.
	hasAuthFailure bool
}

func (c *coverageCounter) countExchange(x *finding.Exchange) {
	if !x.IsUHP {
		return
	}
	isSuccess := x.Method != http.MethodOptions && (x.Status/100 == 2 || x.Status == http.StatusNotModified)
	if isSuccess && (x.ResponseID != "" || x.Route == createTaskRoute) {
		c.tasks.Add(1)
	}
	switch {
	case isSuccess && x.Probe != "":
		c.succeededProbes.Add(1)
	case isSuccess:
		c.succeeded.Add(1)
		if x.Route == discoveryRoute {
			c.succeededDiscoveries.Add(1)
		}
	}
	if x.Probe != "" || isSuccess && x.Ending == traffic.Complete {
		return
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	counts, injected := &c.otherCounts, traffic.FindInjectedFailure(x.Injections)
	switch {
	case injected != nil && injected.Status != 0:
		counts.InjectedResponses++
	case x.Ending == traffic.Unreachable:
		counts.Unreachable++
		return
	case x.IsGatewayError:
		counts.GatewayErrors++
	case isRedirectToPage(x):
		counts.Redirected++
	// The stream rules evaluate a reset of a stream.
	case x.Ending == traffic.Reset && x.Timeline == nil:
		counts.Truncated++
	// A harness feed has no end to observe.
	case x.Ending == traffic.Aborted && injected == nil && x.Route != harnessFeedRoute && !hasTerminalEvent(x):
		counts.Aborted++
	}
	if !isSuccess && x.Status != 0 && x.Method != http.MethodOptions {
		addCount(&counts.OtherStatuses, x.Status, 1)
		isInjected := injected != nil && injected.Status != 0
		c.hasAuthFailure = c.hasAuthFailure || !isInjected && (x.Status == http.StatusUnauthorized || x.Status == http.StatusForbidden)
	}
}

// isRedirectToPage reports whether an API request got a redirect that a client follows with GET, or one to a path
// outside the API. Only a file may be served that way. Any other redirect can mean that the API has moved.
func isRedirectToPage(x *finding.Exchange) bool {
	if x.Status != http.StatusFound && x.Status != http.StatusSeeOther && x.Cause != finding.CauseRedirectOutsideAPI {
		return false
	}
	method, path, _ := strings.Cut(x.Route, " ")
	route := uhp.MatchRoute(method, path)
	return route.Op > uhp.UnknownRoute && !route.ReturnsFile
}

func hasTerminalEvent(x *finding.Exchange) bool {
	if x.Timeline == nil {
		return false
	}
	entries, _ := x.Timeline.GetEntries()
	return slices.ContainsFunc(entries, func(e timeline.Entry) bool { return e.Kind == timeline.Terminal })
}

func (c *coverageCounter) getCoverage() Coverage {
	coverage := Coverage{Succeeded: c.succeeded.Load(), SucceededProbes: c.succeededProbes.Load(), Tasks: c.tasks.Load()}
	c.mu.Lock()
	defer c.mu.Unlock()
	coverage.addCounts(c.otherCounts)
	if (c.hasAuthFailure || coverage.GatewayErrors > 0) && coverage.Succeeded == c.succeededDiscoveries.Load() {
		coverage.Succeeded = 0
	}
	return coverage
}

// CountUninspectedHost counts one tunnel or request to host that was forwarded without inspection.
func (c *Collector) CountUninspectedHost(host string) {
	host = sanitize.CleanText(host, 2*sanitize.MaxValueLength, nil)
	c.coverage.mu.Lock()
	defer c.coverage.mu.Unlock()
	hosts := &c.coverage.otherCounts.UninspectedHosts
	if (*hosts)[host] == 0 && len(*hosts) >= maxUninspectedHosts {
		host = overflowHost
	}
	addCount(hosts, host, 1)
}
