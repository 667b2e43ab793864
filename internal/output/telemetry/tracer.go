package telemetry

import (
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/internal/platform/version"
)

const (
	serviceName = "uhp-probe"
	// maxEndedSpans is the number of ended exchanges whose span context is kept as the parent for late findings.
	maxEndedSpans = 1 << 15
	// Findings for an exchange that has no span yet are buffered within these limits.
	maxPendingExchanges, pendingTimeout = 1 << 12, 10 * time.Minute
	// flushTimeout is the maximum time that the collector can delay shutdown.
	flushTimeout = time.Second
)

// Tracer is a finding.Sink that creates a span for each exchange, with its findings as events.
type Tracer struct {
	finding.NopSink
	provider  *sdktrace.TracerProvider
	tracer    trace.Tracer
	processor *boundedProcessor

	mu         sync.Mutex
	streams    map[string]trace.Span
	endedSpans *lru.Cache[string, trace.SpanContext]
	pending    map[string]*pendingFindings
}

type pendingFindings struct {
	findings []*finding.Finding
	timer    *time.Timer
}

func newTracer(exporter sdktrace.SpanExporter, log logging.Logger, losses *loss.Counter) *Tracer {
	t := &Tracer{processor: newBoundedProcessor(exporter, log, losses), streams: map[string]trace.Span{}, pending: map[string]*pendingFindings{}}
	t.endedSpans = lrucache.New[string, trace.SpanContext](maxEndedSpans)
	// The provider reads the variables again, and logs any error.
	service, _ := resource.New(context.Background(),
		resource.WithAttributes(attribute.String("service.name", serviceName), attribute.String("service.version", version.Get())),
		resource.WithTelemetrySDK(), resource.WithFromEnv())
	t.provider = sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(t.processor), sdktrace.WithResource(service))
	t.tracer = t.provider.Tracer(serviceName)
	return t
}

// OnStreamOpen implements finding.Sink.
func (t *Tracer) OnStreamOpen(x *finding.Exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.streams[x.ID] = t.startSpan(x)
}

func (t *Tracer) startSpan(x *finding.Exchange) trace.Span {
	span := startExchangeSpan(t.tracer, x)
	for _, f := range t.removePending(x.ID) {
		addFindingEvent(span, f)
	}
	return span
}

// OnFinding implements finding.Sink.
func (t *Tracer) OnFinding(f *finding.Finding) {
	t.mu.Lock()
	defer t.mu.Unlock()
	id := f.Evidence.Exchange
	parent, hasEnded := t.endedSpans.Peek(id)
	switch span, w := t.streams[id], t.pending[id]; {
	case span != nil:
		addFindingEvent(span, f)
	case w != nil:
		w.findings = append(w.findings, f)
	case hasEnded || len(t.pending) >= maxPendingExchanges:
		emitFindingSpan(t.tracer, parent, f)
	default:
		t.pending[id] = &pendingFindings{[]*finding.Finding{f}, time.AfterFunc(pendingTimeout, func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.flushPending(id)
		})}
	}
}

// OnExchangeEnd implements finding.Sink.
func (t *Tracer) OnExchangeEnd(x *finding.Exchange) {
	t.mu.Lock()
	span := t.streams[x.ID]
	if span == nil {
		span = t.startSpan(x)
	}
	delete(t.streams, x.ID)
	t.endedSpans.Add(x.ID, span.SpanContext())
	t.mu.Unlock()
	endExchangeSpan(span, x)
}

func (t *Tracer) removePending(id string) []*finding.Finding {
	w := t.pending[id]
	if w == nil {
		return nil
	}
	w.timer.Stop()
	delete(t.pending, id)
	return w.findings
}

func (t *Tracer) flushPending(id string) {
	for _, f := range t.removePending(id) {
		emitFindingSpan(t.tracer, trace.SpanContext{}, f)
	}
}

// Close flushes the pending spans. Spans that are not exported within flushTimeout are counted as losses.
func (t *Tracer) Close(ctx context.Context) error {
	t.mu.Lock()
	for id := range t.pending {
		t.flushPending(id)
	}
	t.mu.Unlock()
	defer time.AfterFunc(flushTimeout, t.processor.exporter.cancelExports).Stop()
	return t.provider.Shutdown(ctx)
}
