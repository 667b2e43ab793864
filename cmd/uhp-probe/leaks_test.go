package main

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/replaytest"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
)

// In the texts below, «name» stands for a made-up credential, of 10 characters if name starts with "short" and
// otherwise of 40. «name:encoding» is that credential in one of the encodings of expandCredentials.
var credentialReference = regexp.MustCompile(`«([\w-]+)(?::(\w+))?»`)

const leakBasePath = "/gw/«base-path»"

// leakExchanges lists header lines, a blank line and a body for each request and response.
var leakExchanges = []struct{ method, path, request, response string }{
	{"POST", "/v1/harnesses", `Authorization: Bearer «bearer»
X-Amzn-Oidc-Data: «oidc»
X-Tenant-Pass: «short-header» «second-word»
Cookie: theme=dark; sid=«cookie»
Referer: https://app.example/login?ticket=«referer»#state=«fragment»

{"name": "ordinary-name", "Password": "«short-password»", "clientSecret": "«client-secret»", "pass\u0077ord": "«escaped-name»",
 "credentials": {"user": "u", "nested": ["«nested»"]}, "PRIVATE-KEY": "«private-key-member»",
 "mcp_servers": [{"url": "https://u:«url-password»@mcp.example/s/«url-path»/mcp?t=«url-parameter»\u0026limit=5",
  "args": ["--api-key", "«argument»", "--token=«flag»"], "headers": {"X-Team": "«map-header»"},
  "env": {"A": "«env»", "B": "«short-env»", "DB": "postgres://app:«short-dsn»@db/main"}}]}`,
		`Status: 400
Server: nginx/1.29.0
Via: 1.1 kong/3.9.0
Access-Control-Allow-Origin: https://app.example
Cache-Control: no-store
Cf-Ray: 8f1a2b3c4d5e6f70-FRA
X-Vendor-Debug: «response-header»
Set-Cookie: s=«set-cookie»; Path=/; HttpOnly
Location: https://s3.example/o?X-Amz-Signature=«location»
Content-Encoding: gzip

{"error": {"type": "«oidc»", "code": "«env»", "message": "ordinary message «short-env» «short-dsn» «map-header» «short-password» «url-path» «base-path» «argument» «bearer:base64» «cookie:json» «oidc:percent»"}}`},
	{"GET", "/v1/models;jsessionid=«jsessionid»", "Authorization: Basic «short-basic:basic»\n\n",
		"Status: 401\nContent-Type: text/html\n\n<p>Wrong password «short-basic» at /gw/«base-path»</p>"},
	{"GET", "/v1/responses/resp_ordinary0123456789&api_key=«path-parameter»?limit=10&x=«query»&«bare-query»", "\n\n", `Status: 500

{"error": {"code": "sk-ant-«anthropic»", "message": "AKIA«aws» AIza«google»\nghp_«github» xoxb-«slack» eyJ«jwt-header».«jwt-claims».«jwt-signature» redis://:«dsn»@cache:6379 https:\/\/b.example\/o?sv=1\u0026sig=«signed-url» Server=db;Pwd=«short-odbc»; Bearer «free-bearer» «query» https://hooks.slack.com/services/«webhook» next=%2Fa%3Ftoken%3D«encoded-parameter»"}}`},
	{"POST", "/oauth/token", "Content-Type: application/x-www-form-urlencoded\n\ngrant_type=password&pin=«short-form»&client_assertion=«form»",
		"Content-Type: text/plain\n\naccess_token=«form-response»&scope=a"},
	{"POST", "/v1/files", "Content-Type: multipart/form-data; boundary=b\n\n--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n«short-multipart»\r\n--b--\r\n",
		"Status: 502\nContent-Type: text/plain\n\n-----BEGIN PRIVATE KEY-----\n«pem-first»\n«pem-second»\n-----END PRIVATE KEY-----\n"},
	{"POST", "/v1/responses", "\n\n" + `{"model": "ordinary-model-4-5", "stream": true, "input": "ordinary prompt\nexport DB_PASSWORD=«prompt»"}`,
		`Content-Type: text/event-stream

: token=«comment»

data: {"type": "response.output_text.delta", "item_id": "msg_1", "delta": "use s"}

data: {"type": "response.output_text.delta", "item_id": "msg_1", "delta": "k-proj-«delta-first»"}

data: {"type": "response.output_text.delta", "item_id": "msg_1", "delta": "«delta-second» now"}

data: {"type": "response.output_text.done", "item_id": "msg_1", "text": "use sk-proj-«delta-first»«delta-second» now"}

data: {"type": "response.function_call_arguments.done", "item_id": "fc_1", "arguments": "{\"apiKey\": \"«call-argument»\"}"}

`},
}

func generateCredential(name string) string {
	sum := sha256.Sum256([]byte(name))
	text := base32.StdEncoding.EncodeToString(sum[:])
	if text = "q7" + text[:4] + strings.ToLower(text[4:38]); strings.HasPrefix(name, "short") {
		return text[:10]
	}
	return text
}

func expandCredentials(text string) string {
	return credentialReference.ReplaceAllStringFunc(text, func(reference string) string {
		parts := credentialReference.FindStringSubmatch(reference)
		value := generateCredential(parts[1])
		return map[string]string{
			"": value, "percent": "%2F" + value, "json": `\u0071` + value[1:],
			"base64": base64.StdEncoding.EncodeToString([]byte("k=" + value)), "basic": base64.StdEncoding.EncodeToString([]byte("user:" + value)),
		}[parts[2]]
	})
}

func parseLeakMessage(text string) (http.Header, string) {
	lines, body, _ := strings.Cut(expandCredentials(text), "\n\n")
	header := http.Header{"Content-Type": {"application/json"}}
	for line := range strings.Lines(lines) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		header.Set(name, value)
	}
	return header, body
}

// startLeakServer serves the responses of leakExchanges in writes of 7 bytes, and returns its base URL.
func startLeakServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		response := "Status: 404\nContent-Type: text/plain\n\nCannot GET " + r.RequestURI + " with «oidc» or sk-ant-«anthropic»"
		for _, x := range leakExchanges {
			if r.Method == x.method && r.RequestURI == expandCredentials(leakBasePath+x.path) {
				response = x.response
			}
		}
		header, body := parseLeakMessage(response)
		for name := range header {
			w.Header().Set(name, header.Get(name))
		}
		if status, err := strconv.Atoi(header.Get("Status")); err == nil {
			w.WriteHeader(status)
		}
		var out io.Writer = w
		if header.Get("Content-Encoding") == "gzip" {
			compressor := gzip.NewWriter(w)
			defer compressor.Close()
			out = compressor
		}
		for chunk := range slices.Chunk([]byte(body), 7) {
			_, _ = out.Write(chunk)
			_ = http.NewResponseController(w).Flush()
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + expandCredentials(leakBasePath)
}

func sendLeakExchanges(t *testing.T, baseURL string) {
	for _, x := range leakExchanges {
		header, body := parseLeakMessage(x.request)
		request, err := http.NewRequestWithContext(t.Context(), x.method, baseURL+expandCredentials(x.path), strings.NewReader(body))
		testenv.RequireNoError(t, err)
		request.Header = header
		response, err := http.DefaultClient.Do(request)
		testenv.RequireNoError(t, err)
		_, err = io.Copy(io.Discard, response.Body)
		testenv.RequireNoError(t, err)
		response.Body.Close()
	}
}

var asciiEscape = regexp.MustCompile(`(?:%|\\+u00)[2-7][[:xdigit:]]`)

// assertNoCredential searches output for both ends of each credential: plain, escaped and base64-encoded.
func assertNoCredential(t *testing.T, outputName, output string) {
	t.Helper()
	output += asciiEscape.ReplaceAllStringFunc(output, func(escape string) string {
		decoded, _ := hex.DecodeString(escape[len(escape)-2:])
		return string(decoded)
	})
	for _, reference := range credentialReference.FindAllStringSubmatch(fmt.Sprint(leakBasePath, leakExchanges), -1) {
		value := generateCredential(reference[1])
		forms := []string{value[:9], value[len(value)-9:]}
		for start := range 3 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(value[start:start+6])))
		}
		for _, form := range forms {
			if index := strings.Index(output, form); index >= 0 {
				t.Errorf("%s contains %s: %q", outputName, reference[1], output[max(0, index-60):index+len(form)])
				break
			}
		}
	}
}

// assertNoCredentialInFiles searches stderr and every file that p wrote.
func (p *process) assertNoCredentialInFiles() {
	p.t.Helper()
	assertNoCredential(p.t, "stderr", p.stderr.String())
	testenv.RequireNoError(p.t, filepath.WalkDir(p.home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		assertNoCredential(p.t, entry.Name(), string(content))
		return err
	}))
}

// decodeRecording returns the targets, headers and decompressed bodies of a recording.
func decodeRecording(t *testing.T, path string) string {
	var transcript traffictest.Transcript
	replaytest.ReplayFile(t, path, &transcript)
	testenv.AssertEqual(t, len(leakExchanges), len(transcript.Exchanges))
	var text strings.Builder
	for _, x := range transcript.Exchanges {
		fmt.Fprintln(&text, x.Request.Target, x.Request.Header, string(x.RequestBody), x.Response.Header)
		var body io.Reader = strings.NewReader(string(x.GetResponseBody()))
		var err error
		if x.Response.Header.Get("Content-Encoding") == "gzip" {
			body, err = gzip.NewReader(body)
			testenv.RequireNoError(t, err)
		}
		_, err = io.Copy(&text, body)
		testenv.RequireNoError(t, err)
	}
	return text.String()
}

func (p *process) listFindingKeys() (keys []string) {
	for _, f := range p.readReport().Findings {
		keys = append(keys, f.Rule+" "+f.Cause+" "+f.Route)
	}
	return slices.Sorted(slices.Values(keys))
}

func TestNoCredentialReachesProxyOutputs(t *testing.T) {
	t.Parallel()
	for _, redact := range []bool{false, true} {
		t.Run(fmt.Sprint("redact=", redact), func(t *testing.T) {
			t.Parallel()
			var spans collector
			p := newProxy(t, "--upstream", startLeakServer(t), "--fail-on", "never", fmt.Sprint("--record-redact=", redact))
			p.cmd.Args = append(p.cmd.Args, "--record", p.getPath("traffic.jsonl"))
			for _, extension := range []string{"xml", "sarif", "md", "html"} {
				p.cmd.Args = append(p.cmd.Args, "--report", p.getPath("report."+extension))
			}
			p.cmd.Env = append(p.cmd.Env, "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf", "OTEL_EXPORTER_OTLP_ENDPOINT="+spans.startListener(t, "http/protobuf"))
			sendLeakExchanges(t, p.startAndWait().url)

			var history struct {
				Exchanges []struct {
					ID string `json:"id"`
				} `json:"exchanges"`
			}
			testenv.WaitUntil(t, "the history has the exchanges", func() bool {
				return json.Unmarshal([]byte(p.fetchFromAdmin("/api/exchanges")), &history) == nil && len(history.Exchanges) >= len(leakExchanges)-1
			})
			paths := []string{"/", "/metrics", "/api/status", "/api/counters", "/api/findings", "/api/exchanges"}
			for _, x := range history.Exchanges {
				paths = append(paths, "/api/exchanges/"+x.ID)
			}
			for _, path := range paths {
				assertNoCredential(t, path, p.fetchFromAdmin(path))
			}
			p.stopWithStatus(0).assertNoCredentialInFiles()
			testenv.AssertContains(t, spans.received.String(), "uhp.finding")
			assertNoCredential(t, "spans", spans.received.String())

			recorded := decodeRecording(t, p.getPath("traffic.jsonl"))
			assertNoCredential(t, "the decoded recording", recorded)
			testenv.AssertContains(t, recorded, "ordinary-name", "ordinary message", "resp_ordinary0123456789", "ordinary-model-4-5", "?limit=10&x=",
				"nginx/1.29.0", "1.1 kong/3.9.0", "Origin:[https://app.example]", "no-store", "8f1a2b3c4d5e6f70-FRA", "X-Vendor-Debug:", "; Path=/; HttpOnly",
				"grant_type=password")
			testenv.AssertEqual(t, !redact, strings.Contains(recorded, "ordinary prompt"))

			replay := newProcess(t, "replay", "--fail-on", "never", p.getPath("traffic.jsonl"))
			replay.cmd.Args = append(replay.cmd.Args, "--report", replay.getPath("report.json"))
			testenv.AssertEqual(t, p.listFindingKeys(), replay.runWithStatus(0).listFindingKeys())
		})
	}
}

func TestNoCredentialReachesRedis(t *testing.T) {
	t.Parallel()
	server := testenv.NewRedis(t).Start()
	p := newProxy(t, "--upstream", startLeakServer(t), "--fail-on", "never", "--redis", server.URL).startAndWait()
	sendLeakExchanges(t, p.url)
	p.stopWithStatus(0)
	testenv.AssertContains(t, dumpRedis(t, server), "error-envelope")
	assertNoCredential(t, "Redis", dumpRedis(t, server))
}

func TestNoCredentialReachesProbeOutputs(t *testing.T) {
	t.Parallel()
	baseURL := startLeakServer(t)
	for _, args := range [][]string{
		{"conform", "--base-url", baseURL, "--header", expandCredentials("X-Amzn-Oidc-Data: «oidc»")},
		{"diagnose", baseURL + expandCredentials("?x=«query»")},
	} {
		p := newProcess(t, args...)
		p.cmd.Args = append(p.cmd.Args, "--json", p.getPath("result.json"), "--api-key", expandCredentials("«bearer»"))
		_ = p.cmd.Run() // the server fails every check
		testenv.AssertContains(t, p.stdout.String()+p.stderr.String(), "/gw/")
		assertNoCredential(t, "stdout", p.stdout.String())
		p.assertNoCredentialInFiles()
	}
}
