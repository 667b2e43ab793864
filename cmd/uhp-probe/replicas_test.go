package main

import (
	"bufio"
	"io"
	"net/http"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func startReplicas(t *testing.T, server *testenv.Redis, faults ...string) (one, other *process) {
	t.Helper()
	args := []string{"--upstream", startMockServer(t, faults...), "--redis", server.URL, "--cancel-grace", "1s", "--drain", "1ms"}
	return newProxy(t, args...).startAndWait(), newProxy(t, args...).startAndWait()
}

const longTask = `{"input": "Count the pelicans slowly.", "stream": true}`

// cancelAcrossReplicas streams a task through one replica and cancels it through the other.
func cancelAcrossReplicas(t *testing.T, streaming, cancelling *process) *bufio.Reader {
	t.Helper()
	stream, id := sendRequest(t, http.MethodPost, streaming.url+"/v1/responses", longTask), ""
	for id == "" {
		line, err := stream.ReadString('\n')
		if err != nil {
			t.Fatal(err)
		}
		id = regexp.MustCompile(`resp_\w+`).FindString(line)
	}
	fetchBody(t, http.MethodPost, cancelling.url+"/v1/responses/"+id+"/cancel", "")
	return stream
}

func assertCancelled(t *testing.T, stream io.Reader) {
	t.Helper()
	if rest, err := io.ReadAll(stream); err != nil || !strings.Contains(string(rest), `"cancelled"`) {
		t.Fatalf("%v, after:\n%s", err, rest)
	}
}

func TestReplicasFindACancelThatStopsNothing(t *testing.T) {
	t.Parallel()
	server := testenv.NewRedis(t).Start()
	streaming, cancelling := startReplicas(t, server, "cancel-not-terminal")
	tail := newProcess(t, "tail", "--json", cancelling.getWebUIURL()).startProcess()
	cancelAcrossReplicas(t, streaming, cancelling)
	streaming.waitForOutput(&streaming.stderr, "cancel-not-terminal")
	tail.waitForOutput(&tail.stdout, "Seen on replica ")
	shown := regexp.MustCompile(`still running [^"]* Seen on replica `)
	waitUntil(t, func() bool { return shown.MatchString(cancelling.fetchFromAdmin("/api/status")) }, "the other replica's web UI lacks the finding")
	found := cancelling.searchFindings("").Findings
	if len(found) != 1 || strings.Count(tail.stopWithStatus(0).stdout.String(), "\n") != 1 {
		t.Fatalf("the other replica has %+v, and its tail:\n%s", found, &tail.stdout)
	}
	cancel := found[0].Evidence.Exchange
	waitUntil(t, func() bool {
		return strings.Contains(streaming.fetchFromAdmin("/api/exchanges/"+cancel), `"replica":"`)
	}, "the cancel is not shared")
	streaming.stopWithStatus(1).assertFindings("cancel-not-terminal still-running")
	testenv.AssertContains(t, cancelling.fetchFromAdmin("/api/exchanges/"+cancel), `"rule":"cancel-not-terminal"`)
	streams := cancelling.fetchFromAdmin("/api/exchanges?streams=true&response_id=" + found[0].Evidence.ResponseID)
	stream := regexp.MustCompile(`[a-z2-7]{6}-\d+`).FindString(streams)
	testenv.AssertContains(t, cancelling.fetchFromAdmin("/api/exchanges/"+stream), `"replica":"`, `"ending":"cut"`, `"offsets_us":[`)
	testenv.AssertContains(t, cancelling.fetchFromAdmin("/metrics"), `findings_total{rule="cancel-not-terminal",severity="violation",source="client",state="active"} 0`)
	cancelling.stopWithStatus(0).assertFindings()

	stored := dumpRedis(t, server)
	for _, expected := range []string{"taskSeen", "cancelSent", "still-running"} {
		if !strings.Contains(stored, expected) {
			t.Errorf("no %s in Redis:\n%s", expected, stored)
		}
	}
	for _, secret := range []string{mockserver.DefaultToken, testenv.RedisPassword, "pelicans"} {
		if strings.Contains(stored, secret) {
			t.Errorf("Redis holds %q", secret)
		}
	}
}

// dumpRedis returns all keys and values, and expects each key to expire.
func dumpRedis(t *testing.T, server *testenv.Redis) string {
	t.Helper()
	options, _ := redis.ParseURL(server.URL)
	client := redis.NewClient(options)
	defer client.Close()
	client.ConfigSet(t.Context(), "rdbcompression", "no")
	var all strings.Builder
	for _, key := range client.Keys(t.Context(), "*").Val() {
		all.WriteString(key + " " + client.Dump(t.Context(), key).Val() + "\n")
		if client.PTTL(t.Context(), key).Val() == -1 {
			t.Errorf("%s never expires", key)
		}
	}
	return all.String()
}

func TestRedisOverTLSNeedsATrustedCertificate(t *testing.T) {
	t.Parallel()
	server := testenv.NewRedis(t).EnableTLS().Start()
	args := []string{"--upstream", startMockServer(t, "stream-sequence"), "--redis", server.URL}
	replicaWithoutCA := newProxy(t, args...).startAndWait()
	replicaWithoutCA.waitForOutput(&replicaWithoutCA.stderr, "certificate signed by unknown authority")
	plain := newProxy(t, args[0], args[1], "--redis", strings.Replace(server.URL, "rediss:", "redis:", 1)).startAndWait()
	plain.waitForOutput(&plain.stderr, "use rediss://")
	if runtime.GOOS != "linux" {
		testenv.SkipOrFail(t, "SSL_CERT_FILE is not read on this system")
	}
	finder, viewer := newProxy(t, args...), newProxy(t, args...)
	for _, p := range []*process{finder, viewer} {
		p.cmd.Env = append(p.cmd.Env, "SSL_CERT_FILE="+server.CertFile)
		p.startAndWait()
	}
	fetchBody(t, http.MethodPost, finder.url+"/v1/responses", streamedTask)
	waitUntil(t, func() bool { return len(viewer.searchFindings("").Findings) == 1 }, "nothing was shared:\n%s", &viewer.stderr)
}

func TestReplicasSurviveRedisRestart(t *testing.T) {
	t.Parallel()
	const gone, back = "has stopped", "works again"
	server := testenv.NewRedis(t)
	one, other := startReplicas(t, server)
	waitForBoth := func(text string) {
		one.waitForOutput(&one.stderr, text)
		other.waitForOutput(&other.stderr, text)
	}
	waitForBoth(gone)
	server.Start()
	waitForBoth(back)

	server.Stop()
	assertCancelled(t, cancelAcrossReplicas(t, one, other))
	waitForBoth("redis-unavailable")
	server.Start()

	// For two seconds after Redis restarts empty, replicas leave the rules that span exchanges unverified.
	hasPassed := regexp.MustCompile(`"id":"cancel-not-terminal","passed":[1-9]`)
	testenv.WaitUntil(t, "a cancel is verified again", func() bool {
		assertCancelled(t, cancelAcrossReplicas(t, one, other))
		return hasPassed.MatchString(one.fetchFromAdmin("/api/counters") + other.fetchFromAdmin("/api/counters"))
	})
	// The later of the cancel's response and the stream's end triggers the finding, and either can be later.
	evaluator := one.stopWithStatus(0).assertFindings()
	if other.stopWithStatus(0).assertFindings(); slices.ContainsFunc(other.readReport().FilterRules(report.Pass), func(r report.RuleResult) bool { return r.ID == "cancel-not-terminal" }) {
		evaluator = other
	}
	evaluator.assertRulesPassed("cancel-not-terminal", "cancel-wrong-status")
	for _, p := range []*process{one, other} {
		if losses := p.readReport().Losses; losses["redis-unavailable"]+losses["redis-history-lost"] == 0 {
			t.Errorf("losses = %v", losses)
		}
		if strings.Contains(p.stderr.String(), testenv.RedisPassword) {
			t.Errorf("the password is in:\n%s", &p.stderr)
		}
	}
}
