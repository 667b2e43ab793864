package har

import (
	"cmp"
	"fmt"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestRequestBodyOfUnknownSizeIsIncompleteOnlyIfOneIsExpected(t *testing.T) {
	var e entry
	e.Request.BodySize = -1
	for _, requiresBody := range []bool{true, false} {
		_, complete, err := e.decodeRequestBody(nil, requiresBody)
		testenv.RequireNoError(t, err)
		testenv.AssertEqual(t, !requiresBody, complete)
	}
}

func TestPlayPlaywrightAndWebKitEntries(t *testing.T) {
	const (
		webKit   = "WebKit Web Inspector"
		sent     = `"bodySize":2,"postData":{"text":"{}"}`
		received = `"status":200,"content":{"size":2,"text":"{}"}`
	)
	for name, c := range map[string]struct{ creator, entry, request, response, expected string }{
		"full mode":         {expected: "eof 2"},
		"minimal mode":      {entry: `"timings":{"wait":-1}`, response: `"status":200,"content":{"size":-1,"text":"{}"}`, expected: "eof 2, unknown duration"},
		"omit mode":         {response: `"status":200,"content":{"size":2}`, expected: "cut 0, missing body"},
		"absent attachment": {response: `"status":200,"content":{"size":-1,"_file":"a.json"}`, expected: "cut 0, missing body"},
		"omitted request":   {request: `"bodySize":-1,"postData":{"text":""}`, expected: "eof 2, missing body"},
		"redirect":          {creator: webKit, request: `"bodySize":-1`, response: `"status":307`, expected: "cut 0"},
		"refused":           {response: `"status":-1,"_failureText":"net::ERR_CONNECTION_REFUSED"`, expected: "unreachable 0"},
		"aborted":           {response: `"status":-1,"_failureText":"net::ERR_ABORTED"`, expected: "client_closed 0"},
		"reset":             {response: `"status":200,"_failureText":"net::ERR_INCOMPLETE_CHUNKED_ENCODING"`, expected: "reset 0, missing body"},
		"blocked":           {response: `"status":-1,"_failureText":"net::ERR_FAILED"`, expected: "cut 0"},
		"route.fulfill":     {entry: `"_wasFulfilled":true`, expected: "skipped"},
		"route.abort":       {entry: `"_wasAborted":true`, expected: "skipped"},
		"cache hit":         {response: received + `,"_transferSize":0,"bodySize":-90`, expected: "skipped"},
		"WebKit network":    {creator: webKit, entry: `"_fetchType":"Network Load"`, expected: "eof 2"},
		"WebKit override":   {creator: webKit, entry: `"_fetchType":"Inspector Override"`, expected: "skipped"},
		"Chrome sanitizes":  {creator: chrome, expected: "eof 2, hidden credentials"},
	} {
		index, exchanges := playHAR(t, fmt.Appendf(nil, `{"log":{"creator":{"name":%q},"entries":[{"startedDateTime":"2027-01-02T10:00:00Z","time":5,%s,
			"request":{"method":"POST","url":"http://h/v1/responses","headers":[{"name":"UHP-Version","value":"1"}],%s},"response":{%s}}]}}`,
			cmp.Or(c.creator, playwright), cmp.Or(c.entry, `"cache":{}`), cmp.Or(c.request, sent), cmp.Or(c.response, received)))
		actual := ""
		addLabel := func(condition bool, label string) {
			if condition {
				actual += label
			}
		}
		addLabel(index.CachedCount == 1, "skipped")
		for _, x := range exchanges {
			actual += fmt.Sprint(x.End.Ending, " ", len(x.GetResponseBody()))
			addLabel(x.Request.IsDurationUnknown, ", unknown duration")
			addLabel(x.Request.HiddenCredentials, ", hidden credentials")
		}
		addLabel(index.MissingBodyCount == 1, ", missing body")
		t.Run(name, func(t *testing.T) { testenv.AssertEqual(t, c.expected, actual) })
	}
}
