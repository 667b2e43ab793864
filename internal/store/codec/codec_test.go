package codec

import (
	"encoding/hex"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// Two exchanges in the released format, which together set every field. These constants never change.
const (
	discoveryHex = "54F053500000001C8CC885AEF283FEF63106612D3116474554202F76312F7568700472310647455402680E2F76312F7568700E636F6E666F726D1230302D312D322D303106656F6600900302040608020A66696C65730219611A37"
	streamHex    = "50F04F4C000000028CF0DBE7F983FEF63106612D3224504F5354202F76312F726573706F6E73657304723208504F5354000000000A72657365740A72657365740000000000020A0C0202D00FF80A08B0F97910D317C1EC"
)

func TestRecordFormatIsStable(t *testing.T) {
	start := time.Date(2027, 1, 2, 15, 4, 5, 6, time.UTC)
	discovery := &finding.Exchange{
		ID: "a-1", Start: start, Method: "GET", Host: "h", Path: "/v1/uhp", Route: "GET /v1/uhp", IsUHP: true, Probe: "conform",
		TraceParent: "00-1-2-01", Status: 200, ResponseID: "r1", Capabilities: map[string]bool{"files": true},
		HeaderLatency: 1, Duration: 2, BlockedDuration: 3, WireSize: 4, Ending: traffic.Complete, Untimed: true,
	}
	stream := &finding.Exchange{
		ID: "a-2", Start: start.Add(time.Second), Method: "POST", Route: "POST /v1/responses", ResponseID: "r2", Ending: traffic.Reset, Cause: "reset",
		Timeline: new(timeline.Timeline), EventCount: 1, FirstEventLatency: 5, LongestGap: 6,
	}
	stream.Timeline.Add(timeline.Entry{Kind: timeline.Chunk, Offset: time.Millisecond, Size: 700})
	stream.Timeline.Add(timeline.Entry{Kind: timeline.Terminal, Offset: time.Second, Size: 8})
	stream.Timeline.CountDropped()

	for text, expected := range map[string]*finding.Exchange{discoveryHex: discovery, streamHex: stream} {
		compressed, _ := hex.DecodeString(text)
		actual, err := DecodeExchange(compressed, true)
		testenv.RequireNoError(t, err)
		testenv.AssertEqual(t, expected, actual)
		// The output of the compressor may vary between its versions, so compare its input.
		record, _ := DecompressRecords(nil, compressed)
		testenv.AssertEqual(t, record, AppendRecord(nil, expected))
	}
}

func TestRecordKeepsInjections(t *testing.T) {
	start := time.Date(2027, 1, 2, 15, 4, 5, 6, time.UTC)
	expected := &finding.Exchange{Start: start, Ending: traffic.Aborted, Timeline: new(timeline.Timeline), EventCount: 6, Injections: []traffic.Injection{
		{Specification: "truncate:after=6", At: start.Add(time.Second), IsInterruption: true}, {Specification: "status", At: start, Status: 503},
	}}
	expected.Timeline.Add(timeline.Entry{Kind: timeline.Chunk, Offset: time.Millisecond, Size: 700})
	actual, err := DecodeExchange(EncodeExchange(expected), true)
	testenv.RequireNoError(t, err)
	testenv.AssertEqual(t, expected, actual)
}

func TestDecodeExchangeRejectsCorruptData(t *testing.T) {
	valid := EncodeExchange(&finding.Exchange{ID: "a-1"})
	for i := range valid {
		flipped := slices.Clone(valid)
		flipped[i] ^= 1
		for _, data := range [][]byte{valid[:i], flipped} {
			if _, err := DecodeExchange(data, true); !errors.Is(err, ErrCorrupt) {
				t.Errorf("DecodeExchange(%x) = %v, expected ErrCorrupt", data, err)
			}
		}
	}
}
