package inject

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/proxy"
)

// An Injector selects the faults of each request. A nil Injector has no fault.
type Injector struct {
	// selectors is in the order of definitions.
	selectors      []*selector
	injectionCount atomic.Int64
}

// A selector applies the common parameters of one Specification.
type selector struct {
	*Specification
	mu            sync.Mutex
	random        *rand.Rand
	selectedCount int
}

// NewInjector returns an Injector with its own counts and random state.
func NewInjector(specifications ...*Specification) *Injector {
	injector := &Injector{}
	for _, d := range definitions {
		for _, s := range specifications {
			if s.definition == d {
				// The second word keeps the selections of two faults with one seed independent.
				source := rand.NewPCG(uint64(getArgument[int](s.arguments, "seed")), uint64(len(injector.selectors)))
				injector.selectors = append(injector.selectors, &selector{Specification: s, random: rand.New(source)})
			}
		}
	}
	return injector
}

// GetWrapFunc returns the value for proxy.Options.WrapClientWriter. It is nil if there is no fault.
func (i *Injector) GetWrapFunc() proxy.WrapFunc {
	if i == nil || len(i.selectors) == 0 {
		return nil
	}
	return i.wrapClient
}

// ListSpecifications returns the text of each Specification.
func (i *Injector) ListSpecifications() (texts []string) {
	if i != nil {
		for _, s := range i.selectors {
			texts = append(texts, s.text)
		}
	}
	return texts
}

// GetInjectionCount returns how often a fault has fired. Each fault fires at most once in an exchange.
func (i *Injector) GetInjectionCount() int64 { return i.injectionCount.Load() }

func (i *Injector) wrapClient(request *traffic.Request, client proxy.Client) (proxy.ClientWriter, func()) {
	route := uhp.MatchRoute(request.Method, request.Target)
	var targets []*target
	for _, s := range i.selectors {
		if !s.selectRequest(request.Method, route) {
			continue
		}
		x := &target{Specification: s.Specification, injector: i, request: request, client: client}
		// These faults are first, so a request that is not forwarded does not count as a match of the others.
		if s.definition.scope == scopeRequest {
			return nil, func() { _ = s.fault.wrapWriter(client, x).End(nil) } // an error means that the client has disconnected
		}
		targets = append(targets, x)
	}
	if targets == nil {
		return nil, nil
	}
	return &responseWriter{client: client, targets: targets}, nil
}

func (s *selector) selectRequest(method string, route uhp.Route) bool {
	template := getArgument[string](s.arguments, "route")
	if template != route.Template && (template != anyRoute || route.Op == uhp.NonUHP || method == http.MethodOptions) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	limit := getArgument[int](s.arguments, "first")
	if limit > 0 && s.selectedCount >= limit || s.random.Float64() >= getArgument[float64](s.arguments, "probability") {
		return false
	}
	s.selectedCount++
	return true
}

// A target is one exchange that one Specification has selected.
type target struct {
	*Specification
	injector *Injector
	request  *traffic.Request
	client   proxy.Client
	hasFired atomic.Bool
	// isStream is set if the response is an event stream that is divided into blocks.
	isStream bool
}

// recordInjection reports that the fault has fired. Only the first call has an effect.
func (x *target) recordInjection(injection traffic.Injection) {
	if !x.hasFired.Swap(true) {
		x.injector.injectionCount.Add(1)
		injection.Specification, injection.At = x.text, time.Now()
		x.client.RecordInjection(injection)
	}
}

// recordModification is recordInjection for a fault after which the client still receives the whole response.
func (x *target) recordModification() { x.recordInjection(traffic.Injection{}) }

// waitFor returns after duration, or with an error once the client has disconnected.
func (x *target) waitFor(duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-x.client.Context().Done():
		return x.client.Context().Err()
	}
}

// buildChain wraps writer in the faults of targets, so that the first target receives the response first.
func buildChain(writer proxy.ClientWriter, targets []*target) proxy.ClientWriter {
	for _, x := range slices.Backward(targets) {
		writer = x.fault.wrapWriter(writer, x)
	}
	return writer
}
