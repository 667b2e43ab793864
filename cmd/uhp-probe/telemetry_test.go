package main

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/uhp-probe/uhp-probe/internal/mock/mockclient"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestMetricsFollowRealTraffic(t *testing.T) {
	t.Parallel()
	p := newProxy(t, "--upstream", startMockServer(t)).startAndWait()
	if err := mockclient.RunHealthyScenario(t.Context(), http.DefaultClient, p.url, mockserver.DefaultToken); err != nil {
		t.Fatal(err)
	}
	for _, pattern := range []string{
		`exchanges_total{route="POST /v1/responses",source="client",status="2xx"} [1-9]`,
		`rule_outcomes{outcome="pass",rule="stream-sequence"} [1-9]`, `open_streams{source="client"} 0`,
		`time_to_first_event_seconds_count{.*} [1-9]`, `cancel_to_terminal_seconds_count [1-9]`,
		`findings_total{rule="stream-buffered",severity="violation",source="client",state="active"} 0`, `go_goroutines [1-9]`,
	} {
		waitUntil(t, func() bool { return regexp.MustCompile(pattern).MatchString(p.fetchFromAdmin("/metrics")) }, "no %s", pattern)
	}
	if id := regexp.MustCompile(`.*resp_.*`).FindString(p.fetchFromAdmin("/metrics")); id != "" {
		t.Errorf("an id is a label: %s", id)
	}
}

// collector takes OTLP on loopback, and writes down what it gets.
type collector struct {
	otlp.UnimplementedTraceServiceServer
	received syncBuffer
}

func (c *collector) recordSpans(key string, request *otlp.ExportTraceServiceRequest) {
	fmt.Fprintf(&c.received, "key=%s %v\n", key, request)
	for _, span := range request.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
		fmt.Fprintf(&c.received, "parent=%s-%s\n", hex.EncodeToString(span.GetTraceId()), hex.EncodeToString(span.GetParentSpanId()))
	}
}

func (c *collector) Export(ctx context.Context, request *otlp.ExportTraceServiceRequest) (*otlp.ExportTraceServiceResponse, error) {
	c.recordSpans(strings.Join(metadata.ValueFromIncomingContext(ctx, "api-key"), ""), request)
	return new(otlp.ExportTraceServiceResponse), nil
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := new(otlp.ExportTraceServiceRequest)
	if body, err := io.ReadAll(r.Body); err != nil || r.URL.Path != "/v1/traces" || proto.Unmarshal(body, request) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.recordSpans(r.Header.Get("Api-Key"), request)
}

func listenOnLoopback(t *testing.T) net.Listener {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

func (c *collector) startListener(t *testing.T, protocol string) string {
	if protocol != "grpc" {
		server := httptest.NewServer(c)
		t.Cleanup(server.Close)
		return server.URL
	}
	server, l := grpc.NewServer(), listenOnLoopback(t)
	otlp.RegisterTraceServiceServer(server, c)
	go server.Serve(l) //nolint:errcheck // it ends at Stop
	t.Cleanup(server.Stop)
	return "http://" + l.Addr().String()
}

func newTracedProxy(t *testing.T, upstream, protocol, endpoint string, variables ...string) *process {
	p := newProxy(t, "--upstream", upstream, "--fail-on", "never")
	p.cmd.Env = append(append(p.cmd.Env, variables...),
		"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL="+protocol, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=", "OTEL_EXPORTER_OTLP_ENDPOINT="+endpoint)
	return p.startAndWait()
}

func TestSpansReachACollector(t *testing.T) {
	t.Parallel()
	const parent = "0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331"
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		var c collector
		var forwarded syncBuffer
		upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(&forwarded, r.Header["Traceparent"])
			http.NotFound(w, r)
		}))
		t.Cleanup(upstream.Close)
		p := newTracedProxy(t, upstream.URL, protocol, c.startListener(t, protocol), "OTEL_SERVICE_NAME=staging", "OTEL_EXPORTER_OTLP_HEADERS=api-key=k3y")

		req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, p.url+"/v1/responses/resp_1?key=hunter2hunter2", nil)
		req.RequestURI, req.Header = "", http.Header{"Traceparent": {"00-" + parent + "-01"}, "Authorization": {"Bearer hunter2hunter2"}}
		response, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		p.stopWithStatus(0)

		actual := c.received.String()
		for _, expected := range []string{"key=k3y", `"staging"`, "GET /v1/responses/{id}", "parent=" + parent, "uhp.finding", "error-envelope"} {
			if !strings.Contains(actual, expected) || strings.Contains(actual, "hunter2") {
				t.Errorf("%s: no %s, or a secret, in:\n%s%s", protocol, expected, actual, &p.stderr)
			}
		}
		if forwarded.String() != "[00-"+parent+"-01]" {
			t.Errorf("the server received the traceparent %s", &forwarded)
		}
	}
}

func TestSpansCanBeDisabledByVariables(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"OTEL_SDK_DISABLED=true", "OTEL_TRACES_EXPORTER=none", "OTEL_TRACES_SAMPLER=always_off"} {
		var c collector
		p := newTracedProxy(t, startMockServer(t), "", c.startListener(t, ""), variable)
		fetchBody(t, "GET", p.url+"/v1/uhp", "")
		if p.stopWithStatus(0); c.received.String() != "" {
			t.Errorf("with %s the collector received %s", variable, &c.received)
		}
	}
}

func TestSpansAreDroppedForUnresponsiveCollector(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		p := newTracedProxy(t, startMockServer(t), protocol, "http://"+listenOnLoopback(t).Addr().String(), "OTEL_EXPORTER_OTLP_HEADERS=hunter2hunter2")
		if response := fetchBody(t, "POST", p.url+"/v1/responses", streamedTask); !strings.Contains(response, "response.completed") {
			t.Errorf("response = %s", response)
		}
		log := p.stopWithStatus(0).assertStderrContains("otlp-export-failed", "OpenTelemetry: ", "parse headers").stderr.String()
		if strings.Count(log, "OTLP collector") != 1 || strings.Contains(log, "while stopping") || strings.Contains(log, "hunter2") {
			t.Errorf("%s:\n%s", protocol, log)
		}
	}
}
