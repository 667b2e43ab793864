package redis

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

const fixtureAnchors = `
define:
  - &ask {input: Hello, stream: true, metadata: {harness_id: chrn_1}}
  - &running {id: resp_1, object: response, created_at: 1798761600, status: in_progress, model: m, output: [], usage: null, metadata: {session_id: s1}}
  - &cancelled {<<: *running, status: cancelled}
  - &completed {<<: *running, id: resp_2, status: completed, metadata: {session_id: s2}}
`

// disconnectAndCancelFixture starts with a valid task that appears to violate stream-disconnect if its cancel,
// which the second replica sees, is lost. A minute later comes a real violation that needs the facts of both
// replicas.
const disconnectAndCancelFixture = fixtureAnchors + `
exchanges:
  - request: POST /v1/responses
    json: *ask
    response: {stream: [{event: {type: response.created, response: *running}}], end: client_closed}
  - {request: POST /v1/responses/resp_1/cancel, at: 3s, response: {json: *running}}
  - {request: GET /v1/responses/resp_1, at: 6s, response: {json: *cancelled}}
  - {request: GET /v1/responses/resp_2, at: 60s, response: {json: *completed}}
  - {request: GET /v1/responses/resp_2, response: {json: {<<: *completed, status: cancelled}}}
`

func parseFixture(t *testing.T, text string) *fixture.Fixture {
	t.Helper()
	f, err := fixture.Read(strings.NewReader(text))
	testenv.RequireNoError(t, err)
	return f
}

func (m *testMember) getRuleCounts(rule string) finding.RuleCounts {
	all := m.engine.GetRuleCounts()
	return all[slices.IndexFunc(all, func(t finding.RuleCounts) bool { return t.Rule == rule })]
}

// disconnectRedis makes the sync cycles of m time out until restore is called.
func (m *testMember) disconnectRedis() (restore func()) {
	remote := m.clock.getRedisTime
	m.clock.getRedisTime = func(context.Context) (time.Time, error) { return time.Time{}, context.DeadlineExceeded }
	return func() { m.clock.getRedisTime = remote }
}

func TestFactReplicatorRecoversFromLossWithoutFalseFinding(t *testing.T) {
	server := testenv.NewRedis(t).Start()
	client := connectRedis(t, server)
	disconnectSecond := func(g *testGroup) func() { return g.members[1].disconnectRedis() }
	for name, c := range map[string]struct {
		from, until time.Duration
		injectFault func(*testGroup) (end func())
		// skipped is why the first replica cannot evaluate the poll, if it cannot.
		skipped       skipReason
		logLineCounts [2]int
	}{
		"the other replica misses a write":     {2 * time.Second, 4 * time.Second, disconnectSecond, skipReason{}, [2]int{0, 2}},
		"the other replica stays disconnected": {2 * time.Second, 20 * time.Second, disconnectSecond, skipPeerBehind, [2]int{2, 2}},
		"the other replica's lease expires":    {2 * time.Second, 50 * time.Second, disconnectSecond, skipPeerBehind, [2]int{2, 2}},
		"Redis is out of memory": {2 * time.Second, 8 * time.Second, func(*testGroup) func() {
			client.ConfigSet(t.Context(), "maxmemory", "1")
			return func() { client.ConfigSet(t.Context(), "maxmemory", "0") }
		}, skipUnavailable, [2]int{2, 2}},
		"Redis is flushed": {5 * time.Second, 6 * time.Second, func(*testGroup) func() {
			client.FlushAll(t.Context())
			client.ScriptFlush(t.Context())
			return func() {}
		}, skipHistoryLost, [2]int{}},
	} {
		t.Run(name, func(t *testing.T) {
			g := newTestGroup(t, client, fixture.Settings{}, newRoundRobin())
			var end func()
			g.beforeSync = func(elapsed time.Duration) {
				switch elapsed {
				case c.from:
					end = c.injectFault(g)
				case c.until:
					end()
				}
			}
			if sink := g.playFixture(parseFixture(t, disconnectAndCancelFixture)); len(sink.summaries) != 1 || !strings.HasPrefix(sink.summaries[0], "task-terminal-changed ") {
				t.Errorf("found %q, expected only the violation after the loss", sink)
			}
			first := g.members[0]
			if counts := first.getRuleCounts("cancel-not-terminal"); counts.Passed > 0 || counts.Reason != c.skipped.message || c.skipped.lossReason != "" && first.losses.GetCounts()[c.skipped.lossReason] == 0 {
				t.Errorf("%+v, with losses %v; expected %v", counts, first.losses.GetCounts(), c.skipped)
			}
			for i, m := range g.members {
				if len(m.log) != c.logLineCounts[i] {
					t.Errorf("replica %d logged %q", i, m.log)
				}
			}
		})
	}
}

func TestFactReplicatorLogsFlappingRedisOnce(t *testing.T) {
	g := newTestGroup(t, connectRedis(t, testenv.NewRedis(t).Start()), fixture.Settings{}, newRoundRobin())
	m := g.members[0]
	for range 5 {
		restore := m.disconnectRedis()
		g.syncMembers()
		restore()
		g.syncMembers()
	}
	if len(m.log) != 2 || !strings.Contains(m.log[0], "has stopped") || !strings.Contains(m.log[1], "works again") {
		t.Errorf("logged %q", m.log)
	}
}

func TestFactReplicatorDeduplicatesFindings(t *testing.T) {
	g := newTestGroup(t, connectRedis(t, testenv.NewRedis(t).Start()), fixture.Settings{CancelGrace: time.Second}, newRoundRobin())
	sink := g.playFixture(parseFixture(t, fixtureAnchors+`
exchanges:
  - {request: POST /v1/responses/resp_1/cancel, response: {json: *running}}
  - {request: GET /v1/responses/resp_1, at: 2s, response: {json: *running}}
  - {request: GET /v1/responses/resp_1, at: 4s, response: {json: *running}}`))
	if failed := g.members[0].getRuleCounts("cancel-not-terminal").Failed + g.members[1].getRuleCounts("cancel-not-terminal").Failed; len(sink.summaries) != 1 || failed != 1 {
		t.Errorf("found %q, and counted %d", sink, failed)
	}
}

func TestFactReplicatorInfersNoOrderWithinClockUncertainty(t *testing.T) {
	// The GET is sent 100 µs before the terminal status arrives, but the estimated clock offsets put it 300 µs
	// after.
	g := newTestGroup(t, connectRedis(t, testenv.NewRedis(t).Start()), fixture.Settings{}, newRoundRobin())
	sink := g.playFixture(parseFixture(t, fixtureAnchors+`
exchanges:
  - {request: GET /v1/responses/resp_1, response: {at: 1s, json: *cancelled}}
  - {request: GET /v1/responses/resp_1, at: 999.9ms, response: {at: 5ms, json: *running}}`))
	if len(sink.summaries) > 0 {
		t.Errorf("found %q", sink)
	}
}
