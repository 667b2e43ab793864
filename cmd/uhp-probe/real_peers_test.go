package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestOpenAISDKThroughBothProxyModes(t *testing.T) {
	t.Parallel()
	origin := newMockServer(t, mockserver.Options{})
	origin.EnableHTTP2 = true
	origin.StartTLS()
	originCA := testenv.WriteFile(t, filepath.Join(t.TempDir(), "origin.pem"),
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: origin.Certificate().Raw})))
	p := newProxy(t, "--upstream", origin.URL, "--upstream-ca", originCA).startAndWait()

	useSDK(t, p.url, http.DefaultClient)

	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(newProcess(t, "ca", "--state-dir", p.getPath("state")).runWithStatus(0).assertStderrContains("curl").stdout.String())) {
		t.Fatal("ca printed no certificate")
	}
	proxyURL, _ := url.Parse(p.url)
	forward := &http.Transport{Proxy: http.ProxyURL(proxyURL), TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	useSDK(t, origin.URL, &http.Client{Transport: forward})
	forward.CloseIdleConnections()

	r := p.stopWithStatus(0).assertFindings().assertRulesPassed("stream-terminal", "stream-parity", "cancel-not-terminal", "task-response-shape").readReport()
	if r.Exchanges.UHP < 10 {
		t.Errorf("evaluated %d exchanges, so one proxy mode was not inspected", r.Exchanges.UHP)
	}
}

// useSDK streams a task and reads it back, then cancels another and follows it up.
func useSDK(t *testing.T, baseURL string, httpClient *http.Client) {
	t.Helper()
	must := func(r *responses.Response, err error) *responses.Response {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	prompt := func(text string) responses.ResponseNewParams {
		return responses.ResponseNewParams{Input: responses.ResponseNewParamsInputUnion{OfString: openai.String(text)}}
	}
	ctx := t.Context()
	sdk := openai.NewClient(option.WithBaseURL(baseURL+"/v1/"), option.WithAPIKey(mockserver.DefaultToken), option.WithHTTPClient(httpClient))

	var text strings.Builder
	var last responses.ResponseStreamEventUnion
	stream := sdk.Responses.NewStreaming(ctx, prompt("Hello."))
	for stream.Next() {
		if last = stream.Current(); last.Type == "response.output_text.delta" {
			text.WriteString(last.Delta)
		}
	}
	id := must(&last.Response, stream.Err()).ID
	if stored := must(sdk.Responses.Get(ctx, id, responses.ResponseGetParams{})).OutputText(); stored == "" || stored != text.String() {
		t.Errorf("streamed %q, stored %q", &text, stored)
	}

	long := prompt("Count slowly.")
	long.Background = openai.Bool(true)
	id = must(sdk.Responses.Cancel(ctx, must(sdk.Responses.New(ctx, long)).ID)).ID
	waitUntil(t, func() bool {
		return must(sdk.Responses.Get(ctx, id, responses.ResponseGetParams{})).Status == responses.ResponseStatusCancelled
	}, "the task was not cancelled")
}

func TestRunFindsBufferingByRealNginx(t *testing.T) {
	t.Parallel()
	for directives, expected := range map[string][]string{
		"proxy_buffering off;": nil,
		"":                     {"stream-buffered fixed-blocks"},
		"gzip on; gzip_types text/event-stream; gzip_proxied any;":                      {"stream-buffered compression"},
		"gzip on; gzip_types text/event-stream; gzip_proxied any; proxy_buffering off;": nil,
	} {
		t.Run(directives, func(t *testing.T) {
			t.Parallel()
			origin := newMockServer(t, mockserver.Options{TaskDuration: 4 * time.Second})
			origin.Start()
			p := newProxy(t, "--upstream", testenv.StartNginx(t, origin.URL, directives)).startAndWait()
			if !strings.Contains(fetchBody(t, "POST", p.url+"/v1/responses", streamedTask), "response.completed") {
				t.Error("the stream did not finish")
			}
			if expected == nil {
				p.stopWithStatus(0).assertFindings().assertRulesPassed("stream-buffered")
			} else {
				p.stopWithStatus(1).assertFindings(expected...).assertStderrContains("nginx", "proxy_buffering off;")
			}
		})
	}
}
