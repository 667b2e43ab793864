package playback

import (
	"net/http"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/capture/redact"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// redactRequest applies the recorder's redaction to the request of x.
func redactRequest(redactor *redact.Redactor, x *recording.Exchange) *recording.Exchange {
	request := &x.Request
	route, header := uhp.MatchRoute(request.Method, request.Target), request.Headers.ToHTTPHeader()
	request.Target, request.Headers = redactor.RedactRequest(route, request.Target, header)
	body := redactor.NewRequestBody(route, header)
	body.Add(request.Body)
	request.Body = body.Consume(body.Len())
	return x
}

func TestMatchRequest(t *testing.T) {
	const key, otherKey = "sk-proj-Zq81mVx7Lk2Pw9Rt4Yb6Nc3Hd5Jf0GsA1eUo", "sk-proj-Bn47cXe2Wq9Mk5Tz8Lp1Vr6Hy3Jd0FgS7aKuI4x"
	for name, c := range map[string]struct {
		// A request is a target and a body, separated by a space.
		recorded, live, ignored string
		isMasked                bool
		// difference is empty if the requests match.
		difference string
	}{
		"member order and spelling": {recorded: `/v1/responses {"a":1,"b":{"c":"é"}}`, live: `/v1/responses { "b": {"c":"\u00e9"}, "a": 1.0 }`},
		"parameter order":           {recorded: `/v1/responses?limit=1&cursor=a`, live: `/v1/responses?cursor=%61&limit=1`},
		"parameter value":           {recorded: `/v1/responses?limit=1`, live: `/v1/responses?limit=2`, difference: "?limit"},
		"path before body":          {recorded: `/v1/responses {"a":1}`, live: `/v1/harnesses {"a":2}`, difference: "path"},
		"element order":             {recorded: `/v1/responses {"a":[1,2]}`, live: `/v1/responses {"a":[2,1]}`, difference: "$.a.0"},
		"type":                      {recorded: `/v1/responses {"a":1}`, live: `/v1/responses {"a":"1"}`, difference: "$.a"},
		"large integer":             {recorded: `/v1/responses {"a":9007199254740993}`, live: `/v1/responses {"a":9007199254740992}`, difference: "$.a"},
		"additional member":         {recorded: `/v1/responses {"a":1}`, live: `/v1/responses {"a":1,"b":[]}`, difference: "$.b"},
		"invalid JSON":              {recorded: `/v1/responses {"a":1`, live: `/v1/responses {"a":1`},
		"other invalid JSON":        {recorded: `/v1/responses {"a":1`, live: `/v1/responses {"a":2`, difference: "$"},
		"ignored member":            {recorded: `/v1/responses {"a":[{"id":1,"b":2}]}`, live: `/v1/responses {"a":[{"id":{"c":3},"b":2}]}`, ignored: "a[*].id"},
		"ignored only member":       {recorded: `/v1/responses {"a":1,"m":{}}`, live: `/v1/responses {"a":1,"m":{"id":1}}`, ignored: "$.m.id"},
		"ignored prefix of a name":  {recorded: `/v1/responses {"ab":1}`, live: `/v1/responses {"ab":2}`, ignored: "a", difference: "$.ab"},
		"ignored parameter":         {recorded: `/v1/responses?limit=1`, live: `/v1/responses?limit=2`, ignored: "?limit"},
		"credential parameter":      {recorded: `/v1/responses?api_key=7`, live: `/v1/responses?api_key=` + key},
		"credential in base path":   {recorded: `/k/` + key + `/v1/responses`, live: `/k/` + key + `/v1/responses`},
		"credential member":         {recorded: `/v1/responses {"env":{"A":"b c"},"password":"` + key + `"}`, live: `/v1/responses {"env":{"A":"d"},"password":"short"}`},
		"credential in prompt":      {recorded: `/v1/responses {"input":"Use ` + key + ` now"}`, live: `/v1/responses {"input":"Use ` + otherKey + ` now"}`},
		"text beside credential":    {recorded: `/v1/responses {"input":"Use ` + key + ` now"}`, live: `/v1/responses {"input":"Use ` + key + ` later"}`, difference: "$.input"},
		"masked prompt":             {recorded: `/v1/responses {"input":"Grüße. Use ` + key + `"}`, live: `/v1/responses {"input":"Gr\u00fc\u00dfe. Use ` + key + `"}`, isMasked: true},
		"longer masked prompt":      {recorded: `/v1/responses {"input":"Hello"}`, live: `/v1/responses {"input":"Goodbye"}`, isMasked: true, difference: "$.input"},
	} {
		t.Run(name, func(t *testing.T) {
			target, body, _ := strings.Cut(c.recorded, " ")
			x := redactRequest(redact.New(c.isMasked), newExchange("POST "+target, body, 200, "recorded"))
			x.Request.Masked = c.isMasked
			s := newTestServer(t, loadText(t, formatLines(t, x), strings.Fields(c.ignored)...), 0)
			target, body, _ = strings.Cut(c.live, " ")
			actual, unmatched := s.fetchBody("POST "+target, body), s.GetResult().Unmatched
			testenv.AssertNotContains(t, actual, key[8:])
			if c.difference == "" {
				testenv.AssertEqual(t, "recorded", actual)
			} else if len(unmatched) != 1 || unmatched[0].Difference != c.difference {
				t.Errorf("unmatched = %v, expected a difference at %s", unmatched, c.difference)
			}
		})
	}
}

func TestMatchHidesOnlySecretAnswers(t *testing.T) {
	const questions = `{"id":"resp_1","status":"incomplete","output":[{"id":"q1","kind":"secret"},{"id":"q2","kind":"free_text"}]}`
	formatAnswers := func(secret, text string) string {
		return `{"previous_response_id":"resp_1","input":[{"input_request_id":"q1","answer":"` + secret + `"},{"input_request_id":"q2","answer":"` + text + `"}]}`
	}
	redactor := redact.New(false)
	redactor.NewResponseBody(uhp.MatchRoute(http.MethodPost, "/v1/responses"), "", 200).Add([]byte(questions))
	s := startServer(t, 0, newExchange(createTask, taskBody, 200, questions),
		redactRequest(redactor, newExchange(createTask, formatAnswers("correct horse", "blue"), 200, "resumed")))
	s.assertBody("resumed", createTask, formatAnswers("battery staple 2", "blue"))
	actual := s.fetchBody(createTask, formatAnswers("correct horse", "green"))
	testenv.AssertContains(t, actual, "$.input.1.answer")
}

func TestMatchIgnoresMultipartBoundary(t *testing.T) {
	formatUpload := func(boundary, content string) string {
		return "--" + boundary + "\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\n" + content + "\r\n--" + boundary + "--\r\n"
	}
	x := newExchange("POST /v1/files", formatUpload("one", "text"), 200, "uploaded")
	x.Request.Headers = recording.Headers{{"Content-Type", "multipart/form-data; boundary=one"}}
	s := startServer(t, 0, x)
	s.assertBody("uploaded", "POST /v1/files", formatUpload("two", "text"), "Content-Type", "multipart/form-data; boundary=two")
	testenv.AssertContains(t, s.fetchBody("POST /v1/files", formatUpload("two", "other"), "Content-Type", "multipart/form-data; boundary=two"), "$.file")
}

func TestUnmatchedRequestNamesNearestRequest(t *testing.T) {
	prefix := strings.Repeat("A long prompt. ", 20)
	s := startServer(t, 0, newExchange("GET /v1/uhp", "", 200), newExchange(createTask, `{"input":"other","model":"b"}`, 200),
		newExchange(createTask, `{"input":"`+prefix+`Say hello","model":"a"}`, 200))
	testenv.AssertContains(t, s.fetchBody(createTask, `{"input":"`+prefix+`Say goodbye","model":"a"}`),
		`"code":"uhp_probe_playback_unmatched"`, `Say goodbye\" where the recording has \"…`, `Say hello\"`)
	testenv.AssertEqual(t, "POST /v1/responses matches no recorded request; the nearest is story.jsonl:3 (POST /v1/responses), and the first difference is at $.input",
		s.GetResult().Unmatched[0].String())
}
