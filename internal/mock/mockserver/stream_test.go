package mockserver_test

import (
	"compress/gzip"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/mock/mockserver"
)

func TestStreamIsPacedAndMatchesStoredResponse(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		resp := client.streamTask()
		var previous time.Duration
		for _, f := range resp.flushes {
			if f.offset-previous > 20*time.Millisecond {
				client.Errorf("nothing was sent from %s to %s", previous, f.offset)
			}
			previous = f.offset
		}
		if resp.elapsed != time.Second || resp.Body.Len() < 24<<10 || len(resp.flushes) != len(resp.getEvents()) {
			client.Errorf("%d bytes in %d flushes over %s", resp.Body.Len(), len(resp.flushes), resp.elapsed)
		}

		var text strings.Builder
		var last string
		for i, e := range resp.getEvents() {
			if last = e; getJSONField(e, "sequence_number") != strconv.Itoa(i) {
				client.Fatalf("event %d is %s", i, e)
			}
			if getJSONField(e, "type") == "response.output_text.delta" {
				text.WriteString(getJSONField(e, "delta"))
			}
		}
		client.sendGet("/v1/responses/"+getJSONField(last, "response.id")).assertResponse(200, "output", getJSONField(last, "response.output"), outputTextPath, text.String())
	})
}

func TestStreamResumesAfterDisconnect(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		client.disconnectAfter(500*time.Millisecond).streamTask("Idempotency-Key", "k")
		events := client.streamTask("Idempotency-Key", "k", "Last-Event-ID", "4").getEvents()
		if first, last := events[0], events[len(events)-1]; getJSONField(first, "sequence_number") != "5" || getJSONField(last, "type") != "response.completed" {
			client.Errorf("resumed from %s to %.80s", first, last)
		}
	})
}

func TestStreamSendsKeepAlivesWhenIdle(t *testing.T) {
	runWithServer(t, mockserver.Options{TaskDuration: time.Hour}, func(client *testClient) {
		if actual := strings.Count(client.disconnectAfter(35*time.Second).streamTask().Body.String(), ": keep-alive\n\n"); actual != 3 {
			client.Errorf("%d keep-alives in 35 s, expected 3", actual)
		}
	})
}

func TestFeedIsFilteredByHarness(t *testing.T) {
	runWithServer(t, mockserver.Options{}, func(client *testClient) {
		list := client.sendGet("/v1/harnesses")
		task := client.createTask(longTaskBody)
		own := client.disconnectAfter(time.Second).sendGet("/v1/harnesses/" + list.getField("harnesses.0.id") + "/events").getEvents()
		other := client.disconnectAfter(time.Second).sendGet("/v1/harnesses/" + list.getField("harnesses.1.id") + "/events").getEvents()
		if len(own) == 0 || getJSONField(own[0], "response_id") != task.getField("id") || len(other) > 0 {
			client.Errorf("own feed %q, other feed %q", own, other)
		}
	})
}

func TestStreamBufferingFaults(t *testing.T) {
	for _, fault := range []string{"stream-buffered", "stream-buffered-gzip"} {
		runWithServer(t, newFaultOptions(fault), func(client *testClient) {
			if first := client.streamTask("Accept-Encoding", "gzip").flushes[0]; first.offset < 2*time.Second {
				client.Errorf("%s sent bytes after %s", fault, first.offset)
			}
		})
	}
	runWithServer(t, newFaultOptions("stream-buffered-gzip"), func(client *testClient) {
		if first := client.streamTask().flushes[0]; first.offset != 0 {
			client.Errorf("a stream without gzip was buffered for %s", first.offset)
		}
	})
	runWithServer(t, newFaultOptions("stream-buffered-blocks"), func(client *testClient) {
		flushes := client.streamTask().flushes
		for i, f := range flushes[:len(flushes)-1] {
			if f.totalBytes != (i+1)*4096 {
				client.Errorf("block %d ends at byte %d", i, f.totalBytes)
			}
		}
	})
}

func TestStreamWithFlushedGzipDecodesImmediately(t *testing.T) {
	runWithServer(t, newFaultOptions("healthy-gzip"), func(client *testClient) {
		// The client disconnects before the server closes the compressor.
		decoder, err := gzip.NewReader(client.disconnectAfter(time.Millisecond).streamTask("Accept-Encoding", "gzip").Body)
		testenv.RequireNoError(client.T, err)
		if text, _ := io.ReadAll(decoder); !strings.Contains(string(text), "response.created") {
			client.Errorf("decoded %q", text)
		}
	})
}

func TestStreamTerminationFaults(t *testing.T) {
	for fault, expected := range map[string]struct {
		aborted           bool
		elapsed, idleTime time.Duration
	}{
		"stream-terminal":          {false, time.Second, 0},
		"stream-terminal-idle":     {true, 30 * time.Second, 30 * time.Second},
		"stream-terminal-deadline": {true, 2 * time.Second, 0},
	} {
		runWithServer(t, newFaultOptions(fault), func(client *testClient) {
			resp := client.streamTask()
			idleTime := resp.elapsed - resp.flushes[len(resp.flushes)-1].offset
			if resp.aborted != expected.aborted || resp.elapsed.Round(time.Second) != expected.elapsed || idleTime.Round(time.Second) != expected.idleTime {
				client.Errorf("%s: aborted %t after %s, idle for the last %s", fault, resp.aborted, resp.elapsed, idleTime)
			}
			if strings.Contains(resp.Body.String(), "response.completed") {
				client.Errorf("%s sent a terminal event", fault)
			}
		})
	}
}
