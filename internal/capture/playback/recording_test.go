package playback

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestLoadJoinsLinesInAnyTextEncoding(t *testing.T) {
	first := newTask("resp_1", "")
	last := &recording.Exchange{ID: "1", Continues: true, Request: recording.Request{Body: first.Request.Body[5:]}, Response: first.Response}
	first.ID, first.Request.Body, first.Request.Unfinished, first.Response = "1", first.Request.Body[:5], true, recording.Response{}
	orphan := &recording.Exchange{ID: "0", Continues: true, Response: recording.Response{End: traffic.Complete}}
	text := formatLines(t, orphan, first, newTask("resp_2", ""), last)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	testenv.RequireNoError(t, err)
	for _, variant := range []string{text, text + "{", strings.TrimSpace(text), "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n\r\n"), utf16} {
		r := loadText(t, variant)
		testenv.AssertEqual(t, variant == text+"{", r.IsTruncated)
		s := newTestServer(t, r, 0)
		s.assertBody(formatStream("resp_1"), createTask, taskBody)
		s.assertBody(formatStream("resp_2"), createTask, taskBody)
	}
}

func TestLoadFindsBaseURLAndHosts(t *testing.T) {
	page, discovery := newExchange("GET /index.html", "", 200), newExchange("GET /api/a%2Fb/v1/uhp", "", 200)
	page.Request.Host, discovery.Request.Scheme = "[::1]:3000", "https"
	r := loadText(t, formatLines(t, page, discovery))
	testenv.AssertEqual(t, "https://uhp.test/api/a%2Fb", r.BaseURL.String())
	testenv.AssertEqual(t, []string{"[::1]:3000", "uhp.test:443"}, r.Hosts)
}

func TestLoadRejectsOtherFiles(t *testing.T) {
	for text, expected := range map[string]string{
		"":                                    "no complete UHP request",
		"{\n\"log\": {}}":                     "only a file from --record",
		formatLines(t, newTask("", "")) + "x": "line 2: not valid JSON",
	} {
		if _, err := Load(testenv.WriteFile(t, filepath.Join(t.TempDir(), "input"), text), Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("Load(%q) = %v, expected %q", text, err, expected)
		}
	}
}

// TestRealRecordingsAreServedUnchanged sends each recorded request in order, and compares the response bodies.
func TestRealRecordingsAreServedUnchanged(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.GetSharedPath(t, "recordings"), "*.jsonl"))
	testenv.RequireNoError(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			testenv.RequireNoError(t, err)
			s := newTestServer(t, loadText(t, string(text)), 0)
			for line := range strings.Lines(string(text)) {
				x, err := recording.ParseLine([]byte(line))
				testenv.RequireNoError(t, err)
				var header []string
				for _, pair := range x.Request.Headers {
					header = append(header, pair[:]...)
				}
				requestLine := x.Request.Method + " " + x.Request.Target
				if x.Response.End != traffic.Complete {
					_, _ = s.sendRequest(requestLine, string(x.Request.Body), header...).Peek(1)
					continue
				}
				var expected strings.Builder
				for _, chunk := range x.Response.Chunks {
					expected.Write(chunk.Data)
				}
				if actual := s.fetchBody(requestLine, string(x.Request.Body), header...); actual != expected.String() {
					t.Errorf("%s: actual %.300q, expected %.300q", requestLine, actual, &expected)
				}
			}
			testenv.AssertEqual(t, Result{}, s.GetResult())
		})
	}
}

func TestLoadSkipsRequestAnsweredByInjection(t *testing.T) {
	injected := newExchange(createTask, taskBody, 0)
	injected.Response = recording.Response{End: traffic.Aborted, Injections: []recording.Injection{{Specification: "status", Status: 503}}}
	startServer(t, 0, injected, newExchange(createTask, taskBody, 200, "served")).assertBody("served", createTask, taskBody)
}
