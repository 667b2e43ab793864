package inject

import (
	"encoding/json/v2"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// assertSameEvents compares stream with serverBlocks as a client does that ignores unknown events and members.
func assertSameEvents(t *testing.T, stream string) {
	t.Helper()
	type payload struct {
		Type           string `json:"type"`
		Delta          string `json:"delta"`
		SequenceNumber int    `json:"sequence_number"`
	}
	parsePayloads := func(stream string) (payloads []payload) {
		for i, e := range parseEvents(t, stream) {
			var p payload
			requireNoError(t, json.Unmarshal([]byte(e.Data), &p))
			testenv.AssertEqual(t, i, p.SequenceNumber)
			testenv.AssertEqual(t, p.Type, e.Type)
			if p.SequenceNumber = 0; p.Type != unknownEventType {
				payloads = append(payloads, p)
			}
		}
		return payloads
	}
	if expected, actual := parsePayloads(strings.Join(serverBlocks, "")), parsePayloads(stream); !reflect.DeepEqual(expected, actual) {
		t.Errorf("expected %v, got %v", expected, actual)
	}
}

var validFaults = []string{"split:pause=0s", "coalesce:window=1h", "crlf", "bom", "comment", "multiline", "unknown-event", "unknown-field", "delay:duration=0s"}

func TestValidFaultsTogetherPreserveEvents(t *testing.T) {
	forEachTransport(t, func(t *testing.T, tr transport) {
		p := startProxy(t, tr, validFaults...)
		for range 2 {
			stream, err := p.readStream()
			requireNoError(t, err)
			assertSameEvents(t, stream)
			end := (<-p.observations).end
			testenv.AssertEqual(t, traffic.Complete, end.Ending)
			testenv.AssertEqual(t, len(validFaults), len(end.Injections))
			testenv.AssertEqual(t, nil, traffic.FindInjectedFailure(end.Injections))
		}
		testenv.AssertEqual(t, int64(2*len(validFaults)), p.injector.GetInjectionCount())
	})
}

func TestInterruptionDeliversExactEventCount(t *testing.T) {
	forEachTransport(t, func(t *testing.T, tr transport) {
		for text, expectsError := range map[string]bool{"truncate:after=6,first=1": false, "reset:after=6,first=1": true} {
			p := startProxy(t, tr, text)
			stream, err := p.readStream()
			testenv.AssertEqual(t, expectsError, err != nil)
			// An HTTP/2 client may discard unread data on a reset.
			if expected := strings.Join(serverBlocks[:6], ""); !expectsError || !strings.HasPrefix(expected, stream) {
				testenv.AssertEqual(t, expected, stream)
			}
			testenv.AssertEqual(t, 1, len(p.observations))
			testenv.AssertEqual(t, text, traffic.FindInjectedFailure((<-p.observations).end.Injections).Specification)

			stream, err = p.readStream()
			requireNoError(t, err)
			testenv.AssertEqual(t, strings.Join(serverBlocks, ""), stream)
		}
	})
}

func TestStallLastsUntilClientDisconnects(t *testing.T) {
	forEachTransport(t, func(t *testing.T, tr transport) {
		p := startProxy(t, tr, "stall:after=2")
		response, err := p.postTask()
		requireNoError(t, err)
		defer response.Body.Close()
		testenv.AssertEqual(t, true, (<-p.observations).end.Injections[0].IsStall)
		time.AfterFunc(20*time.Millisecond, func() { response.Body.Close() })
		body, err := io.ReadAll(response.Body)
		if err == nil || tr.encoding == "" && !strings.HasPrefix(serverBlocks[0]+serverBlocks[1], string(body)) {
			t.Errorf("expected at most 2 events and no end, got %q and %v", body, err)
		}
	})
}

func TestDropResponseObservesWholeResponse(t *testing.T) {
	forEachTransport(t, func(t *testing.T, tr transport) {
		p := startProxy(t, tr, "drop-response")
		if response, err := p.postTask(); err == nil {
			response.Body.Close()
			t.Fatalf("expected no response, got status %d", response.StatusCode)
		}
		end := (<-p.observations).end
		testenv.AssertEqual(t, traffic.Complete, end.Ending)
		testenv.AssertEqual(t, true, end.Injections[0].IsInterruption)
		testenv.AssertEqual(t, 1, p.requestCount.Load())
	})
}

func TestLocalResponsesObserveRequestWithoutContactingServer(t *testing.T) {
	for _, tr := range []transport{{isHTTP2: false}, {isHTTP2: true}} {
		p := startProxy(t, tr, "duplicate:first=1", "gateway-page:first=1", "status:code=429,retry-after=2,first=1")
		for _, expected := range []struct {
			status           int
			retryAfter, text string
		}{
			{http.StatusTooManyRequests, "2", `{"error":{"type":"rate_limit_error","code":"rate_limited",`},
			{http.StatusBadGateway, "", "<html>"},
		} {
			response, err := p.postTask()
			requireNoError(t, err)
			body, err := io.ReadAll(response.Body)
			requireNoError(t, err)
			response.Body.Close()
			testenv.AssertEqual(t, expected.status, response.StatusCode)
			testenv.AssertEqual(t, expected.retryAfter, response.Header.Get("Retry-After"))
			testenv.AssertEqual(t, true, strings.HasPrefix(string(body), expected.text))
			o := <-p.observations
			testenv.AssertEqual(t, taskBody, string(o.requestBody))
			testenv.AssertEqual(t, expected.status, o.end.Injections[0].Status)
		}
		testenv.AssertEqual(t, 0, p.requestCount.Load())

		stream, err := p.readStream()
		requireNoError(t, err)
		testenv.AssertEqual(t, strings.Join(slices.Concat(serverBlocks[:6], serverBlocks[5:]), ""), stream)
		testenv.AssertEqual(t, strings.Join(serverBlocks, ""), string((<-p.observations).responseBody))
	}
}
