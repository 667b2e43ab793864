package config

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/rules"
)

const upstream = "--upstream=http://127.0.0.1:1"

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// loadConfig runs in the current directory, where it saves yaml, if any, as c.yaml.
func loadConfig(t *testing.T, c Command, yaml string, args ...string) (*Config, error) {
	t.Helper()
	if yaml != "" {
		writeFile(t, "c.yaml", yaml)
		args = append(args, "--config=c.yaml")
	}
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	c.RegisterFlags(flags)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	return c.Load(flags, rules.Catalog)
}

func mustLoad(t *testing.T, c Command, yaml string, args ...string) *Config {
	t.Helper()
	cfg, err := loadConfig(t, c, yaml, args...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestLoadUsesCommandDefaults(t *testing.T) {
	run := mustLoad(t, Run, "", upstream)
	if run.Listen != "127.0.0.1:8787" || run.Admin != "127.0.0.1:8788" || run.FailOn != report.OnViolation || run.Active ||
		run.CancelGrace != 90*time.Second || run.MaxSilence != 35*time.Second || !filepath.IsAbs(run.StateDir) {
		t.Errorf("run: %+v", run)
	}
	if exec := mustLoad(t, Exec, "", upstream); exec.Listen != "127.0.0.1:0" || exec.Admin != "" {
		t.Errorf("exec listens on %q and %q", exec.Listen, exec.Admin)
	}
	if _, err := loadConfig(t, Replay, "", upstream); err == nil {
		t.Error("replay took --upstream")
	}
	if _, err := loadConfig(t, Run, "", upstream, "--admin-token=x"); err == nil {
		t.Error("the admin token has a flag")
	}
}

func TestLoadClearsAdminIsDefaultWhenSet(t *testing.T) {
	t.Chdir(t.TempDir())
	untouched := mustLoad(t, Run, "quiet: true", upstream)
	flag, file := mustLoad(t, Run, "", upstream, "--admin="+DefaultAdmin), mustLoad(t, Run, "admin: "+DefaultAdmin, upstream)
	t.Setenv("UHP_PROBE_ADMIN", DefaultAdmin)
	variable := mustLoad(t, Run, "", upstream)
	actual := []bool{untouched.AdminIsDefault, flag.AdminIsDefault, file.AdminIsDefault, variable.AdminIsDefault}
	if diff := cmp.Diff([]bool{true, false, false, false}, actual); diff != "" {
		t.Error(diff)
	}
}

func TestLoadPrecedence(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("UHP_PROBE_CANCEL_GRACE", "2s")
	t.Setenv("UHP_PROBE_MAX_SILENCE", "2s")
	t.Setenv("UHP_PROBE_INTERCEPT", "a.test, B.test:8443")
	t.Setenv("UHP_PROBE_PORT", "tcp://set-by-kubernetes")
	cfg := mustLoad(t, Run, "cancel-grace: 1s\nmax-silence: 1s\ndrain: 1s\nintercept: [file.test]\nreport: [file.json]\nquiet: true\nactive-dry-run: yes\n",
		"--cancel-grace=3s", "--report=a,b.json", "--report=c.xml", "--quiet=false", "--unsupported=plugins,resume")
	actual := []any{cfg.CancelGrace, cfg.MaxSilence, cfg.Drain, cfg.Intercept, cfg.Reports, cfg.Quiet, cfg.Active, cfg.Policy.Unsupported}
	expected := []any{3 * time.Second, 2 * time.Second, time.Second, []string{"a.test", "b.test:8443"}, []string{"a,b.json", "c.xml"}, false, true, []string{"plugins", "resume"}}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

func TestLoadAcceptsEveryFileEncoding(t *testing.T) {
	t.Chdir(t.TempDir())
	const clean = `upstream: http://api.test/Base
admin: off
admin-token: 1.10
record: 2026-08-11
record-max-size: 1.5MB
history-max-age: 7d
fail-on: warning
rules:
  version-header: off
suppressions:
  - rule: stream-buffered
    route: POST /v1/responses
    reason: Known
    expires: 2027-03-31
`
	expected := mustLoad(t, Run, clean)
	if expected.AdminToken != "1.10" || expected.Record != "2026-08-11" || expected.RecordMaxSize != 1_500_000 ||
		expected.HistoryMaxAge != 7*24*time.Hour || expected.Admin != "" || expected.Upstream.Path != "/Base" {
		t.Errorf("misread: %+v", expected)
	}
	if diff := cmp.Diff(policy.Settings{
		Levels: map[string]policy.Level{"version-header": policy.Off},
		Suppressions: []policy.Suppression{{
			Rule: "stream-buffered", Route: "POST /v1/responses", Reason: "Known", ExpiresAt: time.Date(2027, 3, 31, 23, 59, 59, 0, time.UTC),
		}},
	}, expected.Policy.Settings); diff != "" {
		t.Error(diff)
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       utf16,
		"markers":      "---\n" + clean + "---\n",
		"quoted":       regexp.MustCompile(`: (.+)`).ReplaceAllString(clean, `: "$1"`),
		"letter case":  strings.NewReplacer("fail-on: warning", "Fail-On: WARNING", "version-header: off", "Version-Header: Off", "POST", "post", "http://api", "HTTP://API").Replace(clean),
	} {
		if diff := cmp.Diff(expected, mustLoad(t, Run, text)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestLoadAcceptsWildcardRoute(t *testing.T) {
	t.Chdir(t.TempDir())
	cfg := mustLoad(t, Run, "upstream: http://api.test\nsuppressions: [{rule: transport-tls, route: '*', reason: Known}]")
	if diff := cmp.Diff([]policy.Suppression{{Rule: "transport-tls", Reason: "Known"}}, cfg.Policy.Suppressions); diff != "" {
		t.Error(diff)
	}
}

func TestLoadNamesInvalidSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "other.json", `{"name": "x"}`)
	for _, c := range []struct{ yaml, flag, expected string }{
		{yaml: "\nlisen: :1", expected: `c.yaml:2: unknown key "lisen"; did you mean "listen"?`},
		{yaml: "fail_on:", expected: `did you mean "fail-on"?`},
		{yaml: "colours: {}", expected: `unknown key "colours"`},
		{yaml: "drain: 1s\nDRAIN: 2s", expected: "drain is already set on line 1"},
		{yaml: "drain: 1s\n---\nquiet: true", expected: "second YAML document"},
		{yaml: "rules:\n\tversion-header: off", expected: "a tab"},
		{yaml: "just text", expected: `"key: value"`},
		{yaml: "listen: [a, b]", expected: "listen takes a single value"},
		{yaml: "inject:\n  - truncate: after=6", expected: "write each fault as NAME:key=value"},
		{yaml: "max-silence: 30", expected: "c.yaml:1: max-silence: 30 has no unit"},
		{yaml: "max-connections: 1.9", expected: `"1.9" is not a whole number`},
		{yaml: "active: 7", expected: `"7" is neither true nor false`},
		{yaml: "record-max-size: 1,5GB", expected: "not a size"},
		{yaml: "record-max-size: 100", expected: "not a size with a unit"},
		{yaml: "rules: {stream-bufered: off}", expected: `unknown rule "stream-bufered"; did you mean "stream-buffered"?`},
		{yaml: "rules: {cancel-*: off}", expected: "did you mean cancel-not-terminal, cancel-wrong-status"},
		{yaml: "suppressions:\n  - route: *\n", expected: "put it in quotes"},
		{yaml: "rules: {stream-bufered: }", expected: `unknown rule`},
		{yaml: "rules: {stream-buffered: error}", expected: "choose from violation, warning, off"},
		{yaml: "suppressions: [{rule: stream-buffered, reason: ' '}]", expected: "suppression of stream-buffered needs a reason"},
		{yaml: "suppressions: [{reason: x}]", expected: "needs a rule"},
		{yaml: "suppressions: {rule: stream-buffered}", expected: "must be a list"},
		{yaml: "suppressions: [{rule: stream-buffered, reason: x, route: POST /v1/response}]", expected: `did you mean "POST /v1/responses"?`},
		{yaml: "suppressions: [{rule: stream-buffered, reason: x, expires: 01/02/2027}]", expected: `"01/02/2027" is not a date`},
		{flag: "--cancel-grace=90", expected: "--cancel-grace: 90 has no unit"},
		{flag: "--cancel-grace=0s", expected: "too short"},
		{flag: "--unsupported=sesions", expected: `unknown capability "sesions"; did you mean "sessions"?`},
		{flag: "--upstream=localhost:8080", expected: "--upstream: not a valid URL that starts with http:// or https://"},
		{flag: "--upstream=", expected: "nothing to inspect"},
		{flag: "--intercept=https://api.test", expected: "is not HOST or HOST:PORT"},
		{flag: "--record=absent/r.jsonl", expected: "cannot record to"},
		{yaml: "record: ./c.yaml", expected: "would overwrite"},
		{flag: "--listen=8787", expected: "is not HOST:PORT"},
		{flag: "--admin=:8788", expected: "UHP_PROBE_ADMIN_TOKEN"},
		{flag: "--tls-cert=other.json", expected: "tls-cert and tls-key"},
		{flag: "--upstream-ca=absent.pem", expected: `cannot read "absent.pem"`},
		{flag: "--report=absent/r.json", expected: "cannot create a file in its directory"},
		{flag: "--report=.", expected: "it is a directory"},
		{flag: "--report=-", expected: "name a file"},
		{flag: "--report=./c.yaml", yaml: "quiet: true", expected: "would overwrite"},
		{flag: "--baseline=other.json", expected: "not a JSON report"},
		{flag: "--config=absent.yaml", expected: `config file "absent.yaml"`},
	} {
		if _, err := loadConfig(t, Run, c.yaml, upstream, c.flag); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s%s: got %v, expected %s", c.yaml, c.flag, err, c.expected)
		}
	}
	t.Setenv("UHP_PROBE_FAILON", "never")
	t.Setenv("UHP_PROBE_DRAIN", "5")
	_, err := loadConfig(t, Run, "", upstream)
	for _, expected := range []string{"did you mean UHP_PROBE_FAIL_ON?", "UHP_PROBE_DRAIN: 5 has no unit"} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestLoadErrorsOmitURLSecrets(t *testing.T) {
	t.Chdir(t.TempDir())
	urls := []string{"http://u:hunter2@h/", "http://h/?key=hunter2", "redis://u:hunter2/x@h", "u:hunter2?x@h", "http://h:x/?a=@hunter2", "*hunter2"}
	for _, s := range settings {
		for _, url := range urls {
			if url[0] == '*' && s.key != "admin-token" {
				continue
			}
			for _, yaml := range []string{s.key + ": " + url, url + ": x"} {
				if _, err := loadConfig(t, Run, yaml); err != nil && strings.Contains(err.Error(), "hunter2") {
					t.Errorf("%s: %v", yaml, err)
				}
			}
		}
	}
}

func TestExampleAndManualCoverEverySetting(t *testing.T) {
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(testenv.GetRepositoryRoot(), name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	example, manual := read("uhp-probe.example.yaml"), read("docs/configuration.md")
	for _, s := range settings {
		if s.key != "config" && !regexp.MustCompile(`(?m)^(# )?`+s.key+":").MatchString(example) {
			t.Errorf("the example lacks %s", s.key)
		}
		if !strings.Contains(manual, "`"+s.key+"`") {
			t.Errorf("the manual lacks %s", s.key)
		}
	}

	t.Chdir(t.TempDir())
	asShipped := mustLoad(t, Run, example)
	defaults := regexp.MustCompile(`(?m)^.*# example.*$`).ReplaceAllString(example, "")
	defaults = regexp.MustCompile(`(?m)^# ([a-z-]+:)`).ReplaceAllString(defaults, "$1")
	if diff := cmp.Diff(asShipped, mustLoad(t, Run, defaults), cmpopts.IgnoreFields(Config{}, "AdminIsDefault")); diff != "" {
		t.Errorf("the example shows a wrong default: %s", diff)
	}

	if err := os.Mkdir("certs", 0o700); err != nil {
		t.Fatal(err)
	}
	for _, path := range regexp.MustCompile(`certs/\S+`).FindAllString(example, -1) {
		writeFile(t, path, "")
	}
	writeFile(t, "nginx.conf", "")
	writeFile(t, "baseline.json", `{"format": 1, "findings": []}`)
	whole := mustLoad(t, Run, regexp.MustCompile(`(?m)^# ([a-z-]+:|  )`).ReplaceAllString(example, "$1"))
	if len(whole.Policy.Levels) != 2 || len(whole.Policy.Suppressions) != 1 || len(whole.Reports) != 4 {
		t.Errorf("with every line in force: %+v", whole)
	}
}
