package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

const (
	// MaxInjections limits Report.Injections, and the keys of Report.InjectionCounts that come from exchanges.
	MaxInjections         = 1000
	overflowSpecification = "(other faults)"
)

// Injection is one fault that uhp-probe injected into one exchange.
type Injection struct {
	// Fault is the name in Specification.
	Fault         string    `json:"fault"`
	Specification string    `json:"specification"`
	At            time.Time `json:"at"`
	Exchange      string    `json:"exchange"`
	Route         string    `json:"route"`
	ResponseID    string    `json:"response_id,omitempty"`
}

type injectionLog struct {
	mu         sync.Mutex
	injections []Injection
	counts     map[string]int64
}

func (l *injectionLog) addExchange(x *finding.Exchange) {
	if len(x.Injections) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, injection := range x.Injections {
		specification := injection.Specification
		if len(l.injections) < MaxInjections {
			name, _, _ := strings.Cut(specification, ":")
			l.injections = append(l.injections, Injection{name, specification, injection.At.UTC(), x.ID, x.Route, x.ResponseID})
		}
		if l.counts[specification] == 0 && len(l.counts) >= MaxInjections {
			specification = overflowSpecification
		}
		addCount(&l.counts, specification, 1)
	}
}

// takeSnapshot returns a copy of the log. counts has a key for each of specifications.
func (l *injectionLog) takeSnapshot(specifications []string) (injections []Injection, counts map[string]int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	counts = maps.Clone(l.counts)
	for _, specification := range specifications {
		addCount(&counts, specification, 0)
	}
	return slices.Clone(l.injections), counts
}

func (r *Report) addInjections(other *Report) {
	r.Injections = append(r.Injections, other.Injections[:min(len(other.Injections), MaxInjections-len(r.Injections))]...)
	for specification, count := range other.InjectionCounts {
		addCount(&r.InjectionCounts, specification, count)
	}
}

func (r *Report) listInjectionNotes() (notes []string) {
	for _, specification := range slices.Sorted(maps.Keys(r.InjectionCounts)) {
		if count := r.InjectionCounts[specification]; count > 0 {
			notes = append(notes, fmt.Sprintf("injected %s into %s", specification, english.Plural(int(count), "exchange", "")))
		} else {
			notes = append(notes, fmt.Sprintf("never injected %s: no response matched it, or had enough events", specification))
		}
	}
	return notes
}
