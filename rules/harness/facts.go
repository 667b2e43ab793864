package harness

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// observation is the response to a read or write of one harness, including an error response. Its names and
// settings are hashed.
type observation struct {
	factstore.Metadata
	Harness string `json:"Harness"`
	// Base and CreatedAt are 0 if the response lacks them.
	Base      factstore.Key `json:"Base"`
	CreatedAt int64         `json:"CreatedAt"`
	// Written is the configuration in the request, and Returned the configuration in the response.
	Written  configDigest `json:"Written"`
	Returned configDigest `json:"Shown"`
	// RequestHash and ResponseHash are hashes of the whole bodies.
	RequestHash  uint64          `json:"Request"`
	ResponseHash uint64          `json:"Reply"`
	ETag         factstore.Key   `json:"ETag,omitzero"`
	IfMatch      []factstore.Key `json:"IfMatch,omitempty"`
	// IdempotencyKey is a hash of the caller and its Idempotency-Key header.
	IdempotencyKey factstore.Key `json:"Idempotency,omitzero"`
	Code           string        `json:"Code,omitempty"`
}

type configDigest struct {
	// Settings has a digest of each setting that is present, by its name in a request. The digest of an empty
	// value is 0.
	Settings map[string]uint64 `json:"Settings,omitempty"`
	Skills   []skillDigest     `json:"Skills,omitempty"`
	// SkillCount is the length of the skills array, or -1 if there is no array.
	SkillCount int `json:"SkillCount"`
}

// comparedSettings lists the settings that must be returned as written. Each digest ignores what a server may
// normalise, clamp or redact.
var comparedSettings = []struct {
	requestName, responseName string
	digest                    func(jsondoc.Value) uint64
}{
	{"name", "name", digestText},
	{"system_prompt", "systemPrompt", digestText},
	{"disabled_tools", "disabledTools", digestNames},
	{"mcp_servers", "mcpServers", digestServers},
	{"default_model", "defaultModel", digestPresence},
	{"max_step", "maxStep", digestPresence},
	{"timeout_seconds", "timeoutSeconds", digestPresence},
}

func digestText(v jsondoc.Value) uint64 {
	if text := bytes.TrimSpace(v.Bytes()); len(text) > 0 {
		return xxhash.Sum64(text)
	}
	return 0
}

func digestNames(list jsondoc.Value) (sum uint64) {
	seen := map[uint64]bool{}
	for name := range list.All() {
		if digest := digestText(name); !seen[digest] {
			seen[digest], sum = true, sum+digest
		}
	}
	return sum
}

// digestServers returns the number of entries in the low 32 bits, and the number of disabled entries in the high
// 32 bits.
func digestServers(list jsondoc.Value) (counts uint64) {
	for server := range list.All() {
		if counts++; server.Get("enabled").IsFalse() {
			counts += 1 << 32
		}
	}
	return counts
}

func digestPresence(v jsondoc.Value) uint64 {
	if n, _ := v.GetInt(); n > 0 || len(v.Bytes()) > 0 {
		return 1
	}
	return 0
}

func digestConfig(harness jsondoc.Value, isRequest bool) configDigest {
	config := configDigest{Settings: map[string]uint64{}, SkillCount: -1}
	for _, setting := range comparedSettings {
		name := setting.responseName
		if isRequest {
			name = setting.requestName
		}
		if value := harness.Get(name); value.Exists() {
			config.Settings[setting.requestName] = setting.digest(value)
		}
	}
	if skills := harness.Get("skills"); skills.GetKind() == jsondoc.Array {
		config.SkillCount, config.Skills = skills.Len(), digestSkills(skills)
	}
	return config
}

// findDifference returns the name of the first setting in written that c has empty. If there is none, it returns
// the first that differs, or "".
func (c configDigest) findDifference(written configDigest) (name string, isEmpty bool) {
	for _, setting := range comparedSettings {
		expected := written.Settings[setting.requestName]
		switch actual, isReturned := c.Settings[setting.requestName]; {
		case expected == 0 || !isReturned || actual == expected:
		case actual == 0:
			return setting.requestName, true
		case name == "":
			name = setting.requestName
		}
	}
	return name, false
}

func recordObservation(_ *engine.Check, x *engine.Exchange) {
	body := x.ResponseBody.JSON
	if !x.GetErrorObject().IsObject() && (!x.IsSuccess() || engine.GetID(body.Get("id")) == "") {
		return
	}
	f := &observation{Harness: x.GetPathID(), Code: x.GetErrorCode(), Written: digestConfig(x.RequestBody.JSON, true)}
	if x.IsSuccess() {
		f.setResponseFields(x, body)
	}
	if x.Route.Op == uhp.GetHarness {
		f.DedupKey = factstore.NewKey(x.Source.Route, http.StatusText(x.GetStatus())) ^ factstore.Key(f.ResponseHash)
	} else if x.RequestBody.IsComplete {
		f.setRequestFields(x)
	}
	if f.Harness != "" {
		f.Keys = append(f.Keys, x.NewKey(stateKeyKind, f.Harness))
	}
	if f.IdempotencyKey != 0 {
		// A request that reuses the key must find the deletion of the harness in its history.
		f.Keys, f.Related = append([]factstore.Key{f.IdempotencyKey}, f.Keys...), f.Keys
	}
	if f.Keys != nil {
		x.StoreFact(f)
	}
}

// stateKeyKind is the kind of the fact key for the reads and writes of one harness.
const stateKeyKind = "harness-state"

func (f *observation) setResponseFields(x *engine.Exchange, harness jsondoc.Value) {
	if id := engine.GetID(harness.Get("id")); x.Route.Op == uhp.CreateHarness {
		f.Harness = id
	} else if id != f.Harness {
		// The path has an alias, or the response describes a different harness.
		f.Harness = ""
	}
	if base := harness.Get("base").GetText(); base != "" {
		f.Base = factstore.NewKey(base)
	}
	f.CreatedAt, _ = harness.Get("createdAt").GetInt()
	f.Returned, f.ResponseHash = digestConfig(harness, false), xxhash.Sum64(harness.GetRaw())
	// A weak ETag never satisfies If-Match. An intermediary that compresses the body converts a strong ETag to a
	// weak one.
	if tag := x.GetHeader("Etag"); strings.HasPrefix(tag, `"`) {
		f.ETag = factstore.NewKey(tag)
	}
}

func (f *observation) setRequestFields(x *engine.Exchange) {
	const maxTags = 16
	f.RequestHash = xxhash.Sum64(x.RequestBody.Bytes())
	if key := engine.GetHeaderValue(x.Request.Header, "Idempotency-Key"); key != "" && x.Route.Op == uhp.CreateHarness {
		f.IdempotencyKey = x.NewCallerKey("harness-idempotency", key)
	}
	tags := strings.SplitN(strings.Join(x.Request.Header["If-Match"], ","), ",", maxTags+1)
	if len(tags) > maxTags || tags[0] == "" || strings.TrimSpace(tags[0]) == "*" {
		return
	}
	for _, tag := range tags {
		f.IfMatch = append(f.IfMatch, factstore.NewKey(strings.TrimSpace(tag)))
	}
}

// findObservationBefore returns the latest successful read or write of harness that precedes f and satisfies
// match, or nil.
func findObservationBefore(history factstore.History, harness string, f factstore.Fact, match func(*observation) bool) *observation {
	return factstore.FindLatest(history, func(s *observation) bool {
		return harness != "" && s.Harness == harness && facts.IsSuccess(s) && s.Precedes(f) && match(s)
	})
}

// findRecentWrite returns the latest write of harness by the caller of f, or nil if the harness may have changed
// between that write and f.
func findRecentWrite(history factstore.History, harness string, f factstore.Fact) *observation {
	write := findObservationBefore(history, harness, f, func(s *observation) bool { return s.RequestHash != 0 })
	if write == nil || !facts.IsSameCaller(write, f) || !isUnchanged(history, write, f) || write.mayBeReplay(history) {
		return nil
	}
	// A later 412 indicates another writer, or a defect that harness-if-match covers.
	if factstore.ContainsFact(history, func(s *observation) bool {
		return s.Source.Status == http.StatusPreconditionFailed && write.Precedes(s)
	}) {
		return nil
	}
	return write
}

func isUnchanged(history factstore.History, earlier, later factstore.Fact) bool {
	return facts.PrecedesWithin(facts.ModificationWindow, earlier, later) && !facts.MayHaveChanged(history, earlier, later, uhp.UpdateHarness, uhp.DeleteHarness)
}

// mayBeReplay reports whether f is a create that may have returned a harness that was created, and possibly
// updated, earlier.
func (f *observation) mayBeReplay(history factstore.History) bool {
	if f.IdempotencyKey == 0 {
		return false
	}
	isOld := f.CreatedAt != 0 && f.Since.UnixMilli()-f.CreatedAt > facts.ModificationWindow.Milliseconds()
	return isOld || factstore.ContainsFact(history, func(s *observation) bool {
		return s.Harness == f.Harness && s.Source.Exchange != f.Source.Exchange && !f.Precedes(s)
	})
}
