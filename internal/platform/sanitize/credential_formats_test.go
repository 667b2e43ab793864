package sanitize

import (
	"slices"
	"strings"
	"testing"
)

// In each text, «» encloses a credential.
var formatCases = []string{
	`key «sk-ant-api03-Zq7Kx2Lm9Pw4Rt6Y».`, `a\n«ghp_Zq7Kx2Lm9Pw4Rt6Yv» «AKIAZQ7KX2LM9PW4RT6Y»`, `«eyJhbGciOiJIUzI1.eyJzdWIiOjF9.c2ln».`,
	`postgres://app:«p@ss»@db:5432/a`, `amqp://u:«a/b»@h`, `https://«0123456789abcdef»@sentry.example/1`,
	`https://h/o?sv=1&sig=«a%2Fb9»&key=«abcd»`, `DB_PASSWORD=«hunter» OPENAI_KEY=«abc123»`, `{\"clientSecret\": \"«two words»\"}`,
	`Authorization: Bearer «Zq7Kx2Lm»`, `sent Basic «dXNlcjpwYXNz»`, `mysql --password «hunter22»`, `password: «hunter2»`,
	`-----BEGIN RSA PRIVATE KEY-----«\nMIIE+/\nAB==\n»-----END RSA PRIVATE KEY----- kept`,
	`dial app:«hunter»@tcp(db:3306)/a`, `app:«Zq7Kx2Lm»@db:5432`, `jdbc:oracle:thin:«scott/tiger»@db`, `to=redis%3A%2F%2Fu%3A«hunter»%40db`,
	`API key «Zq7Kx2Lm9Pw4Rt6Y» is not valid`, `Invalid API key: «Zq7Kx2Lm»`, `token '«0123456789abcdef»' expired`, `BEARER «Zq7Kx2Lm»`,
	`curl -u bob:«hunter» -H 'Cookie: «a=b; sid=hunter»' --key=«abcd»`, `map[X-Api-Key:[«Zq7K»]] ('api-key', '«Zq7K»') password => "«hunter»"`,
	`<password>«hunter»</password> {&quot;secret&quot;: &quot;«hunter»&quot;}`, `AWS_SECRET_ACCESS_KEY=«/Zq7Kx2Lm9Pw4Rt6Y+a»`,
	`POST https://h/s/«Zq7Kx2Lm9Pw4Rt6Y»/mcp?hmac=«abcd»&app_key=«abcd»`, `https://h/«bot1:AAq7Kx2Lm9Pw4Rt6Y».`,

	`mailto:bob@example.com npm:react@19 node:22@sha256:0a docker run -u 1000:1000`, `Unexpected token someLongVariableName; the key: value`,
	`['password', 'username'] token>5000 </token>text token => next TLS_KEY=/etc/tls/key1 cookie: not set`,
	`https://h/commit/0123456789abcdef0123 https://h/v1/files/Zq7Kx2Lm9Pw4Rt6Y https://h/How-To-Stream-In-2027`,
	`task-0123456789abcdef0123 sk-learn-is-a-library hf_hub_download_with_progress`, `cursor eyJhIjoxLCJiIjoyLCJjIjozfQ`,
	`http://localhost:8080/@user git@host:a/b ssh://git@host/a`, `Invalid token: expired. max_tokens=4096 next_page_token=abc123`,
	`password: string; token = self.token; api_key=os.getenv("A"); secret=$SECRET; auth=None`, `"api_key": "[redacted]" password=***1234`,
	`Basic WebSocketServer, Bearer authentication`, `resp_0123456789abcdef0123 claude-sonnet-4-5-20250929`,
}

func TestFindCredentials(t *testing.T) {
	for _, expected := range formatCases {
		text := []byte(strings.NewReplacer("«", "", "»", "").Replace(expected))
		for chunkSize := 1; chunkSize <= len(text); chunkSize++ {
			var spans []Span
			for end, from := 0, 0; end < len(text); {
				end = min(len(text), end+chunkSize)
				start := max(0, from-ContextLength)
				found, resume := FindCredentials(text[start:end], from-start, end == len(text))
				for _, span := range found {
					spans = append(spans, Span{start + span.Start, start + span.End})
				}
				from = start + resume
			}
			actual := string(text)
			for _, span := range slices.Backward(spans) {
				actual = actual[:span.Start] + "«" + actual[span.Start:span.End] + "»" + actual[span.End:]
			}
			if actual != expected {
				t.Errorf("in chunks of %d: actual %s, expected %s", chunkSize, actual, expected)
				break
			}
		}
	}
}

func TestRedactURL(t *testing.T) {
	for link, expected := range map[string]string{
		"https://u:p@h/api/k3y45678/v1?a=b#c": "https://h/api/…/v1",
		"http://h/a;sid=x/b&limit=1&k=y":      "http://h/a;sid=…/b&limit=1&k=…",
		"http://127.0.0.1:8080":               "http://127.0.0.1:8080",
	} {
		if actual := RedactURL(link); actual != expected {
			t.Errorf("RedactURL(%q) = %q, expected %q", link, actual, expected)
		}
	}
}

func BenchmarkCleanText(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		CleanText(RedactParameters("/v1/responses/resp_0123456789abcdef"), MaxValueLength, nil)
	}
}
