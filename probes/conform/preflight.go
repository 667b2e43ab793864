package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

// preflightTimeout is the timeout of each preflight request.
const preflightTimeout = 15 * time.Second

// serverInfo holds the results of the preflight.
type serverInfo struct {
	discovery *httpResult
	revision  revision
	// A capability that discovery omits is in neither set.
	enabledCapabilities, disabledCapabilities map[string]bool

	// harnesses existed before the run. harness is the one that runs the tasks.
	harnesses []harness
	harness   harness
	// noHarnessReason is the reason that no task can run, or "".
	noHarnessReason string
}

type harness struct{ id, base string }

// runPreflight reads the discovery document and the harness list. It starts no task.
func (r *runner) runPreflight(ctx context.Context) error {
	t := r.newCheckContext(ctx)
	t.timeout = preflightTimeout
	var err error
	result := t.runAttempt(func(t *checkContext) string {
		r.parseDiscovery(t.sendGet("/v1/uhp", removeToken))
		if err = r.discovery.err; err == nil {
			err = cmp.Or(r.selectHarness(t.sendGet("/v1/harnesses")), t.validateSelectedHarness())
		}
		return ""
	})
	if result.Outcome != report.Pass {
		return errors.New(cmp.Or(result.Detail, "interrupted"))
	}
	return err
}

func (s *serverInfo) parseDiscovery(resp *httpResult) {
	s.discovery, s.enabledCapabilities, s.disabledCapabilities = resp, map[string]bool{}, map[string]bool{}
	document := resp.ParseJSON()
	for capability := range document.Get("capabilities").All() {
		s.enabledCapabilities[string(capability.GetName())], s.disabledCapabilities[string(capability.GetName())] = capability.IsTrue(), capability.IsFalse()
	}
	s.revision = firstRevision
	version := cmp.Or(resp.Header.Get(uhp.VersionHeader), document.Get("default_version").GetText())
	if _, err := time.Parse(time.DateOnly, version); err == nil && version > uhp.Baseline {
		s.revision = latestRevision
	}
}

func (r *runner) selectHarness(list *httpResult) error {
	var ids []string
	for h := range list.ParseJSON().Get("harnesses").All() {
		if id := h.Get("id").GetText(); id != "" {
			ids, r.harnesses = append(ids, id), append(r.harnesses, harness{id, h.Get("base").GetText()})
		}
	}
	switch index := slices.Index(ids, r.opts.HarnessID); {
	case list.Status != http.StatusOK:
		r.noHarnessReason = "the harnesses cannot be listed: " + list.summarize()
	case index < 0 && r.opts.HarnessID != "":
		// A fallback would run paid tasks on a harness that the user did not choose.
		return fmt.Errorf("--harness-id: the server does not list that harness; it has %s", r.secrets.cleanText(cmp.Or(strings.Join(ids, ", "), "none")))
	case len(ids) == 0:
		r.noHarnessReason = "the server lists no harness to run a task on"
	default:
		r.harness = r.harnesses[max(index, 0)]
	}
	return nil
}

// validateSelectedHarness rejects a --harness-id without a model, as the later revisions do. Otherwise each task
// could run until its timeout.
func (t *checkContext) validateSelectedHarness() error {
	if t.opts.HarnessID == "" || !t.revision.isLatest {
		return nil
	}
	switch resp := t.readHarness(t.opts.HarnessID); {
	case resp.Status != http.StatusOK:
		return fmt.Errorf("--harness-id: that harness cannot be read: %s", t.secrets.cleanText(resp.summarize()))
	case strings.TrimSpace(t.opts.Model+resp.ParseJSON().Get("defaultModel").GetText()) == "":
		return errors.New("--harness-id: that harness has no default model; set one with --model")
	}
	return nil
}

func (s *serverInfo) isPreexistingHarness(id string) bool {
	return slices.ContainsFunc(s.harnesses, func(h harness) bool { return h.id == id })
}
