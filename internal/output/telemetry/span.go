package telemetry

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

const findingEvent = "uhp.finding"

func startExchangeSpan(tracer trace.Tracer, x *finding.Exchange) trace.Span {
	parent := propagation.TraceContext{}.Extract(context.Background(), propagation.MapCarrier{"traceparent": x.TraceParent})
	kind := trace.SpanKindServer
	if x.Probe != "" {
		kind = trace.SpanKindClient
	}
	_, span := tracer.Start(parent, x.Route, trace.WithTimestamp(x.Start), trace.WithSpanKind(kind))
	return span
}

func endExchangeSpan(span trace.Span, x *finding.Exchange) {
	if !span.IsRecording() {
		return
	}
	_, template, _ := strings.Cut(x.Route, " ")
	span.SetAttributes(deleteEmptyAttributes(
		attribute.String("http.request.method", x.Method), attribute.String("http.route", template),
		attribute.String("url.path", x.Path), attribute.String("uhp.host", x.Host),
		attribute.String("uhp.exchange.id", x.ID), attribute.String("uhp.response.id", x.ResponseID),
		attribute.String("uhp.ending", string(x.Ending)), attribute.String("uhp.probe", x.Probe),
	)...)
	if x.Status != 0 {
		span.SetAttributes(attribute.Int("http.response.status_code", x.Status), attribute.Int64("http.response.body.size", x.WireSize),
			attribute.Float64("uhp.time_to_headers", x.HeaderLatency.Seconds()))
	}
	if x.Timeline != nil {
		span.SetAttributes(attribute.Int("uhp.stream.events", x.EventCount), attribute.Float64("uhp.stream.longest_gap", x.LongestGap.Seconds()))
	}
	if x.EventCount > 0 {
		span.SetAttributes(attribute.Float64("uhp.stream.time_to_first_event", x.FirstEventLatency.Seconds()))
	}
	switch {
	case x.Ending == traffic.Unreachable || x.Ending == traffic.Reset:
		span.SetAttributes(attribute.String("error.type", string(x.Ending)))
		span.SetStatus(codes.Error, x.Cause)
	case x.Status >= 500:
		span.SetAttributes(attribute.String("error.type", strconv.Itoa(x.Status)))
		span.SetStatus(codes.Error, "")
	}
	span.End(trace.WithTimestamp(x.Start.Add(x.Duration)))
}

func addFindingEvent(span trace.Span, f *finding.Finding) {
	span.AddEvent(findingEvent, trace.WithTimestamp(f.Evidence.At), trace.WithAttributes(deleteEmptyAttributes(
		attribute.String("uhp.rule", f.Rule), attribute.String("uhp.severity", string(f.Severity)), attribute.String("uhp.state", string(f.GetState())),
		attribute.String("uhp.blame", string(f.Blame)), attribute.String("uhp.cause", f.Cause),
		attribute.String("uhp.summary", f.Summary), attribute.String("uhp.fix", f.Fix), attribute.String("uhp.spec", f.Spec),
	)...))
	if f.Severity == finding.Violation && f.GetState() == finding.Active {
		span.SetStatus(codes.Error, f.Rule)
	}
}

// emitFindingSpan creates a separate span for f, for when its exchange's span is unavailable. parent may be empty.
func emitFindingSpan(tracer trace.Tracer, parent trace.SpanContext, f *finding.Finding) {
	at := trace.WithTimestamp(f.Evidence.At)
	_, span := tracer.Start(trace.ContextWithSpanContext(context.Background(), parent), "finding "+f.Rule, at, trace.WithAttributes(deleteEmptyAttributes(
		attribute.String("uhp.exchange.id", f.Evidence.Exchange), attribute.String("uhp.response.id", f.Evidence.ResponseID),
		attribute.String("uhp.probe", f.Evidence.Probe),
	)...))
	addFindingEvent(span, f)
	span.End(at)
}

// deleteEmptyAttributes removes the string attributes whose value is empty.
func deleteEmptyAttributes(attributes ...attribute.KeyValue) []attribute.KeyValue {
	return slices.DeleteFunc(attributes, func(a attribute.KeyValue) bool { return a.Value.AsString() == "" })
}
