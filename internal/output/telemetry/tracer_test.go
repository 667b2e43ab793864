package telemetry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// fakeCollector implements sdktrace.SpanExporter and logging.Log.
type fakeCollector struct {
	tracetest.NoopExporter
	// onExport, if set, returns the result of each export.
	onExport func(context.Context) error
	spans    []sdktrace.ReadOnlySpan
	log      []string
	losses   loss.Counter
}

func (c *fakeCollector) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if c.onExport != nil {
		if err := c.onExport(ctx); err != nil {
			return err
		}
	}
	c.spans = append(c.spans, spans...)
	return nil
}

func (c *fakeCollector) Infof(format string, args ...any) {
	c.log = append(c.log, fmt.Sprintf(format, args...))
}

func (c *fakeCollector) Warnf(format string, args ...any) { c.Infof(format, args...) }

// runTracer calls run in a synctest bubble, and closes the tracer.
func (c *fakeCollector) runTracer(t *testing.T, run func(*Tracer)) {
	synctest.Test(t, func(t *testing.T) {
		tracer := newTracer(c, c, &c.losses)
		run(tracer)
		closeStartedAt := time.Now()
		if err := tracer.Close(t.Context()); err != nil || time.Since(closeStartedAt) > flushTimeout {
			t.Errorf("closing took %s: %v", time.Since(closeStartedAt), err)
		}
	})
}

func setOTELEnv(t *testing.T, variables string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for entry := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv("OTEL_"+name, value)
	}
}

func TestTracerUsesExchangeTimesAndTraceParent(t *testing.T) {
	const traceID, parentID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	var c fakeCollector
	c.runTracer(t, func(tracer *Tracer) {
		for _, parent := range []string{"00-" + traceID + "-" + parentID + "-01", "00-" + traceID + "-" + parentID + "-00", "nonsense"} {
			x := newExchange(parent)
			x.TraceParent = parent
			tracer.OnExchangeEnd(x)
		}
	})
	if len(c.spans) != 2 {
		t.Fatalf("%d spans, though one parent was not sampled", len(c.spans))
	}
	s := c.spans[0]
	testenv.AssertEqual(t, []any{taskRoute, startTime, startTime.Add(time.Minute), traceID, parentID, codes.Unset},
		[]any{s.Name(), s.StartTime(), s.EndTime(), s.SpanContext().TraceID().String(), s.Parent().SpanID().String(), s.Status().Code})
	testenv.AssertEqual(t, false, c.spans[1].Parent().IsValid())
}

func TestTracerExportsFindingsInAnyOrder(t *testing.T) {
	var c fakeCollector
	c.runTracer(t, func(tracer *Tracer) {
		tracer.OnFinding(newFinding("x", "before-the-header"))
		tracer.OnStreamOpen(newStream("x"))
		tracer.OnFinding(newFinding("x", "while-open"))
		tracer.OnFinding(newFinding("unknown", "timed-out"))
		time.Sleep(2 * pendingTimeout)
		tracer.OnExchangeEnd(newStream("x"))
		tracer.OnFinding(newFinding("x", "late"))
		tracer.OnFinding(newFinding("unknown", "at-shutdown"))
	})
	var actual []string
	for _, s := range c.spans {
		line := []string{s.Name() + ":"}
		for _, e := range s.Events() {
			line = append(line, e.Attributes[0].Value.AsString())
		}
		actual = append(actual, strings.Join(line, " "))
		testenv.AssertEqual(t, codes.Error, s.Status().Code)
	}
	testenv.AssertEqual(t, []string{"finding timed-out: timed-out", taskRoute + ": before-the-header while-open", "finding late: late", "finding at-shutdown: at-shutdown"},
		actual)
	testenv.AssertEqual(t, c.spans[1].SpanContext(), c.spans[2].Parent())
}

func TestTracerCountsLossesWhenCollectorBlocks(t *testing.T) {
	c := fakeCollector{onExport: func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}}
	c.runTracer(t, func(tracer *Tracer) {
		startedAt := time.Now()
		for n := range maxPendingCleanSpans + 10 {
			tracer.OnExchangeEnd(newExchange(fmt.Sprint(n)))
		}
		tracer.OnFinding(newFinding("x", "within-limit"))
		tracer.OnExchangeEnd(newExchange("x"))
		testenv.AssertEqual(t, time.Duration(0), time.Since(startedAt))
	})
	testenv.AssertEqual(t, map[string]int64{lossQueueFull: 10, lossExportFailed: maxPendingCleanSpans + 1}, c.losses.GetCounts())
	testenv.AssertEqual(t, 1, len(c.log))
}

func TestTracerLogsExportFailureOnceAndRedacted(t *testing.T) {
	setOTELEnv(t, "EXPORTER_OTLP_HEADERS=authorization=Basic%20hunter2hunter2")
	failureCount := 3
	c := fakeCollector{onExport: func(context.Context) error {
		if failureCount--; failureCount >= 0 {
			return errors.New("401:\nhunter2hunter2 is wrong")
		}
		return nil
	}}
	c.runTracer(t, func(tracer *Tracer) {
		for n := range 5 {
			tracer.OnExchangeEnd(newExchange(fmt.Sprint(n)))
			time.Sleep(time.Minute + time.Second)
		}
	})
	testenv.AssertEqual(t, []string{"cannot export spans to the OTLP collector (traffic is unaffected): 401: … is wrong", "span export to the OTLP collector has recovered"},
		c.log)
	testenv.AssertEqual(t, []any{map[string]int64{lossExportFailed: 3}, 2}, []any{c.losses.GetCounts(), len(c.spans)})
}

func TestGetExportProtocol(t *testing.T) {
	const endpoint = "EXPORTER_OTLP_ENDPOINT=http://collector.invalid "
	for variables, expected := range map[string]string{
		"":                     "",
		"SERVICE_NAME=app":     "",
		endpoint:               protocolHTTP,
		"TRACES_EXPORTER=otlp": protocolHTTP,
		"EXPORTER_OTLP_TRACES_ENDPOINT=http://collector.invalid/v1/traces":               protocolHTTP,
		endpoint + "TRACES_EXPORTER=console,otlp":                                        protocolHTTP,
		endpoint + "EXPORTER_OTLP_PROTOCOL=http/json EXPORTER_OTLP_TRACES_PROTOCOL=GRPC": protocolGRPC,
		endpoint + "SDK_DISABLED=True":                                                   "",
		endpoint + "TRACES_EXPORTER=none":                                                "",
		endpoint + "TRACES_EXPORTER=zipkin":                                              "error",
		endpoint + "EXPORTER_OTLP_PROTOCOL=thrift":                                       "error",
		"EXPORTER_OTLP_ENDPOINT=collector.invalid:4318":                                  "error",
	} {
		setOTELEnv(t, variables)
		actual, err := getExportProtocol()
		if err != nil {
			actual += "error"
		}
		testenv.AssertEqual(t, []string{variables, expected}, []string{variables, actual})
	}
}

func BenchmarkTracer(b *testing.B) {
	c := &fakeCollector{onExport: func(context.Context) error { return io.EOF }}
	tracer, x := newTracer(c, c, nil), newExchange("id")
	for b.Loop() {
		tracer.OnExchangeEnd(x)
	}
	testenv.RequireNoError(b, tracer.Close(b.Context()))
}
