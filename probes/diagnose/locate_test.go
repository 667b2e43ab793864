package diagnose

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// responses has the responses at one address: plain, compressed, then the same over HTTP/2. A single element
// applies to both HTTP/1.1 variants.
type responses []fakeResponse

func analyzeResponses(addresses ...responses) *Result {
	var points []*point
	for i, fakes := range addresses {
		if len(fakes) == 1 {
			fakes = responses{fakes[0], fakes[0]}
		}
		p := &point{name: string(rune('A' + i))}
		for n, w := range fakes {
			p.streams = append(p.streams, w.observeStream(variant{isHTTP2: n >= 2, acceptsCompression: n%2 == 1}))
		}
		points = append(points, p)
	}
	return analyzePoints(points)
}

func printResult(t *testing.T, r *Result) string {
	t.Helper()
	var text strings.Builder
	testenv.RequireNoError(t, r.WriteText(&text))
	return text.String()
}

func TestAnalyzePoints(t *testing.T) {
	const s = time.Second
	ok, brief, fast, paused := newSteadyResponse(5*s), newSteadyResponse(1200*ms), newSteadyResponse(100*ms), newPausingResponse()
	// Both are idle for 4 s, and then write for 0.2 s and for 2 s.
	shortOutput, longOutput := newAgentResponse(listTimes(7*ms, 4*s, 4200*ms)...), newAgentResponse(listTimes(7*ms, 4*s, 6*s)...)
	blocked, compressed := ok.splitIntoBlocks().addNginx(), ok.compressChunks().bufferAll().addNginx()
	for name, c := range map[string]struct {
		addresses                              []responses
		expected, expectedText, unexpectedText string
	}{
		"healthy":                    {addresses: []responses{{ok.addNginx()}, {ok}}, expected: "flowing"},
		"flushed gzip":               {addresses: []responses{{ok.addCaddy(), ok.compressChunks().addCaddy()}, {ok}}, expected: "flowing"},
		"distant":                    {addresses: []responses{{ok.delayBy(300 * ms)}, {ok}}, expected: "flowing"},
		"queued task":                {addresses: []responses{{ok.delayBy(3 * s).addNginx()}, {ok}}, expected: "undecided", expectedText: "queue"},
		"slow to start":              {addresses: []responses{{ok.delayBy(3 * s).addNginx()}, {ok.delayBy(2 * s)}}, expected: "flowing", expectedText: "At B, even the response headers came only after 2s", unexpectedText: "quiet"},
		"gateway delay":              {addresses: []responses{{ok.delayBy(1800 * ms).addNginx()}, {ok}}, expected: "undecided", expectedText: "response headers", unexpectedText: "quiet"},
		"gateway delay, one address": {addresses: []responses{{ok.delayBy(3 * s)}}, expected: "flowing", expectedText: "a gateway", unexpectedText: "quiet"},
		"cold start, instant task":   {addresses: []responses{{fast.bufferUntil(2500 * ms).setCreatedAt(recording.Epoch.Add(2 * s))}}, expected: "undecided", expectedText: "created_at"},
		"whole messages":             {addresses: []responses{{newWholeMessageResponse(9 * s).addNginx()}, {newWholeMessageResponse(5 * s)}}, expected: "quiet", expectedText: "whole messages", unexpectedText: "proxy_buffering"},
		"tool call":                  {addresses: []responses{{paused.addNginx()}, {paused}}, expected: "quiet", expectedText: "quiet for 7s.", unexpectedText: "whole messages"},
		"server that polls":          {addresses: []responses{{newSteadyResponse(2 * s).batchEvents(1200 * ms).addNginx()}, {ok.batchEvents(1200 * ms)}}, expected: "flowing"},
		"message in one read":        {addresses: []responses{{shortOutput.batchEvents(4200 * ms).addNginx()}, {shortOutput}}, expected: "quiet"},
		"too fast":                   {addresses: []responses{{fast.bufferAll().addNginx()}, {fast}}, expected: "undecided", expectedText: "--prompt"},
		"slow start or buffering":    {addresses: []responses{{brief.bufferAll()}}, expected: "undecided"},
		"no data":                    {addresses: []responses{{ok.bufferAll().endAt(3*s, traffic.ClientClosed)}}, expected: "undecided", expectedText: "--timeout"},

		"outer nginx":               {addresses: []responses{{blocked}, {ok.addNginx()}, {ok}}, expected: "held A-B fixed-blocks [nginx]", expectedText: "proxy_buffering off;"},
		"inner nginx":               {addresses: []responses{{blocked.addCaddy()}, {blocked}, {ok}}, expected: "held B-C fixed-blocks [nginx]", expectedText: "cannot be ruled out until", unexpectedText: "Caddy"},
		"caddy before nginx":        {addresses: []responses{{ok.addNginx().bufferAll().addCaddy()}, {ok.addNginx()}, {ok}}, expected: "held A-B whole-body [Caddy]", unexpectedText: "nginx"},
		"kong":                      {addresses: []responses{{ok.bufferAll().addHeader("Via", "1.1 kong/3.9.0")}, {ok}}, expected: "held A-B whole-body [Kong]", expectedText: "response_buffering"},
		"unknown product in via":    {addresses: []responses{{ok.bufferAll().addHeader("Via", "1.1 acme")}, {ok}}, expected: "held A-B whole-body []", unexpectedText: "do not say"},
		"second caddy":              {addresses: []responses{{ok.addCaddy().bufferAll().addCaddy()}, {ok.addCaddy()}}, expected: "held A-B whole-body [Caddy]"},
		"haproxy before nginx":      {addresses: []responses{{ok.addNginx().bufferAll().addHAProxy()}, {ok.addNginx()}}, expected: "held A-B whole-body []", expectedText: "buffering off", unexpectedText: "nginx"},
		"haproxy behind nginx":      {addresses: []responses{{ok.bufferAll().addNginx()}, {ok.bufferAll()}, {ok}}, expected: "held B-C whole-body []", unexpectedText: "nginx"},
		"request ids upstream":      {addresses: []responses{{ok.bufferAll().addHeader("Cf-Ray", "1")}, {ok.addHeader("Cf-Ray", "2")}}, expected: "held A-B whole-body []"},
		"brief task":                {addresses: []responses{{brief.bufferAll().addNginx()}, {brief}}, expected: "held A-B whole-body [nginx]"},
		"only the first events":     {addresses: []responses{{ok.bufferUntil(s).addCaddy()}, {ok}}, expected: "held A-B late-bursts [Caddy]"},
		"all but the first event":   {addresses: []responses{{ok.batchEvents(5 * s)}, {ok}}, expected: "held A-B late-bursts []"},
		"all after a pause":         {addresses: []responses{{longOutput.batchEvents(6 * s)}, {longOutput}}, expected: "held A-B late-bursts []"},
		"buffered past the timeout": {addresses: []responses{{ok.bufferAll().endAt(3*s, traffic.ClientClosed)}, {ok.endAt(3*s, traffic.ClientClosed)}}, expected: "held A-B whole-body []"},

		"compression":            {addresses: []responses{{ok.addNginx(), compressed}, {ok}}, expected: "held A-B compression [nginx] only when compression is requested", expectedText: "gzip_types"},
		"compressed upstream":    {addresses: []responses{{ok.addNginx(), compressed}, {ok, ok.compressChunks()}}, expected: "held A-B whole-body [nginx] only when compression is requested", unexpectedText: "gzip_types"},
		"HTTP/2":                 {addresses: []responses{{ok, ok, ok.bufferAll(), ok.bufferAll()}, {ok}}, expected: "held A-B whole-body [] only over HTTP/2"},
		"both":                   {addresses: []responses{{ok, ok, ok, ok.compressChunks().bufferAll()}, {ok}}, expected: "held A-B compression [] only over HTTP/2 when compression is requested"},
		"intermittent":           {addresses: []responses{{ok.bufferAll(), ok, ok, ok.bufferAll()}, {ok}}, expected: "held A-B whole-body [] in 2 of 4 tasks"},
		"hop that requests gzip": {addresses: []responses{{ok.addNginx().bufferAll().addCaddy(), compressed.addCaddy()}, {ok.addNginx(), compressed}, {ok}}, expected: "held B-C compression [nginx] only when compression is requested"},
		"two, by variant":        {addresses: []responses{{blocked, compressed}, {ok.addNginx(), compressed}, {ok}}, expected: "held B-C compression [nginx] only when compression is requested; held A-B fixed-blocks [nginx]"},
		"two, by degree":         {addresses: []responses{{blocked.bufferAll().addCaddy()}, {blocked}, {ok}}, expected: "held B-C fixed-blocks [nginx]; held A-B whole-body [Caddy]"},

		"origin":            {addresses: []responses{{ok.bufferAll().addNginx()}, {ok.bufferAll()}}, expected: "held B- whole-body []", expectedText: "Flush after each event", unexpectedText: "nginx"},
		"one address":       {addresses: []responses{{blocked}}, expected: "held A- fixed-blocks []", expectedText: "a second address"},
		"one, two blocks":   {addresses: []responses{{newAgentResponse(listTimes(75*ms, 75*ms, 3*s)...).splitIntoBlocks().addNginx()}}, expected: "held A- fixed-blocks []", expectedText: "proxy_buffering"},
		"one, behind caddy": {addresses: []responses{{ok.bufferAll().addCaddy()}}, expected: "held A- whole-body []", unexpectedText: "Caddy"},
		"middle too fast":   {addresses: []responses{{blocked}, {fast}, {ok}}, expected: "held A-C fixed-blocks [nginx]", expectedText: "B could not be ruled out"},
		"wrong order":       {addresses: []responses{{ok}, {blocked}}, expected: "held B- fixed-blocks []", expectedText: "not in order"},

		"read timeout":                {addresses: []responses{{paused.resetAt(6300 * ms).addNginx()}, {paused}}, expected: "cut A-B idle-timeout [nginx]", expectedText: "proxy_read_timeout"},
		"buffered read timeout":       {addresses: []responses{{paused.resetAt(6300 * ms).bufferAll().addNginx()}, {paused}}, expected: "cut A-B idle-timeout [nginx]; held A-B whole-body [nginx]"},
		"deadline":                    {addresses: []responses{{ok.resetAt(3 * s)}, {ok}}, expected: "cut A-B total-deadline []"},
		"buffered deadline":           {addresses: []responses{{ok.resetAt(3 * s).bufferAll()}, {ok}}, expected: "cut A-B total-deadline []; held A-B whole-body []"},
		"truncation forwarded as EOF": {addresses: []responses{{paused.endAt(6300*ms, traffic.Complete).addCaddy()}, {paused.resetAt(6300 * ms).addNginx()}, {paused}}, expected: "cut B-C idle-timeout [nginx]"},
		"middle without silence":      {addresses: []responses{{paused.resetAt(6300 * ms).addNginx().addHAProxy()}, {ok.addNginx()}, {paused}}, expected: "cut A-C idle-timeout [nginx]"},
		"fractional timeout":          {addresses: []responses{{paused.resetAt(3800 * ms).addNginx()}, {paused}}, expected: "cut A-B idle-timeout [nginx]"},
		"first event forwarded late":  {addresses: []responses{{newWholeMessageResponse(5 * s).bufferUntil(300 * ms).resetAt(2 * s)}, {newWholeMessageResponse(5 * s)}}, expected: "cut A-B idle-timeout []"},
		"one crash":                   {addresses: []responses{{ok.resetAt(2400 * ms), ok}, {ok}}, expected: "undecided", expectedText: "crashed"},

		"504 before the server's headers": {
			addresses: []responses{{newErrorResponse(504, 3*s).addNginx()}, {ok.delayBy(4 * s)}},
			expected:  "cut A-B first-byte-deadline [nginx]", expectedText: "A 504 came after 3s",
		},
		"524 from an unidentified hop": {
			addresses: []responses{{newErrorResponse(524, 2*s)}, {ok.delayBy(4 * s)}},
			expected:  "cut A-B first-byte-deadline []", expectedText: "Raise the response timeout",
		},
		"504 after the server's headers": {
			addresses: []responses{{newErrorResponse(504, 3*s)}, {ok}},
			expected:  "cut A-B total-deadline []",
		},
		"504 and a shorter inner task": {
			addresses: []responses{{newErrorResponse(504, 3*s)}, {brief}},
			expected:  "cut A- first-byte-deadline []", expectedText: "B could not be ruled out",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := analyzeResponses(c.addresses...)
			text := printResult(t, r)
			if actual := formatAttribution(r); actual != c.expected || !strings.Contains(text, c.expectedText) || c.unexpectedText != "" && strings.Contains(text, c.unexpectedText) {
				t.Errorf("actual %q, expected %q with %q and without %q:\n%s", actual, c.expected, c.expectedText, c.unexpectedText, text)
			}
		})
	}
}

func TestPrintDrawsTimelinesIn80Columns(t *testing.T) {
	ok := newSteadyResponse(4 * time.Second)
	text := printResult(t, analyzeResponses(responses{ok.bufferAll(), ok.resetAt(2 * time.Second)}, responses{ok.splitIntoBlocks(), ok}))
	const expected = `A
  h1 plain      ···············································█  held to end
  h1 compressed ▂▁▁▁▁▁▁▁▁▁▁▁▂▁▁▁▁▁▁▁▁▁▁▁✗                         cut at 2s
B
`
	timelines, _, _ := strings.Cut(text, "\n\n")
	lines := strings.Split(timelines, "\n")
	if !strings.HasPrefix(text, expected) || strings.Count(lines[4], "·")+5 != plotWidth || strings.Contains(lines[5], "·") {
		t.Errorf("unexpected timelines:\n%s", timelines)
	}
	for _, line := range lines {
		if utf8.RuneCountInString(line) > 80 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestListQueuedTasks(t *testing.T) {
	const s = time.Second
	ok := newSteadyResponse(4 * s)
	createdEarly := ok.mapTimes(func(at time.Duration) time.Duration { return selectValue(at == ok.chunks[0].at, at, at+4*s) })
	for name, c := range map[string]struct {
		response      fakeResponse
		expectedCount int
	}{
		"queued before the headers":     {ok.delayBy(4 * s), 1},
		"queued after response.created": {createdEarly, 1},
		"gateway timeout in the queue":  {newErrorResponse(504, 7*s), 1},
		"gateway delay":                 {ok.delayBy(3 * s), 0},
		"buffered":                      {ok.bufferAll(), 0},
		"longer task":                   {newSteadyResponse(9 * s), 0},
	} {
		tasks := []*task{{stream: ok.observeStream(variant{})}, {stream: c.response.observeStream(variant{})}}
		if actual := len(listQueuedTasks(tasks)); actual != c.expectedCount {
			t.Errorf("%s: %d queued tasks, expected %d", name, actual, c.expectedCount)
		}
	}
}
