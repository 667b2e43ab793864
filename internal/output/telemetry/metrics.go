// Package telemetry exports Prometheus metrics and OpenTelemetry traces.
package telemetry

import (
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/version"
)

const metricPrefix = "uhp_probe_"

// buckets range from a local response to a long task. They include the default silence and cancel limits.
var buckets = []float64{.005, .025, .1, .25, .5, 1, 2.5, 5, 10, 20, 35, 60, 90, 300, 900}

// Metrics is a finding.Sink that updates Prometheus metrics, and the handler that serves them.
type Metrics struct {
	finding.NopSink
	http.Handler
	findings      *prometheus.CounterVec
	retractions   *prometheus.CounterVec
	cancelLatency prometheus.Histogram
	// routes avoids hashing labels for each exchange, and restricts the route label to known templates.
	routes map[string]*[len(sources)]routeSeries
}

// routeSeries holds the series of one route and source. Each function creates its series on first use.
type routeSeries struct {
	exchanges                       [len(statusClasses)]func() prometheus.Counter
	headers, firstEvent, longestGap func() prometheus.Observer
	openStreams                     prometheus.Gauge
}

var sources = [...]string{"client", "probe"}

func getSourceIndex(probe string) int { return min(len(probe), 1) }

var statusClasses = [...]string{"none", "1xx", "2xx", "3xx", "4xx", "5xx", "other", "unreachable"}

func getStatusClassIndex(x *finding.Exchange) int {
	const other, unreachable = 6, 7
	if x.Ending == traffic.Unreachable {
		return unreachable
	}
	return min(x.Status/100, other)
}

// NewMetrics returns metrics in a new registry. It reads ruleCounts and losses at each scrape.
func NewMetrics(ruleIDs []string, ruleCounts func() []finding.RuleCounts, losses *loss.Counter) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
			collectRuleCounts(out, ruleCounts())
			collectLosses(out, losses.GetCounts())
		}))
	factory := promauto.With(registry)
	factory.NewGauge(prometheus.GaugeOpts{
		Name: metricPrefix + "build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version.Get()},
	}).Set(1)

	m := &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		findings: factory.NewCounterVec(prometheus.CounterOpts{
			Name: metricPrefix + "findings_total", Help: "Findings, each repeat counted.",
		}, []string{"rule", "severity", "state", "source"}),
		retractions: factory.NewCounterVec(prometheus.CounterOpts{
			Name: metricPrefix + "retractions_total", Help: "Findings that a later finding replaced. Subtract them from findings_total.",
		}, []string{"rule", "severity", "state", "source"}),
		cancelLatency: factory.NewHistogram(newSecondsHistogramOpts("cancel_to_terminal", "Time from a cancel to the end of its task.")),
		routes:        newRouteSeries(factory),
	}
	// Create the series at zero: increase() ignores the first sample of a series, and would miss the first
	// finding.
	for _, rule := range ruleIDs {
		for _, source := range sources {
			for _, counter := range []*prometheus.CounterVec{m.findings, m.retractions} {
				counter.WithLabelValues(rule, string(finding.Violation), string(finding.Active), source)
				counter.WithLabelValues(rule, string(finding.Warning), string(finding.Active), source)
			}
		}
	}
	return m
}

func newSecondsHistogramOpts(name, help string) prometheus.HistogramOpts {
	return prometheus.HistogramOpts{Name: metricPrefix + name + "_seconds", Help: help, Buckets: buckets}
}

func newRouteSeries(factory promauto.Factory) map[string]*[len(sources)]routeSeries {
	labels := []string{"route", "source"}
	exchanges := factory.NewCounterVec(prometheus.CounterOpts{
		Name: metricPrefix + "exchanges_total", Help: "Finished exchanges, by the class of the server's status.",
	}, []string{"route", "source", "status"})
	openStreams := factory.NewGaugeVec(prometheus.GaugeOpts{Name: metricPrefix + "open_streams", Help: "Event streams that are open."}, []string{"source"})
	headers := factory.NewHistogramVec(newSecondsHistogramOpts("time_to_headers", "Time from a request to its response's headers."), labels)
	firstEvent := factory.NewHistogramVec(newSecondsHistogramOpts("time_to_first_event", "Time from a request to its stream's first event."), labels)
	longestGap := factory.NewHistogramVec(newSecondsHistogramOpts("longest_gap", "The longest wait for the server within each stream."), labels)

	routes := map[string]*[len(sources)]routeSeries{}
	for _, route := range uhp.ListTemplates() {
		routes[route] = new([len(sources)]routeSeries)
		for i, source := range sources {
			s := &routes[route][i]
			s.openStreams = openStreams.WithLabelValues(source)
			s.headers = newLazySeries(headers.WithLabelValues, route, source)
			s.firstEvent = newLazySeries(firstEvent.WithLabelValues, route, source)
			s.longestGap = newLazySeries(longestGap.WithLabelValues, route, source)
			for j, class := range statusClasses {
				s.exchanges[j] = newLazySeries(exchanges.WithLabelValues, route, source, class)
			}
		}
	}
	return routes
}

func newLazySeries[T any](withLabels func(...string) T, values ...string) func() T {
	return sync.OnceValue(func() T { return withLabels(values...) })
}

func (m *Metrics) getSeries(x *finding.Exchange) *routeSeries {
	bySource := m.routes[x.Route]
	if bySource == nil {
		bySource = m.routes[uhp.MatchRoute("", "/").Template]
	}
	return &bySource[getSourceIndex(x.Probe)]
}

// OnStreamOpen implements finding.Sink.
func (m *Metrics) OnStreamOpen(x *finding.Exchange) {
	s := m.getSeries(x)
	s.openStreams.Inc()
	s.headers().Observe(x.HeaderLatency.Seconds())
}

// OnFinding implements finding.Sink.
func (m *Metrics) OnFinding(f *finding.Finding) { countFinding(m.findings, f) }

// OnRetraction implements finding.Sink. A counter cannot decrease, so retractions have their own.
func (m *Metrics) OnRetraction(f *finding.Finding) { countFinding(m.retractions, f) }

func countFinding(counter *prometheus.CounterVec, f *finding.Finding) {
	counter.WithLabelValues(f.Rule, string(f.Severity), string(f.GetState()), sources[getSourceIndex(f.Evidence.Probe)]).Inc()
}

// OnExchangeEnd implements finding.Sink.
func (m *Metrics) OnExchangeEnd(x *finding.Exchange) {
	s := m.getSeries(x)
	s.exchanges[getStatusClassIndex(x)]().Inc()
	switch {
	case x.Timeline != nil:
		s.openStreams.Dec()
		s.longestGap().Observe(x.LongestGap.Seconds())
		if x.EventCount > 0 {
			s.firstEvent().Observe(x.FirstEventLatency.Seconds())
		}
	case x.Status != 0:
		s.headers().Observe(x.HeaderLatency.Seconds())
	}
}

// OnMeasurement implements finding.Sink.
func (m *Metrics) OnMeasurement(name finding.Measurement, value time.Duration) {
	if name == finding.CancelLatency {
		m.cancelLatency.Observe(max(0, value).Seconds())
	}
}
