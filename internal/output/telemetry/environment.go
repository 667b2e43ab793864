package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/go-logr/logr/funcr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"google.golang.org/grpc/grpclog"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

const protocolGRPC, protocolHTTP, protocolJSON = "grpc", "http/protobuf", "http/json"

// StartTracer returns a tracer configured by the OTEL_* variables, or nil if they do not enable export.
func StartTracer(log logging.Logger, losses *loss.Counter) (*Tracer, error) {
	protocol, err := getExportProtocol()
	if protocol == "" {
		return nil, err
	}
	sdk := sdkLog{log}
	otel.SetLogger(funcr.New(func(_, line string) { sdk.logWarning(line) }, funcr.Options{}))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { sdk.logWarning(err.Error()) }))

	// Neither exporter connects before it has spans to send.
	var exporter sdktrace.SpanExporter
	if protocol == protocolGRPC {
		grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, sdk))
		exporter, err = otlptracegrpc.New(context.Background())
	} else {
		exporter, err = otlptracehttp.New(context.Background())
	}
	if err != nil {
		return nil, err
	}
	return newTracer(exporter, log, losses), nil
}

func getEnv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// getOTLPSetting returns OTEL_EXPORTER_OTLP_TRACES_<name>, or else OTEL_EXPORTER_OTLP_<name>.
func getOTLPSetting(name string) string {
	return cmp.Or(getEnv("OTEL_EXPORTER_OTLP_TRACES_"+name), getEnv("OTEL_EXPORTER_OTLP_"+name))
}

// getExportProtocol reads the variables that the Go SDK does not interpret. It returns "" if export is disabled.
func getExportProtocol() (string, error) {
	exporters, endpoint := strings.ToLower(getEnv("OTEL_TRACES_EXPORTER")), getOTLPSetting("ENDPOINT")
	protocol := cmp.Or(strings.ToLower(getOTLPSetting("PROTOCOL")), protocolHTTP)
	address, err := url.Parse(endpoint)
	switch {
	case strings.EqualFold(getEnv("OTEL_SDK_DISABLED"), "true"), exporters == "none", exporters == "" && endpoint == "":
		return "", nil
	case exporters != "" && !slices.Contains(strings.Fields(strings.ReplaceAll(exporters, ",", " ")), "otlp"):
		return "", fmt.Errorf("OTEL_TRACES_EXPORTER is %q, but uhp-probe supports only otlp", exporters)
	case protocol != protocolGRPC && protocol != protocolHTTP && protocol != protocolJSON:
		return "", fmt.Errorf("the OTLP protocol %q is not %s, %s or %s", protocol, protocolHTTP, protocolJSON, protocolGRPC)
	case err != nil || endpoint != "" && protocol != protocolGRPC && address.Host == "":
		// The SDK would fall back to its default address, and send the headers there.
		return "", errors.New("the OTLP endpoint is not a URL such as http://collector:4318")
	}
	return protocol, nil
}

// sdkLog redirects the SDK's stderr output to log.
type sdkLog struct{ log logging.Logger }

func (l sdkLog) logWarning(message string) { l.log.Warnf("OpenTelemetry: %s", redactMessage(message)) }

func (l sdkLog) Write(line []byte) (int, error) {
	l.logWarning(string(line))
	return len(line), nil
}

// redactMessage removes the OTLP header values from message, and truncates it to one line. A collector's error
// response may quote the API key.
func redactMessage(message string) string {
	const minSecretLength, maxMessageLength = 6, 300
	for header := range strings.SplitSeq(getOTLPSetting("HEADERS"), ",") {
		_, value, _ := strings.Cut(header, "=")
		decoded, _ := url.PathUnescape(value) // the SDK sends no header that fails this
		for word := range strings.FieldsSeq(decoded) {
			if len(word) >= minSecretLength {
				message = strings.ReplaceAll(message, word, "…")
			}
		}
	}
	return fmt.Sprintf("%.*s", maxMessageLength, strings.Join(strings.Fields(sanitize.RedactCredentials(message)), " "))
}
