package diagnose

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
)

const ms = time.Millisecond

type chunk struct {
	at   time.Duration
	data string
}

// fakeResponse is a response with injected timestamps. Its methods return a copy as modified by an intermediary.
type fakeResponse struct {
	status int
	header recording.Headers
	chunks []chunk
	end    time.Duration
	ending traffic.Ending
}

// newAgentResponse has response.created immediately, a delta at each of times, and response.completed with the
// last.
func newAgentResponse(times ...time.Duration) fakeResponse {
	w := fakeResponse{status: http.StatusOK, header: recording.Headers{{"Content-Type", "text/event-stream"}}, end: times[len(times)-1], ending: traffic.Complete}
	emit := func(at time.Duration, kind, rest string) {
		w.chunks = append(w.chunks, chunk{at, fmt.Sprintf("data: {\"type\":\"response.%s\",\"sequence_number\":%d,%s}\n\n", kind, len(w.chunks), rest)})
	}
	emit(5*ms, "created", `"response":{"id":"resp_1","created_at":`+formatUnixTime(recording.Epoch)+`}`)
	for i, at := range times {
		emit(at, "output_text.delta", `"delta":"`+strings.Repeat("word ", 20+i%7)+`"`)
	}
	emit(w.end, "completed", `"response":{"id":"resp_1","status":"completed"}`)
	return w
}

func formatUnixTime(at time.Time) string { return fmt.Sprint(at.Unix()) }

// setCreatedAt replaces the created_at of newAgentResponse.
func (w fakeResponse) setCreatedAt(at time.Time) fakeResponse {
	w.chunks = slices.Clone(w.chunks)
	for i := range w.chunks {
		w.chunks[i].data = strings.Replace(w.chunks[i].data, formatUnixTime(recording.Epoch), formatUnixTime(at), 1)
	}
	return w
}

// newErrorResponse has status and an empty body, at delay after the request.
func newErrorResponse(status int, delay time.Duration) fakeResponse {
	return fakeResponse{status: status, end: delay, ending: traffic.Complete}
}

func listTimes(step, from, to time.Duration) (times []time.Duration) {
	for at := from; at <= to; at += step {
		times = append(times, at)
	}
	return times
}

func newSteadyResponse(d time.Duration) fakeResponse {
	return newAgentResponse(listTimes(d/100, d/100, d)...)
}

// newWholeMessageResponse has all its deltas at d.
func newWholeMessageResponse(d time.Duration) fakeResponse {
	return newAgentResponse(slices.Repeat([]time.Duration{d}, 20)...)
}

// newPausingResponse has deltas before and after a silence of 7 s.
func newPausingResponse() fakeResponse {
	return newAgentResponse(append(listTimes(130*ms, 130*ms, 1300*ms), listTimes(100*ms, 8300*ms, 9*time.Second)...)...)
}

func (w fakeResponse) addHeader(name, value string) fakeResponse {
	w.header = append(slices.Clone(w.header), [2]string{name, value})
	return w
}

func (w fakeResponse) setServer(server string) fakeResponse {
	w.header = slices.DeleteFunc(slices.Clone(w.header), func(h [2]string) bool { return h[0] == "Server" || h[0] == "Connection" })
	return w.addHeader("Server", server)
}

func (w fakeResponse) addNginx() fakeResponse {
	return w.setServer("nginx/1.22.1").addHeader("Connection", "keep-alive")
}

// addHAProxy adds no signature, and removes the hop-by-hop Connection header.
func (w fakeResponse) addHAProxy() fakeResponse {
	w.header = slices.DeleteFunc(slices.Clone(w.header), func(h [2]string) bool { return h[0] == "Connection" })
	return w
}

func (w fakeResponse) addCaddy() fakeResponse { return w.addHAProxy().addHeader("Via", "1.1 Caddy") }

// mapTimes changes the time of each chunk, and merges chunks with equal times.
func (w fakeResponse) mapTimes(mapTime func(time.Duration) time.Duration) fakeResponse {
	var chunks []chunk
	for _, p := range w.chunks {
		p.at = mapTime(p.at)
		if last := len(chunks) - 1; last >= 0 && chunks[last].at == p.at {
			chunks[last].data += p.data
		} else {
			chunks = append(chunks, p)
		}
	}
	w.chunks, w.end = chunks, mapTime(w.end)
	return w
}

func (w fakeResponse) bufferUntil(release time.Duration) fakeResponse {
	return w.mapTimes(func(at time.Duration) time.Duration { return max(at, release) })
}

func (w fakeResponse) bufferAll() fakeResponse { return w.bufferUntil(w.end) }

func (w fakeResponse) delayBy(d time.Duration) fakeResponse {
	return w.mapTimes(func(at time.Duration) time.Duration { return at + d })
}

// batchEvents forwards the first event immediately, and the others at each interval.
func (w fakeResponse) batchEvents(interval time.Duration) fakeResponse {
	return w.mapTimes(func(at time.Duration) time.Duration {
		return selectValue(at == w.chunks[0].at, at, (at + interval - 1).Truncate(interval))
	})
}

func (w fakeResponse) splitIntoBlocks() fakeResponse {
	const size = 4096
	var chunks []chunk
	buffer := ""
	for _, p := range w.chunks {
		for buffer += p.data; len(buffer) >= size; buffer = buffer[size:] {
			chunks = append(chunks, chunk{p.at, buffer[:size]})
		}
	}
	chunks = append(chunks, chunk{w.end, buffer})
	w.chunks = chunks
	return w
}

// compressChunks applies gzip with a flush after each chunk.
func (w fakeResponse) compressChunks() fakeResponse {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	w.chunks = slices.Clone(w.chunks)
	for i, p := range w.chunks {
		_, _ = z.Write([]byte(p.data))
		_ = z.Flush()
		w.chunks[i].data = string(out.Next(out.Len()))
	}
	return w.addHeader("Content-Encoding", "gzip")
}

func (w fakeResponse) endAt(at time.Duration, ending traffic.Ending) fakeResponse {
	w.chunks = slices.DeleteFunc(slices.Clone(w.chunks), func(p chunk) bool { return p.at > at })
	w.end, w.ending = at, ending
	return w
}

func (w fakeResponse) resetAt(at time.Duration) fakeResponse { return w.endAt(at, traffic.Reset) }

func (w fakeResponse) getHeaderTime() time.Duration {
	if len(w.chunks) == 0 {
		return w.end
	}
	return w.chunks[0].at
}

func (w fakeResponse) observeStream(v variant) *stream {
	s := &stream{variant: v, start: recording.Epoch}
	tap := newStreamTap(s)
	tap.OnResponseHeader(&traffic.ResponseHeader{At: s.start.Add(w.getHeaderTime()), Status: w.status, Header: w.header.ToHTTPHeader()})
	for _, p := range w.chunks {
		tap.OnResponseChunk(traffic.Chunk{At: s.start.Add(p.at), Data: []byte(p.data)})
	}
	tap.OnEnd(traffic.End{At: s.start.Add(w.end), Ending: w.ending})
	return s
}

// formatAttribution returns the faulty segments of r, or its verdict if there is none.
func formatAttribution(r *Result) string {
	if len(r.FaultySegments) == 0 {
		return string(r.Verdict)
	}
	var parts []string
	for _, c := range r.FaultySegments {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s-%s %s %v %s", c.Verdict, c.Between.Outer, c.Between.Inner, c.Cause, c.Products, c.Condition)))
	}
	return strings.Join(parts, "; ")
}
