package console

import (
	"encoding/json/v2"
	"io"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
)

// jsonFormatter writes one JSON object per entry. It uses zap's encoder without a logger, so nothing is sampled.
type jsonFormatter struct {
	encoder zapcore.Encoder
	fields  []zap.Field
}

func newJSONFormatter() *jsonFormatter {
	return &jsonFormatter{encoder: zapcore.NewJSONEncoder(zapcore.EncoderConfig{
		TimeKey:             "time",
		LevelKey:            "level",
		MessageKey:          "msg",
		EncodeTime:          zapcore.RFC3339NanoTimeEncoder,
		EncodeLevel:         zapcore.LowercaseLevelEncoder,
		NewReflectedEncoder: func(w io.Writer) zapcore.ReflectedEncoder { return valueEncoder{w} },
	})}
}

// valueEncoder encodes a nested value with the same options as the JSON report.
type valueEncoder struct{ io.Writer }

func (e valueEncoder) Encode(value any) error {
	return json.MarshalWrite(e.Writer, value, outfile.JSONOptions)
}

func (j *jsonFormatter) appendLine(b []byte, at time.Time, level zapcore.Level, message string, fields ...zap.Field) []byte {
	// The JSON encoder never returns an error: it writes an error field for a value that it cannot encode.
	line, _ := j.encoder.EncodeEntry(zapcore.Entry{Time: at.UTC(), Level: level, Message: message}, fields)
	defer line.Free()
	return append(b, line.Bytes()...)
}

func newOptionalField(key, value string) zap.Field {
	if value == "" {
		return zap.Skip()
	}
	return zap.String(key, value)
}

func newMicrosecondsField(key string, d time.Duration) zap.Field {
	return zap.Int64(key, d.Microseconds())
}

func (j *jsonFormatter) appendExchange(b []byte, x *finding.Exchange, isStream bool) []byte {
	j.fields = append(j.fields[:0],
		zap.String("exchange", x.ID), zap.String("method", x.Method), zap.String("host", x.Host),
		zap.String("path", x.Path), zap.String("route", x.Route), zap.Bool("uhp", x.IsUHP), zap.Int("status", x.Status),
		newOptionalField("probe", x.Probe), newOptionalField("response_id", x.ResponseID), newMicrosecondsField("headers_us", x.HeaderLatency))
	if x.Ending == "" {
		return j.appendLine(b, x.Start.Add(x.HeaderLatency), zapcore.InfoLevel, "stream opened", j.fields...)
	}
	j.fields = append(j.fields, newMicrosecondsField("duration_us", x.Duration), zap.Int64("bytes", x.WireSize),
		zap.String("ending", string(x.Ending)), newOptionalField("cause", x.Cause))
	if len(x.Injections) > 0 {
		var specifications []string
		for _, injection := range x.Injections {
			specifications = append(specifications, injection.Specification)
		}
		j.fields = append(j.fields, zap.Strings("injections", specifications))
	}
	if isStream {
		j.fields = append(j.fields, zap.Int("events", x.EventCount))
	}
	if isStream && !x.Untimed {
		j.fields = append(j.fields, newMicrosecondsField("first_event_us", x.FirstEventLatency), newMicrosecondsField("longest_gap_us", x.LongestGap))
	}
	level := zapcore.InfoLevel
	if x.Ending == traffic.Unreachable {
		level = zapcore.WarnLevel
	}
	return j.appendLine(b, x.Start.Add(x.Duration), level, "exchange", j.fields...)
}

func (j *jsonFormatter) appendFinding(b []byte, f *finding.Finding) []byte {
	return j.appendRepeat(b, f, 1)
}

func (j *jsonFormatter) appendRepeat(b []byte, f *finding.Finding, count int64) []byte {
	level := zapcore.WarnLevel
	if isKnown(f) {
		level = zapcore.InfoLevel
	} else if f.Severity == finding.Violation {
		level = zapcore.ErrorLevel
	}
	return j.appendLine(b, f.Evidence.At, level, "finding",
		zap.String("rule", f.Rule), zap.String("severity", string(f.Severity)), zap.String("blame", string(f.Blame)),
		zap.String("cause", f.Cause), zap.String("route", f.Route), zap.Int64("count", count),
		zap.String("summary", f.Summary), zap.String("fix", f.Fix), zap.String("spec", f.Spec),
		newOptionalField("replaces", f.Supersedes), newOptionalField("suppressed", f.SuppressionReason), zap.Bool("baseline", f.IsInBaseline), zap.Reflect("evidence", f.Evidence))
}

func (j *jsonFormatter) appendNotice(b []byte, at time.Time, level zapcore.Level, text string) []byte {
	return j.appendLine(b, at, level, text)
}

func (j *jsonFormatter) appendSummary(b []byte, r *report.Report) []byte {
	var failed, passed []string
	for _, rule := range r.Rules {
		switch rule.Outcome {
		case report.Fail:
			failed = append(failed, rule.ID)
		case report.Pass:
			passed = append(passed, rule.ID)
		}
	}
	return j.appendLine(b, r.GeneratedAt, zapcore.InfoLevel, "summary",
		zap.String("target", r.Target), zap.String("verdict", string(r.Verdict)), zap.Bool("failed", r.Failed), zap.String("totals", r.FormatTotals()),
		zap.Reflect("incomplete_causes", r.IncompleteCauses), zap.Reflect("coverage", r.Coverage),
		zap.Reflect("exchanges", r.Exchanges), zap.Strings("rules_failed", failed), zap.Strings("rules_passed", passed),
		zap.Strings("skipped_not_verified", r.SkippedNotVerified), zap.Strings("notes", r.ListNotes()), zap.Reflect("losses", r.Losses))
}
