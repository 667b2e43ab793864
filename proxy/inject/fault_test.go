package inject

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestEachValidFaultPreservesEventsOfAnySyntaxAndChunking(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, text := range validFaults {
		for _, lineEnding := range []string{"\n", "\r\n", "\r"} {
			for _, prefix := range []string{"", bom, ": hello\n\n"} {
				var chunks []string
				for rest := strings.ReplaceAll(prefix+strings.Join(serverBlocks, ""), "\n", lineEnding); rest != ""; {
					size := min(len(rest), 1+random.IntN(1<<random.IntN(9)))
					chunks, rest = append(chunks, rest[:size]), rest[size:]
				}
				assertSameEvents(t, strings.Join(applyFaults(t, chunks, text), ""))
			}
		}
	}
}

func TestFaultOutput(t *testing.T) {
	const (
		first    = "data: {\"sequence_number\":0}\n\n"
		terminal = "data: {\"type\":\"response.failed\",\"response\":{\"sequence_number\":7},\"sequence_number\": 9}\n\n"
		done     = "data: [DONE]\n\n"
	)
	oversized := "data: " + strings.Repeat("x", maxBlockSize) + "\ndata: {}\n\n"
	for _, c := range []struct{ text, input, expected string }{
		{"crlf", first, "data: {\"sequence_number\":0}\r\n\r\n"},
		{"bom", first + done, bom + first + done},
		{"bom", bom + first, bom + first},
		{"comment", "id: 1\n" + done, ": keep-alive\n\nid: 1\n: injected comment\n" + done},
		{"multiline", first + done, "data: {\ndata: \"sequence_number\":0\ndata: }\n\n" + done},
		{"unknown-field", "data: { }\n\n" + done, "data: { \"uhp_probe_unknown\":{\"values\":[1,null,\"text\"]}}\n\n" + done},
		{"unknown-field", "data: {}\n", "data: {}\n"},
		{"unknown-field", oversized, oversized},
		{"unknown-event", first + terminal, first + "data: {\"type\":\"response.uhp_probe_unknown\",\"sequence_number\":1}\n\n" + strings.Replace(terminal, " 9", " 10", 1)},
		{"truncate:after=0", first, ""},
		{"truncate:after=1", ": ping\n\n" + first + terminal, ": ping\n\n" + first},
		{"truncate:after=2", first + terminal + done, first + terminal + done},
		{"duplicate:after=1", first + terminal, first + first + terminal},
		{"duplicate:after=3", first + terminal + done, first + terminal + done},
	} {
		if actual := strings.Join(applyFaults(t, []string{c.input}, c.text), ""); actual != c.expected {
			t.Errorf("%s of %.200q: expected %.200q, got %.200q", c.text, c.input, c.expected, actual)
		}
	}
}

func TestSplitDividesLinesAndCharacters(t *testing.T) {
	chunks := applyFaults(t, serverBlocks[:1], "split:pause=0s")
	testenv.AssertEqual(t, serverBlocks[0], strings.Join(chunks, ""))
	testenv.AssertEqual(t, "ev", chunks[0])
	testenv.AssertEqual(t, true, slices.ContainsFunc(chunks, func(chunk string) bool { return !utf8.ValidString(chunk) }))
	testenv.AssertEqual(t, len(serverBlocks[0]), len(applyFaults(t, serverBlocks[:1], "split:size=1,pause=0s")))
}

func TestCoalesceHoldsEventsForOneWindow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writer, client := openStream(t, "coalesce:window=1s")
		for _, block := range serverBlocks[:5] {
			requireNoError(t, writer.WriteChunk([]byte(block)))
			time.Sleep(400 * time.Millisecond)
		}
		requireNoError(t, writer.End(nil))
		testenv.AssertEqual(t, strings.Join(serverBlocks[:3], "")+"|"+strings.Join(serverBlocks[3:5], ""), strings.Join(client.chunks, "|"))
	})
}

func TestDelayPauses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for text, expected := range map[string]time.Duration{"delay": time.Second, "delay:duration=2s,after=0,every=4": 6 * time.Second} {
			start := time.Now()
			applyFaults(t, serverBlocks, text)
			testenv.AssertEqual(t, expected, time.Since(start))
		}
	})
}

func TestOnlySomeFaultsApplyToJSONResponse(t *testing.T) {
	for text, expectedCount := range map[string]int64{"bom": 0, "crlf": 0, "reset": 0, "truncate:after=0": 1, "drop-response": 1, "split:pause=0s": 1} {
		injector, client := newTestInjector(t, text), &recordingWriter{}
		writer, _ := injector.wrapClient(&traffic.Request{Method: http.MethodPost, Target: "/v1/responses"}, client)
		if requireNoError(t, writer.WriteHeader(http.StatusOK, http.Header{"Content-Type": {"application/json"}})); !client.isEnded {
			requireNoError(t, writer.WriteChunk([]byte("{\n\n}")))
		}
		testenv.AssertEqual(t, expectedCount, injector.GetInjectionCount())
	}
}
