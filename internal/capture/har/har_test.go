package har

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/devtools/traffictest"
)

func playHAR(t *testing.T, file []byte) (*Index, []*traffictest.Exchange) {
	t.Helper()
	index, err := Scan(bytes.NewReader(file))
	testenv.RequireNoError(t, err)
	var transcript traffictest.Transcript
	if _, err := index.Play(bytes.NewReader(file), fstest.MapFS{}, "f.har", &transcript); err != nil {
		t.Fatal(err)
	}
	return index, transcript.Exchanges
}

func readTestdata(t testing.TB, name string) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name)
	testenv.RequireNoError(t, err)
	return file
}

func summarizeExchanges(exchanges []*traffictest.Exchange) (all []string) {
	for _, x := range exchanges {
		all = append(all, fmt.Sprint(x.Request.Target, " ", x.End.Ending, " ", len(x.GetResponseBody())))
	}
	return all
}

// streamBody is the event stream, without a charset, that the server sent for chrome.har and mitmproxy.har.
const streamBody = "data: {\"n\":0,\"t\":\"é日\"}\n\ndata: {\"n\":1,\"t\":\"é日\"}\n\n"

// chrome.har is a sanitized export from the DevTools of Chromium 156, with some unused members removed.
func TestPlayChromeExport(t *testing.T) {
	index, x := playHAR(t, readTestdata(t, "chrome.har"))
	testenv.AssertEqual(t, []string{
		"/gz eof 10", "/bin eof 80", "/cached eof 2", "/etag eof 2", "/etag eof 0", "/empty eof 0", "/drop reset 0",
		"/sse eof 54", "/reset cut 0", "/abort cut 0", "/open cut 0", "/upload eof 54",
	}, summarizeExchanges(x))
	testenv.AssertEqual(t, 1, index.CachedCount)
	testenv.AssertEqual(t, "", x[0].Response.Header.Get("Content-Encoding")+x[0].Response.Header.Get("Content-Length"))
	testenv.AssertEqual(t, []bool{true, true}, []bool{x[0].Request.HiddenCredentials, x[0].Request.Untimed})
	testenv.AssertEqual(t, `{"input":"é"}`, string(x[7].RequestBody))
	testenv.AssertEqual(t, streamBody, string(x[7].GetResponseBody()))
}

// mitmproxy.har was written by mitmdump 12.2.1.
func TestPlayMitmproxyExport(t *testing.T) {
	_, x := playHAR(t, readTestdata(t, "mitmproxy.har"))
	testenv.AssertEqual(t, []string{
		"/gz eof 10", "/bin eof 80", "/empty eof 0", "/drop cut 0", "/sse eof 54", "/reset cut 0", "/abort cut 0", "/upload eof 54",
	}, summarizeExchanges(x))
	testenv.AssertEqual(t, false, x[4].Request.HiddenCredentials)
	testenv.AssertEqual(t, streamBody, string(x[4].GetResponseBody()))
}

// firefox.har was exported by Firefox 153, with some unused members removed. Its stream is truncated.
func TestPlayFirefoxExport(t *testing.T) {
	index, x := playHAR(t, readTestdata(t, "firefox.har"))
	testenv.AssertEqual(t, []string{
		"/v1/uhp eof 331", "/v1/responses cut 1151", "/v1/models eof 17", "/v1/containers/c1/files/f1/content eof 4", "/v1/files eof 75",
	}, summarizeExchanges(x))
	testenv.AssertEqual(t, 1, index.CachedCount)
	testenv.AssertEqual(t, true, bytes.Contains(x[4].RequestBody, []byte("\r\n\x00\xc8\xff\x01\r\n")))
}

func TestPlayTreatsModifiedBodyAsIncomplete(t *testing.T) {
	playEntry := func(creator, mediaType, content string) *traffictest.Exchange {
		_, x := playHAR(t, fmt.Appendf(nil, `{"log":{"creator":{"name":%q},"entries":[{"startedDateTime":"2027-01-02T10:00:00Z","time":1,
			"request":{"method":"POST","url":"http://h/"},"response":{"status":200,"content":%s,
			"headers":[{"name":"UHP-Version","value":"1"},{"name":"Content-Type","value":%q}]}}]}}`, creator, content, mediaType))
		return x[0]
	}
	const long = firefoxMaxBodySize + 9
	padded := playEntry(firefox, "text/plain", fmt.Sprintf(`{"size":%d,"text":"abc%s"}`, long, strings.Repeat(`\u0000`, long-3)))
	aborted := playEntry(firefox, "application/json", `{"size":4,"text":"{\"a\""}`)
	malformed := playEntry("WebInspector", "application/json", `{"size":4,"text":"{\"a\""}`)
	testenv.AssertEqual(t, []string{"/ cut 3", "/ cut 4", "/ eof 4"}, summarizeExchanges([]*traffictest.Exchange{padded, aborted, malformed}))

	for length, complete := range map[int]bool{2: false, 4: true} {
		upload := content{Text: new("a\ufffd")}
		_, actual, _ := upload.decodeBody(length, true)
		testenv.AssertEqual(t, complete, actual)
	}
}

func TestPlaySortsAndFiltersEntries(t *testing.T) {
	formatEntry := func(second int, url string, duration int, response string) string {
		return fmt.Sprintf(`{"startedDateTime":"2027-01-02T10:00:0%d.000+01:00","time":%d,"timings":{},"request":{"method":"GET","url":%q,
			"httpVersion":"HTTP/2","headers":[{"name":":path","value":"/"}]},"response":{%s}}`, second, duration, url, response)
	}
	const ok = `"status":200,"content":`
	index, x := playHAR(t, []byte(`{"log":{"entries":[`+strings.Join([]string{
		formatEntry(3, "https://u:p@API.test/v1/a/%zz/../b?c#d", 5, ok+`{"size":9,"text":"{\"a\""}`),
		formatEntry(2, "https://api.test/limit", 5, ok+`{"size":1048576,"text":"`+strings.Repeat("a", 1<<20)+`"}`),
		formatEntry(4, "https://api.test/cached", 0, ok+`{"size":2,"text":"{}"}`),
		formatEntry(5, "https://api.test/left-out", 5, ok+`{"size":-1,"comment":"Response bodies are not included."}`),
		formatEntry(6, "https://api.test/blocked", 0, `"status":null,"httpVersion":null`),
		formatEntry(1, "https://cdn.test/app.js", 5, ok+`{}`),
		formatEntry(1, "data:,x", 5, ok+`{}`),
		formatEntry(1, "https://api.test/v1/uhp", 5, ok+`{"size":26,"text":"{\"object\":\"uhp.discovery\"}"}`),
	}, ",")+`],"creator":{"name":"Firefox"}}}`))
	testenv.AssertEqual(t, []string{"/v1/uhp eof 26", "/limit cut 1048576", "/v1/a/%zz/../b?c cut 4", "/left-out cut 0", "/blocked cut 0"}, summarizeExchanges(x))
	testenv.AssertEqual(t, []string{"cdn.test"}, index.SkippedHosts)
	r := x[2].Request
	testenv.AssertEqual(t, []any{"f.har#1", "https", "api.test", "HTTP/2.0", 0}, []any{r.ID, r.Scheme, r.Host, r.Proto, len(r.Header)})
}

func FuzzPlay(f *testing.F) {
	f.Add(readTestdata(f, "mitmproxy.har"))
	f.Add([]byte(`{"log":{"entries":[{"startedDateTime":"2027-01-02T10:00:00Z","time":-1,"request":{"method":"GET","url":"http://h",
		"headers":[{"name":"uhp-version","value":"1"}]},"response":{"status":200,"content":{"encoding":"base64","text":"eA=="}}}]}}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		index, err := Scan(bytes.NewReader(file))
		if err != nil {
			return
		}
		var transcript traffictest.Transcript
		_, _ = index.Play(bytes.NewReader(file), fstest.MapFS{}, "f", &transcript) // every started exchange must end, even after an error
		testenv.RequireNoError(t, transcript.ValidateExchanges())
	})
}
