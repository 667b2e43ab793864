package telemetry

import (
	"context"
	"errors"
	"sync/atomic"

	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
)

// Limits on the spans queued for export. Spans without findings have the lower limit, which reserves capacity for
// the others.
const (
	maxPendingCleanSpans = 4096
	maxPendingSpans      = 2 * maxPendingCleanSpans
)

// Loss reasons.
const (
	lossQueueFull    = "otlp-queue-full"
	lossExportFailed = "otlp-export-failed"
)

// boundedProcessor wraps the SDK's batch processor to count every dropped span. The SDK drops spans silently when
// its queue is full, so boundedProcessor drops them first.
type boundedProcessor struct {
	sdktrace.SpanProcessor
	exporter *countingExporter
}

func newBoundedProcessor(exporter sdktrace.SpanExporter, log logging.Logger, losses *loss.Counter) *boundedProcessor {
	e := &countingExporter{SpanExporter: exporter, losses: losses}
	e.failureLogger = logging.FailureLogger{Log: log, FailureMessage: "cannot export spans to the OTLP collector (traffic is unaffected)", RecoveryMessage: "span export to the OTLP collector has recovered"}
	e.exportCtx, e.cancelExports = context.WithCancel(context.Background())
	return &boundedProcessor{SpanProcessor: sdktrace.NewBatchSpanProcessor(e, sdktrace.WithMaxQueueSize(maxPendingSpans)), exporter: e}
}

// OnEnd implements sdktrace.SpanProcessor.
func (o *boundedProcessor) OnEnd(span sdktrace.ReadOnlySpan) {
	limit := int64(maxPendingCleanSpans)
	if len(span.Events()) > 0 {
		limit = maxPendingSpans
	}
	if o.exporter.pendingCount.Add(1) > limit {
		o.exporter.pendingCount.Add(-1)
		o.exporter.losses.Add(lossQueueFull, 1)
		return
	}
	o.SpanProcessor.OnEnd(span)
}

type countingExporter struct {
	sdktrace.SpanExporter
	losses        *loss.Counter
	failureLogger logging.FailureLogger
	pendingCount  atomic.Int64
	// After cancelExports is called, every export fails immediately.
	exportCtx     context.Context
	cancelExports context.CancelFunc
}

// ExportSpans logs a failure itself and returns nil, because the SDK would log every failed batch.
func (e *countingExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	defer e.pendingCount.Add(-int64(len(spans)))
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.exportCtx, cancel)()

	err := e.exportCtx.Err()
	if err == nil {
		err = e.SpanExporter.ExportSpans(ctx, spans)
	}
	if err != nil {
		e.losses.Add(lossExportFailed, len(spans))
		err = errors.New(redactMessage(err.Error()))
	}
	e.failureLogger.RecordResult(err)
	return nil
}
