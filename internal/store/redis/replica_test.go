package redis

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

func TestMain(m *testing.M) {
	queryTimeout = time.Minute // the result must not depend on the load of the machine
	m.Run()
}

// testReplica is a replica with its engine, in real time.
type testReplica struct {
	*Replica
	engine    *engine.Engine
	collector report.Collector
	losses    loss.Counter
}

func startReplica(t *testing.T, server *testenv.Redis, name string) *testReplica {
	t.Helper()
	r := new(testReplica)
	var err error
	r.Replica, err = JoinGroup(Options{
		URL: server.URL, Name: name, FactTypes: rules.Builtin.FactTypes, Losses: &r.losses, Log: new(testLog), LocalStore: memory.New(),
		GetReport: func() *report.Report {
			return r.collector.BuildReport(report.RunInfo{FailOn: report.OnViolation, Rules: rules.Catalog, RuleCounts: r.engine.GetRuleCounts()})
		},
	})
	testenv.RequireNoError(t, err)
	r.engine = rules.NewEngine(engine.Config{Store: r}, &r.collector)
	return r
}

func (r *testReplica) closeWithTimeout(t *testing.T, timeout time.Duration) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if err := r.Close(ctx); err != nil {
		t.Error(err)
	}
}

const terminalChangedFixture = fixtureAnchors + `
exchanges:
  - {request: GET /v1/responses/resp_2, response: {json: *completed}}
  - {request: GET /v1/responses/resp_2, response: {json: {<<: *completed, status: cancelled}}}`

func TestReplicaMergesReportOfClosedPeer(t *testing.T) {
	server := testenv.NewRedis(t).Start()
	reporter, viewer := startReplica(t, server, "reporter"), startReplica(t, server, "viewer")
	defer viewer.closeWithTimeout(t, time.Minute)
	parseFixture(t, terminalChangedFixture).Play("fixture", reporter.engine)
	reporter.closeWithTimeout(t, time.Minute)

	merged := viewer.GetMergedReport()
	if len(merged.Findings) != 1 || !strings.HasSuffix(merged.Findings[0].Summary, " Seen on replica reporter.") ||
		!merged.Failed || merged.Exchanges.UHP != 2 || len(merged.FilterRules(report.Fail)) != 1 {
		t.Errorf("the merged report has %+v of %+v", merged.Findings, merged.Exchanges)
	}
	if localFindings := viewer.collector.ListAggregates(); len(localFindings) > 0 {
		t.Errorf("the viewer's own findings are %+v", localFindings)
	}
}

func TestReplicaAddAndCloseDoNotBlockOnStalledRedis(t *testing.T) {
	server := testenv.NewRedis(t).Start()
	testenv.RequireNoError(t, connectRedis(t, server).ClientPause(t.Context(), time.Minute).Err())
	r := startReplica(t, server, "single")
	const factCount = maxQueueLength * 3
	for range factCount {
		r.Add(&factstore.Metadata{At: time.Now(), Keys: []factstore.Key{1}})
	}
	r.closeWithTimeout(t, 3*time.Second)
	if lost := r.losses.GetCounts(); lost[skipQueueFull.lossReason] == 0 || lost[skipQueueFull.lossReason]+lost[skipUnavailable.lossReason] != factCount {
		t.Errorf("lost %v of %d", lost, factCount)
	}
}

func TestReplicaQuotaIsShared(t *testing.T) {
	server := testenv.NewRedis(t).Start()
	var grantedCount atomic.Int32
	var wg sync.WaitGroup
	for i := range 2 {
		r := startReplica(t, server, fmt.Sprint(i))
		defer r.closeWithTimeout(t, time.Minute)
		for range 10 {
			wg.Go(func() {
				if ok, err := r.ClaimQuota(t.Context(), "probe", 3, time.Hour); err != nil {
					t.Error(err)
				} else if ok {
					grantedCount.Add(1)
				}
			})
		}
	}
	wg.Wait()
	if grantedCount.Load() != 3 {
		t.Errorf("granted %d of a limit of 3", grantedCount.Load())
	}
}

func TestFactClientBoundsFactsPerKeyAndPerDedupKey(t *testing.T) {
	client := connectRedis(t, testenv.NewRedis(t).Start())
	type numbered struct {
		factstore.Metadata
		N int
	}
	codec, _ := factstore.NewCodec(factstore.NewType[*numbered]("numbered"))
	writer := factClient{redis: client, id: "writer", codec: codec, lease: leaseDuration, clock: clockSync{getLocalTime: time.Now}}
	reader, start := writer, time.Now()
	reader.id = "reader"
	const count = maxBatchSize + 100
	var facts []factstore.Fact
	for n := range count {
		at := start.Add(time.Duration(n))
		facts = append(facts,
			&numbered{factstore.Metadata{At: at, Keys: []factstore.Key{1}, DedupKey: 7}, n},
			&numbered{factstore.Metadata{At: at, Keys: []factstore.Key{2}, DedupKey: factstore.NewKey(fmt.Sprint(n))}, n})
	}
	found := map[factstore.Key][]remoteFact{}
	if _, err := writer.writeFacts(t.Context(), facts, start, 0); err != nil {
		t.Fatal(err)
	}
	testenv.RequireNoError(t, reader.readFacts(t.Context(), []factstore.Key{1, 2}, found))
	for key, expected := range map[factstore.Key][3]int{1: {2, 0, count - 1}, 2: {factstore.MaxFactsPerKey, count - factstore.MaxFactsPerKey, count - 1}} {
		retained := found[key]
		if actual := [3]int{len(retained), retained[0].Fact.(*numbered).N, retained[len(retained)-1].Fact.(*numbered).N}; actual != expected {
			t.Errorf("key %d: count, first and last are %v, expected %v", key, actual, expected)
		}
	}
}

func TestNewClientRejectsInvalidURLWithoutQuotingPassword(t *testing.T) {
	for _, address := range []string{
		"redis://:hunter2@127.0.0.1:port", "redis://:hunter2@127.0.0.1?nonsense=1",
		"redis://:hunter2/x@127.0.0.1", "redis://:1/hunter2@127.0.0.1", "redis://user:12#hunter2@127.0.0.1",
	} {
		if _, err := newClient(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
