// Package config merges flags, UHP_PROBE_* variables and a YAML file, in descending precedence, into one validated
// Config.
package config

import (
	"net/url"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/core/report"
)

// The default addresses of the two listeners.
const (
	DefaultListen = "127.0.0.1:8787"
	DefaultAdmin  = "127.0.0.1:8788"
)

// Config holds every setting. A field's tags are its whole declaration:
//
//	key      the flag, the YAML key and, as UHP_PROBE_KEY, the variable
//	in       the Group that it belongs to
//	as       the entry of parsersByKind that parses it, or each item of a slice
//	default  its value as a user would write it, or one of the {names} in computedDefaults
//	help     the flag's help, with the {ARGUMENT} in braces; without it there is no flag
//
// A setting outside the command's groups keeps its zero value.
type Config struct {
	File      string `key:"config" in:"file" as:"path" help:"read settings from this YAML {FILE}"`
	LogFormat string `key:"log-format" in:"output" as:"log-format" default:"text" help:"the {FORMAT} of stderr: text or json"`
	Quiet     bool   `key:"quiet" in:"output" as:"bool" help:"print no line per exchange"`

	Reports     []string      `key:"report" in:"evaluation" as:"output" help:"write a report to {FILE}: .json, .xml (JUnit), .sarif, .md or .html (repeatable)"`
	FailOn      report.FailOn `key:"fail-on" in:"thresholds" as:"fail-on" default:"violation" help:"exit with 1 from this {SEVERITY} up: violation, warning or never"`
	Baseline    string        `key:"baseline" in:"evaluation" as:"path" help:"fail only on findings that this JSON {REPORT} lacks"`
	Unsupported []string      `key:"unsupported" in:"evaluation" as:"capability" help:"skip the rules of a {CAPABILITY} that the server lacks (repeatable)"`
	CancelGrace time.Duration `key:"cancel-grace" in:"thresholds" as:"duration" default:"90s" help:"the {TIME} that a cancelled task may take to end"`
	MaxSilence  time.Duration `key:"max-silence" in:"thresholds" as:"duration" default:"35s" help:"the {TIME} that an open stream may stay silent"`

	SARIFLocation   string `key:"sarif-location" in:"evaluation" as:"input" help:"the {FILE} of the repository that SARIF results point at; by default that of --config"`
	AllowIncomplete bool   `key:"allow-incomplete" in:"thresholds" as:"bool" help:"do not exit with 2 if UHP traffic failed or was not inspected"`

	Upstream       *url.URL      `key:"upstream" in:"proxy" as:"http-url" help:"forward to the UHP server at this {URL}"`
	Intercept      []string      `key:"intercept" in:"proxy" as:"host" help:"as a forward proxy, also decrypt and inspect {HOST[:PORT]} (repeatable)"`
	Listen         string        `key:"listen" in:"proxy" as:"address" default:"{listen}" help:"the proxy's {ADDRESS}; port 0 picks a free one"`
	PreserveHost   bool          `key:"preserve-host" in:"proxy" as:"bool" help:"send the client's Host header upstream"`
	MaxConnections int           `key:"max-connections" in:"proxy" as:"count" default:"10000" help:"serve at most {N} client connections at once"`
	Drain          time.Duration `key:"drain" in:"proxy" as:"duration-or-zero" default:"10s" help:"the {TIME} that open streams get to finish at shutdown"`
	MemoryLimit    int64         `key:"memory-limit" in:"proxy" as:"size" help:"keep the process under this {SIZE} (default: GOMEMLIMIT, or the cgroup's limit)"`
	ShutdownDelay  time.Duration `key:"shutdown-delay" in:"proxy" as:"duration-or-zero" default:"0s" help:"the {TIME} that run keeps accepting connections after /readyz fails at shutdown"`
	TLSCert        string        `key:"tls-cert" in:"proxy" as:"input" help:"serve TLS with the certificate in this PEM {FILE}"`
	TLSKey         string        `key:"tls-key" in:"proxy" as:"input" help:"the PEM {FILE} with the key of --tls-cert"`
	Record         string        `key:"record" in:"proxy" as:"path" help:"record the traffic, with prompts and output, to {FILE}"`
	RecordRedact   bool          `key:"record-redact" in:"proxy" as:"bool" help:"mask prompts, output and files in the recording"`
	RecordMaxSize  int64         `key:"record-max-size" in:"proxy" as:"size" default:"256MiB" help:"rotate the recording at this {SIZE}"`
	Playback       string        `key:"playback" in:"proxy" as:"path" help:"serve the recording in {FILE} in place of --upstream"`
	PlaybackSpeed  float64       `key:"playback-speed" in:"proxy" as:"factor" default:"1" help:"play back this {FACTOR} faster; 0 removes the waits"`
	PlaybackIgnore []string      `key:"playback-ignore" in:"proxy" as:"text" help:"do not compare this {MEMBER} of a request, such as metadata.trace_id (repeatable)"`
	Active         bool          `key:"active" in:"proxy" as:"bool" help:"also send read-only probes to the server"`
	ActiveDryRun   bool          `key:"active-dry-run" in:"proxy" as:"bool" help:"list the probes of --active without sending them"`
	Redis          string        `key:"redis" in:"proxy" as:"redis-url" help:"share state with other replicas through the Redis at this {URL}"`
	HistoryMaxAge  time.Duration `key:"history-max-age" in:"proxy" as:"duration" default:"30d" help:"delete history after this {TIME}"`
	HistoryMaxSize int64         `key:"history-max-size" in:"proxy" as:"size" default:"512MiB" help:"keep the history under this {SIZE}"`
	Inject         []string      `key:"inject" in:"proxy" as:"fault" help:"test the client with this {FAULT[:key=value,...]}; see --list-faults (repeatable)"`
	// SecondToken, like AdminToken, has no flag.
	SecondToken string `key:"second-token" in:"proxy" as:"token"`

	UpstreamProxy *url.URL `key:"upstream-proxy" in:"dialing" as:"proxy-url" help:"connect through the forward proxy at this {URL}"`
	UpstreamCA    string   `key:"upstream-ca" in:"dialing" as:"input" help:"also trust the CAs in this PEM {FILE} for the upstream"`
	UpstreamCert  string   `key:"upstream-cert" in:"dialing" as:"input" help:"present the client certificate in this PEM {FILE} to the upstream"`
	UpstreamKey   string   `key:"upstream-key" in:"dialing" as:"input" help:"the PEM {FILE} with the key of --upstream-cert"`

	StateDir string `key:"state-dir" in:"state" as:"path" default:"{state}" help:"the directory {DIR} for the CA and the history"`

	// Admin is empty if the admin listener is disabled.
	Admin string `key:"admin" in:"admin" as:"address-or-off" default:"{admin}" help:"the {ADDRESS} of the web UI, API and metrics, or off"`
	// AdminIsDefault is set when no flag, variable or file names Admin.
	AdminIsDefault bool
	// AdminToken has no flag, because other users can read a command line.
	AdminToken string `key:"admin-token" in:"admin" as:"text"`

	// Policy combines the rule levels and suppressions of the file with Unsupported and the findings of Baseline.
	Policy policy.Options
}

// Group is a set of settings that a command accepts as a whole.
type Group string

// The groups.
const (
	File   Group = "file"
	Output Group = "output"
	// Thresholds decide which traffic is a finding and which finding fails the run.
	Thresholds Group = "thresholds"
	Evaluation Group = "evaluation"
	Proxy      Group = "proxy"
	Dialing    Group = "dialing"
	State      Group = "state"
	Admin      Group = "admin"
)

// Command is the set of settings that one command takes.
type Command struct {
	Groups []Group
	// Excluded has the keys of the settings in Groups that the command does not take.
	Excluded []string
	// Defaults replaces the defaults of some settings, by key.
	Defaults map[string]string
}

// The commands that evaluate traffic.
var (
	Run = Command{Groups: []Group{File, Output, Evaluation, Thresholds, Proxy, Dialing, State, Admin}}
	// Exec uses no fixed port, so that jobs can run concurrently.
	Exec   = Command{Groups: Run.Groups, Defaults: map[string]string{"listen": "127.0.0.1:0", "admin": "off"}}
	Replay = Command{Groups: []Group{File, Output, Evaluation, Thresholds}}
	// Chaos judges only the client, and keeps no history.
	Chaos = Command{
		Groups: []Group{File, Output, Evaluation, Thresholds, Proxy, Dialing, State},
		Excluded: []string{
			"baseline", "unsupported", "cancel-grace", "max-silence", "memory-limit", "shutdown-delay", "tls-cert", "tls-key", "record-redact",
			"record-max-size", "active", "active-dry-run", "redis", "history-max-age", "history-max-size", "second-token", "inject",
		},
		Defaults: map[string]string{"listen": "127.0.0.1:0", "playback-speed": "0", "drain": "1s"},
	}
)
