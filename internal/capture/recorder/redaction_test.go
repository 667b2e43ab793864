package recorder

import (
	"bytes"
	stdgzip "compress/gzip"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"mime/multipart"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/replaytest"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
)

const token = "sk-live-7Qm2Zp9Xw4Lr8Tn6"

// collectItemTexts returns the concatenated deltas and the final text of each item in stream.
func collectItemTexts(t *testing.T, stream string) (deltas, done map[string]string) {
	t.Helper()
	deltas, done = map[string]string{}, map[string]string{}
	for line := range strings.Lines(stream) {
		data, ok := strings.CutPrefix(line, "data: ")
		if !ok {
			continue
		}
		var e struct {
			Type      string `json:"type"`
			Item      string `json:"item_id"`
			Delta     string `json:"delta"`
			Text      string `json:"text"`
			Arguments string `json:"arguments"`
		}
		testenv.RequireNoError(t, json.Unmarshal([]byte(data), &e))
		if e.Delta != "" {
			deltas[e.Item] += e.Delta
		} else if fullText := e.Text + e.Arguments; fullText != "" {
			done[e.Item] = fullText
		}
	}
	return deltas, done
}

func TestRedactionReplacesTokenAcrossChunks(t *testing.T) {
	for _, delivery := range []string{
		"numbered: true", "blocks: 1", "blocks: 7", "blocks: 300", "coding: gzip", "coding: deflate", "coding: br", "coding: zstd",
		"coding: gzip, blocks: 50", "coding: gzip, flush: end",
	} {
		for _, redact := range []bool{false, true} {
			t.Run(fmt.Sprint(delivery, " redact=", redact), func(t *testing.T) {
				rt := recordAndReplay(t, Options{Redact: redact}, parseScenario(t, `
exchanges:
  - request: POST /v1/responses
    headers: {Authorization: Bearer `+token+`}
    response: {`+delivery+`, stream: [
      {event: {type: t.delta, item_id: a, delta: "Ключ 日本 😀 is `+token[:5]+`"}},
      {event: {delta: other, item_id: b, type: t.delta}, after: 2s},
      {event: {delta: "`+token[5:14]+`", item_id: a, type: t.delta}, after: 1s},
      {comment: pushes the delta out of a small block, repeat: 8},
      {event: {type: t.delta, item_id: a, delta: "`+token[14:]+`\n"}, after: 1m},
      {event: {type: t.done, item_id: b, text: other}},
      {event: {type: t.done, item_id: a, text: "Ключ 日本 😀 is `+token+`\n"}}]}
`))
				live, replayed := rt.live.Exchanges[0], rt.replayed.Exchanges[0]
				pseudonym := uhp.GetBearerToken(replayed.Request.Header)
				testenv.AssertEqual(t, len(token), len(pseudonym))
				rt.assertNotRecorded(t, token[5:14], token[14:])

				deltas, done := collectItemTexts(t, decodeBody(t, replayed))
				testenv.AssertEqual(t, done, deltas)
				if !strings.Contains(done["a"], pseudonym) || strings.Contains(done["a"], "Ключ") == redact {
					t.Errorf("text = %q, pseudonym = %q", done["a"], pseudonym)
				}
				assertSameReads(t, live, replayed)
			})
		}
	}
}

func TestRedactionLeavesShortPrefixAfterTimeout(t *testing.T) {
	rt := recordAndReplay(t, Options{}, parseScenario(t, `
exchanges:
  - request: POST /v1/responses
    headers: {Authorization: Bearer `+token+`}
    response: {stream: [{event: {item_id: a, delta: `+token[:7]+`}}, {event: {item_id: a, delta: "`+token[7:]+`"}, after: 1m}]}
`))
	x := rt.replayed.Exchanges[0]
	deltas, _ := collectItemTexts(t, decodeBody(t, x))
	testenv.AssertEqual(t, token[:7]+uhp.GetBearerToken(x.Request.Header)[7:], deltas["a"])
}

// assertSameReads checks that each replayed read has the time and decoded length of the live read.
func assertSameReads(t *testing.T, live, replayed *traffictest.Exchange) {
	t.Helper()
	describeReads := func(x *traffictest.Exchange) (reads []string) {
		texts, valid := decodeChunks(t, x)
		for i, text := range texts {
			if text != "" {
				reads = append(reads, fmt.Sprint(x.Chunks[i].At.Sub(x.Request.Start), len(text)))
			}
		}
		return append(reads, fmt.Sprint(len(x.RequestBody), valid, x.End.Ending, x.End.Untimed))
	}
	testenv.AssertEqual(t, describeReads(live), describeReads(replayed))
}

func TestEncoderPreservesGzipChunkSizesAndChecksum(t *testing.T) {
	rt := recordAndReplay(t, Options{Redact: true}, parseScenario(t, `
exchanges:
  - request: POST /v1/responses
    response: {coding: gzip, blocks: 4096, stream: [{event: {type: d, delta: "word $n"}, repeat: 1000}]}
`))
	live, replayed := rt.live.Exchanges[0], rt.replayed.Exchanges[0]
	getChunkSizes := func(x *traffictest.Exchange) (all []int) {
		for _, c := range x.Chunks {
			all = append(all, len(c.Data))
		}
		return all
	}
	testenv.AssertEqual(t, getChunkSizes(live), getChunkSizes(replayed))
	z, err := stdgzip.NewReader(bytes.NewReader(replayed.GetResponseBody()))
	testenv.RequireNoError(t, err)
	plain, err := io.ReadAll(z)
	testenv.RequireNoError(t, err)
	testenv.AssertEqual(t, len(decodeBody(t, live)), len(plain))
}

func TestEncoderPaddingDecodesToZeroBytes(t *testing.T) {
	for size := 40; size < 70; size++ {
		r := newEncoder("gzip", &sharedDeflater{})
		first := r.encodeChunk([]byte("one"), size, false)
		z, err := stdgzip.NewReader(bytes.NewReader(append(first, r.encodeChunk([]byte("two"), 0, true)...)))
		testenv.RequireNoError(t, err)
		plain, err := io.ReadAll(z)
		testenv.RequireNoError(t, err)
		testenv.AssertEqual(t, "onetwo", string(plain))
		testenv.AssertEqual(t, size, len(first))
	}
}

func TestRedactionReplacesUndecodableBody(t *testing.T) {
	rt := recordAndReplay(t, Options{}, parseScenario(t, `
exchanges:
  - {request: GET /v1/models, response: {headers: {Content-Encoding: gzip}, text: not gzip but fixture-token-0123456789}}
`))
	assertSameReads(t, rt.live.Exchanges[0], rt.replayed.Exchanges[0])
	testenv.AssertEqual(t, bytes.Repeat([]byte{0xFF}, 37), rt.replayed.Exchanges[0].GetResponseBody())
}

func TestRedactionReplacesCredentialsOutsideAuthorization(t *testing.T) {
	rt := recordAndReplay(t, Options{}, parseScenario(t, `
exchanges:
  - request: GET /v1/models?api_key=query-Key-123&limit=10
    headers: {Cookie: "a=cookie-One-77; b=x9z; seen=2026-08-11", X-Api-Key: header-Key-456, Referer: "https://u:pass-Word-9@h/?token=referer-Key-1"}
    response:
      status: 401
      headers: {Set-Cookie: "s=set-Cookie-31; Path=/", WWW-Authenticate: Bearer realm="the-whole-api", X-Debug: saw header-Key-456}
      json: {error: {message: query-Key-123 and cookie-One-77 are wrong}}
  - request: POST /v1/harnesses
    json: {mcp_servers: [{url: "https://m/?key=mcp-Key-1", auth: short-Mcp, headers: {Authorization: Bearer mcp-Bearer-0123456789}}]}
    response: {json: {auth: "[redacted]"}}
  - request: POST /v1/sessions/hsess0123456789abcdef/share
    response: {json: {id: shr_Id0123456789abcdef, url: /view/hsess0123456789abcdef/Link0123456789abcdef}}
  - request: GET /view/hsess0123456789abcdef/Link0123456789abcdef
`))
	rt.assertNotRecorded(t, "query-Key", "cookie-One", "b=x9z", "header-Key", "pass-Word", "referer-Key", "set-Cookie-31",
		"mcp-Key", "short-Mcp", "mcp-Bearer", "Id0123456789", "Link0123456789")
	x := rt.replayed.Exchanges
	testenv.AssertEqual(t, "2026-08-11", x[0].Response.Header.Get("UHP-Version"))
	testenv.AssertEqual(t, `Bearer realm="the-whole-api"`, x[0].Response.Header.Get("WWW-Authenticate"))
	testenv.AssertEqual(t, true, strings.HasSuffix(x[0].Request.Target, "&limit=10"))
	testenv.AssertEqual(t, `{"auth":"[redacted]"}`, decodeBody(t, x[1]))
	if link := x[3].Request.Target; !strings.Contains(decodeBody(t, x[2]), link) || !strings.Contains(link, "/hsess0123456789abcdef/") {
		t.Errorf("the link %s no longer follows from the share %s", link, decodeBody(t, x[2]))
	}
}

func TestRedactionReplacesKeyMembersAndPreservesHarnessIDs(t *testing.T) {
	rt := recordAndReplay(t, Options{}, parseScenario(t, `
exchanges:
  - request: POST /v1/harnesses?agent=chrn_1
    headers: {X-Agent: chrn_2}
    json:
      mcp_servers: [{environment: {A: value-One}, args: [--header, "X-A: value-Two"]}]
      config: {openai_key: value-Three, apiKeys: [value-Four], secret_id: value-Five, server_url: "https://m/value-0123456789/mcp"}
    response: {json: {}}
`))
	rt.assertNotRecorded(t, "value-One", "value-Two", "value-Three", "value-Four", "value-Five", "0123456789")
	request := rt.replayed.Exchanges[0].Request
	testenv.AssertEqual(t, "/v1/harnesses?agent=chrn_1 chrn_2", request.Target+" "+request.Header.Get("X-Agent"))
}

func TestRedactionReplacesAnswerInEveryEncoding(t *testing.T) {
	for _, redact := range []bool{false, true} {
		rt := recordAndReplay(t, Options{Redact: redact}, parseScenario(t, `
exchanges:
  - request: GET /v1/responses/resp_1
    response: {json: {output: [{id: inreq_1, kind: secret}, {kind: choice, options: [{id: left}], id: inreq_2}]}}
  - {request: POST /v1/responses, json: {input: [{answer: 'Zü"/rich9', input_request_id: inreq_1}]}}
  - {request: POST /v1/responses, json: {input: [{input_request_id: inreq_2, answer: left}]}}
  - {request: POST /v1/responses, json: {input: [{input_request_id: inreq_unseen, answer: Q7z}]}}
  - request: GET /v1/responses/resp_2/input_items
    response: {blocks: 3, text: '{"text": "it was Z\u00fc\"\/rich9"}'}
`))
		rt.assertNotRecorded(t, "rich9", `"Q7z"`)
		x := rt.replayed.Exchanges
		var request struct {
			Input []map[string]string `json:"input"`
		}
		var echo map[string]string
		testenv.RequireNoError(t, json.Unmarshal(x[1].RequestBody, &request))
		testenv.RequireNoError(t, json.Unmarshal(x[4].GetResponseBody(), &echo))
		testenv.AssertEqual(t, request.Input[0]["answer"], echo["text"][len("it was "):])
		testenv.AssertEqual(t, rt.live.Exchanges[2].RequestBody, x[2].RequestBody)
	}
}

func TestRedactionMasksContentAndPreservesStructure(t *testing.T) {
	rt := recordAndReplay(t, Options{Redact: true}, parseScenario(t, `
exchanges:
  - request: POST /v1/responses
    json: {input: [{text: Private plan}, {filename: Private.txt, file_data: "data:text/plain;base64,UHJpdmF0ZQ=="}], metadata: {harness_id: chrn_1, reason: Private}}
    response:
      stream:
        - comment: keepalive
        - event: {delta: '{"ab":"Priv', item_id: f, type: response.function_call_arguments.delta}
        - event: {delta: 'ate\n\u00e9","cd":[true,', item_id: f, type: response.function_call_arguments.delta}
        - event: {delta: '907]}', item_id: f, type: response.function_call_arguments.delta}
        - event: {arguments: '{"ab":"Private\n\u00e9","cd":[true,907]}', item_id: f, type: response.function_call_arguments.done}
        - text: 'data: {"type":"t.delta","item_id":"m","delta":"\u00e9\u65e5\ud83d\ude00\u003c"}'
        - text: "\n\n"
        - event: {type: t.done, item_id: m, text: "é日😀\\u003c"}
  - request: POST /v1/files
    headers: {Content-Type: multipart/form-data; boundary=edge}
    text: "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"Private.txt\"\r\n\r\nPrivate\r\n--edge--\r\n"
  - request: GET /v1/containers/c/files/f/content
    response: {headers: {Content-Disposition: "attachment; filename*=UTF-8''Private.json"}, json: {Private: 1}}
  - {request: PUT /v1/environments/e/files/Private/a.txt, json: {Private: 1}}
  - {request: GET /v1/models, response: {status: 502, text: <h1>nginx</h1>}}
  - {request: GET /v1/harnesses/h/events, response: {stream: [{text: "\uFEFFevent: e\r\ndata: Private\r\n\r\ndata: [DONE]\r\n\r\n"}]}}
`))
	rt.assertNotRecorded(t, "Priv", "UHJpdmF0ZQ")
	x := rt.replayed.Exchanges
	testenv.AssertEqual(t, `{"input":[{"text":"xxxxxxxxxxxx"},{"filename":"xxxxxxx.xxx","file_data":"data:text/plain;base64,xxxxxxxxxx=="}],`+
		`"metadata":{"harness_id":"chrn_1","reason":"xxxxxxx"}}`, string(x[0].RequestBody))
	deltas, done := collectItemTexts(t, decodeBody(t, x[0]))
	testenv.AssertEqual(t, done["f"], deltas["f"])
	testenv.AssertEqual(t, true, jsontext.Value(done["f"]).IsValid())
	testenv.AssertEqual(t, "×█🟩<", deltas["m"])
	testenv.AssertEqual(t, true, strings.HasPrefix(done["m"], "×█🟩"))

	part, err := multipart.NewReader(bytes.NewReader(x[1].RequestBody), "edge").NextPart()
	testenv.RequireNoError(t, err)
	content, err := io.ReadAll(part)
	testenv.RequireNoError(t, err)
	testenv.AssertEqual(t, []string{"file", "xxxxxxx.xxx", "xxxxxxx"}, []string{part.FormName(), part.FileName(), string(content)})
	testenv.AssertEqual(t, "<h1>nginx</h1>", decodeBody(t, x[4]))
	testenv.AssertEqual(t, "\uFEFFevent: e\r\ndata: xxxxxxx\r\n\r\ndata: [DONE]\r\n\r\n", decodeBody(t, x[5]))
}

func TestRecorderPreservesRealTraffic(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.GetSharedPath(t, "recordings"), "*.jsonl"))
	testenv.RequireNoError(t, err)
	for _, path := range paths {
		for _, redact := range []bool{false, true} {
			t.Run(fmt.Sprint(filepath.Base(path), " redact=", redact), func(t *testing.T) {
				rt := recordAndReplay(t, Options{Redact: redact}, func(o traffic.Observer) {
					replaytest.ReplayFile(t, path, o)
				})
				rt.assertNotRecorded(t, "FAKE-test-token")
				testenv.AssertEqual(t, len(rt.live.Exchanges), len(rt.replayed.Exchanges))
				for i, live := range rt.live.Exchanges {
					replayed := rt.replayed.Exchanges[i]
					assertSameReads(t, live, replayed)
					before, after := decodeBody(t, live), decodeBody(t, replayed)
					testenv.AssertEqual(t, jsontext.Value(before).IsValid(), jsontext.Value(after).IsValid())
					if !redact {
						testenv.AssertEqual(t, before, after)
						testenv.AssertEqual(t, string(live.RequestBody), string(replayed.RequestBody))
					}
					deltas, done := collectItemTexts(t, after)
					for item, fullText := range done {
						testenv.AssertEqual(t, fullText, deltas[item])
					}
				}
			})
		}
	}
}
