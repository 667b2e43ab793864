package redis

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uhp-probe/uhp-probe/internal/capture/fixture"
	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// A testGroup is two replicas with very different clocks that use a real Redis in simulated time.
type testGroup struct {
	now     time.Time
	members [2]*testMember
	sink    summarySink
	// selectMember returns the index of the member that gets the next exchange.
	selectMember func() int
	// skipsIdleSyncs omits the sync cycles in which no fact is pending.
	skipsIdleSyncs bool
	// beforeSync, if set, is called before each sync cycle with the simulated time since the start.
	beforeSync func(elapsed time.Duration)
}

// summarySink records each finding as "rule cause severity exchange".
type summarySink struct {
	finding.NopSink
	summaries []string
}

func (s *summarySink) OnFinding(f *finding.Finding) {
	s.summaries = append(s.summaries, fmt.Sprint(f.Rule, " ", f.Cause, " ", f.Severity, " ", f.Evidence.Exchange))
	slices.Sort(s.summaries)
}

type testMember struct {
	*factReplicator
	engine *engine.Engine
	skew   time.Duration
	queued []factstore.Fact
	losses loss.Counter
	log    testLog
}

// testLog records log lines.
type testLog []string

func (l *testLog) Infof(format string, args ...any) { *l = append(*l, fmt.Sprintf(format, args...)) }

func (l *testLog) Warnf(format string, args ...any) { l.Infof(format, args...) }

func (m *testMember) Add(f factstore.Fact) {
	m.queued = append(m.queued, f)
}

func (*testMember) IsShared() bool { return true }

func (m *testMember) Start(evaluator factstore.Evaluator) { m.evaluator = evaluator }

func connectRedis(t testing.TB, server *testenv.Redis) *redis.Client {
	t.Helper()
	client, err := newClient(server.URL)
	testenv.RequireNoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func newTestGroup(t *testing.T, client *redis.Client, settings fixture.Settings, selectMember func() int) *testGroup {
	t.Helper()
	testenv.RequireNoError(t, client.FlushAll(t.Context()).Err())
	codec, err := factstore.NewCodec(rules.Builtin.FactTypes...)
	testenv.RequireNoError(t, err)
	g := &testGroup{now: recording.Epoch, selectMember: selectMember}
	for i, skew := range []time.Duration{-7 * time.Minute, 3 * time.Hour} {
		m := &testMember{skew: skew}
		m.factReplicator = newFactReplicator(t.Context(), client, codec, fmt.Sprint("replica", i), Options{
			Losses: &m.losses, Log: &m.log,
		})
		m.engine = rules.NewEngine(engine.Config{CancelGrace: settings.CancelGrace, MaxSilence: settings.MaxSilence, Store: m}, &g.sink)
		// TIME takes 400 µs: all in the request for one member, and all in the response for the other.
		const roundTrip = 400 * time.Microsecond
		var elapsed time.Duration
		m.clock.getLocalTime = func() time.Time {
			defer func() { elapsed = 0 }()
			return g.now.Add(m.skew + elapsed)
		}
		m.clock.getRedisTime = func(context.Context) (time.Time, error) {
			elapsed = roundTrip
			return g.now.Add(time.Minute + time.Duration(i)*roundTrip), nil
		}
		g.members[i] = m
	}
	return g
}

func (g *testGroup) syncMembers() {
	if g.beforeSync != nil {
		g.beforeSync(g.now.Sub(recording.Epoch))
	}
	for _, m := range g.members {
		m.syncOnce(m.queued, m.clock.getLocalTime())
		m.queued = nil
	}
}

func (g *testGroup) hasPendingFacts() bool {
	return slices.ContainsFunc(g.members[:], func(m *testMember) bool { return len(m.queued)+len(m.pendingFacts) > 0 })
}

// advanceTo runs the sync cycles up to t.
func (g *testGroup) advanceTo(t time.Time) {
	for t.Sub(g.now) > syncInterval {
		if g.skipsIdleSyncs && !g.hasPendingFacts() {
			g.now = t
			return
		}
		g.now = g.now.Add(syncInterval)
		g.syncMembers()
	}
}

func (g *testGroup) playFixture(f *fixture.Fixture) summarySink {
	g.syncMembers()
	f.Play("fixture", g)
	for g.hasPendingFacts() {
		g.advanceTo(g.now.Add(2 * syncInterval))
	}
	return g.sink
}

func (g *testGroup) Observe(request *traffic.Request) traffic.Tap {
	tap, skewed := &skewedTap{group: g, member: g.members[g.selectMember()]}, *request
	skewed.Start = tap.advanceAndSkew(request.Start)
	tap.Tap = tap.member.engine.Observe(&skewed)
	return tap
}

// skewedTap converts the timestamps of an exchange to the clock of its member.
type skewedTap struct {
	traffic.Tap
	group  *testGroup
	member *testMember
}

func (s *skewedTap) advanceAndSkew(t time.Time) time.Time {
	s.group.advanceTo(t)
	return t.Add(s.member.skew)
}

func (s *skewedTap) OnResume(at time.Time) { s.Tap.OnResume(at.Add(s.member.skew)) }

func (s *skewedTap) OnResponseChunk(c traffic.Chunk) {
	s.Tap.OnResponseChunk(traffic.Chunk{At: s.advanceAndSkew(c.At), Data: c.Data})
}

func (s *skewedTap) OnRequestChunk(c traffic.Chunk) {
	s.Tap.OnRequestChunk(traffic.Chunk{At: s.advanceAndSkew(c.At), Data: c.Data})
}

func (s *skewedTap) OnResponseHeader(h *traffic.ResponseHeader) {
	s.Tap.OnResponseHeader(&traffic.ResponseHeader{At: s.advanceAndSkew(h.At), Status: h.Status, Header: h.Header})
}

func (s *skewedTap) OnEnd(e traffic.End) {
	e.At = s.advanceAndSkew(e.At)
	s.Tap.OnEnd(e)
}

func newRoundRobin() func() int {
	n := 1
	return func() int { n++; return n % 2 }
}
