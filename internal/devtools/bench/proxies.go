//go:build linux

package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The kinds of proxy.
const (
	direct             = "direct"
	probe              = "uhp-probe"
	probeWithRecording = "uhp-probe+record"
	probeWithRedis     = "uhp-probe+redis"
	probeWithWebUI     = "uhp-probe+page"
	nginx              = "nginx"
	haproxy            = "haproxy"
	caddy              = "caddy"
	mitmproxy          = "mitmproxy"
)

// A proxy is one proxy configuration to measure. prepareCommand expands $NAME in its arguments and config.
type proxy struct {
	kind, program, versionFlag string
	// args are always passed, followed by reverseArgs or forwardArgs.
	args, reverseArgs, forwardArgs string
	// config is written to the file $config. caFile is where the proxy writes its root certificate in forward
	// mode.
	config, caFile string
	// dependency is a program that prepare starts before the proxy.
	dependency string
	prepare    func(context.Context, *trial) error
	// runDuringLoad runs concurrently with the load.
	runDuringLoad func(context.Context, *trial) error

	// buildSuffix distinguishes several uhp-probe binaries.
	buildSuffix, version string
	// missingProgram is a required program that is not installed. If it is set, the proxy is skipped.
	missingProgram string
}

//go:embed parse_events.py
var mitmAddon string

func listProxies() []proxy {
	base := proxy{
		kind: probe, versionFlag: "--version", caFile: "state/ca.pem",
		args:        "run --listen $listen --admin $admin --state-dir state --report " + reportFile,
		reverseArgs: "--upstream http://$origin", forwardArgs: "--intercept $origin --upstream-ca " + originCA,
	}
	withRecording, withRedis, withWebUI := base, base, base
	withRecording.kind, withRecording.args = probeWithRecording, base.args+" --record traffic.jsonl"
	withRedis.kind, withRedis.args, withRedis.dependency, withRedis.prepare = probeWithRedis, base.args+" --redis redis://$redis", "redis-server", startRedis
	withWebUI.kind, withWebUI.runDuringLoad = probeWithWebUI, simulateWebUI
	return []proxy{
		{kind: direct}, base, withRecording, withRedis, withWebUI, aimockProxy,
		{kind: nginx, program: "nginx", versionFlag: "-v", args: "-p . -c $config -e stderr", config: `
			daemon off; master_process off; pid nginx.pid; worker_rlimit_nofile 8192;
			events { worker_connections 8192; }
			http {
				access_log off; keepalive_requests 100000000;
				client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
				upstream origin { server $origin; keepalive 512; keepalive_requests 100000000; }
				server {
					listen $listen backlog=4096;
					location / { proxy_pass http://origin; proxy_http_version 1.1; proxy_set_header Connection ""; proxy_buffering off; }
				}
			}`},
		{kind: haproxy, program: "haproxy", versionFlag: "-v", args: "-db -f $config", config: `
			global
				maxconn 4096
			listen bench
				mode http
				option http-no-delay
				timeout connect 30s
				timeout client 2m
				timeout server 2m
				bind $listen
				server origin $origin`},
		{kind: caddy, program: "caddy", versionFlag: "version", args: "run --adapter caddyfile --config $config", config: `
			{
				admin off
				# Without this, an immediate response can close the request body while the proxy reads it, which aborts the stream.
				servers {
					enable_full_duplex
				}
			}
			http://$listen {
				bind 127.0.0.1
				reverse_proxy $origin
			}`},
		{
			kind: mitmproxy, program: "mitmdump", versionFlag: "--version", config: mitmAddon, caFile: "../mitmproxy/mitmproxy-ca-cert.pem",
			args:        "--quiet --scripts $config --set confdir=../mitmproxy --listen-host 127.0.0.1 --listen-port $port",
			reverseArgs: "--mode reverse:http://$origin", forwardArgs: "--set ssl_verify_upstream_trusted_ca=" + originCA,
		},
	}
}

func (p proxy) getName() string { return p.kind + p.buildSuffix }

func (p proxy) isProbe() bool { return strings.HasPrefix(p.kind, probe) }

func listProxyNames() (names []string) {
	for _, p := range listProxies() {
		names = append(names, p.kind)
	}
	return names
}

// findProxies returns the proxies that selected and -proxies require, with one uhp-probe entry per binary.
func (b *benchmark) findProxies(ctx context.Context, selected []workload) (found []proxy, err error) {
	for _, p := range listProxies() {
		used := slices.ContainsFunc(selected, func(w workload) bool { return slices.Contains(w.proxies, p.kind) })
		// The direct connection is always included, because it is the baseline for delays.
		if !used || b.proxies != "" && p.kind != direct && !slices.Contains(strings.Split(b.proxies, ","), p.kind) {
			continue
		}
		if !p.isProbe() {
			found = append(found, p.detectVersion(ctx))
			continue
		}
		if err := b.buildBinary(ctx); err != nil {
			return nil, err
		}
		for i, binary := range b.binaries {
			if p.program = binary; len(b.binaries) > 1 {
				p.buildSuffix = fmt.Sprintf(" #%d", i+1)
			}
			if _, err := exec.LookPath(binary); err != nil {
				return nil, fmt.Errorf("-binary: %w", err)
			}
			found = append(found, p.detectVersion(ctx))
		}
	}
	return found, nil
}

func (b *benchmark) buildBinary(ctx context.Context) error {
	if len(b.binaries) > 0 {
		return nil
	}
	b.binaries = []string{filepath.Join(b.dir, probe)}
	cmd := exec.CommandContext(ctx, "go", "build", "-o", b.binaries[0], "github.com/uhp-probe/uhp-probe/cmd/uhp-probe")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOTMPDIR="+b.dir)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building uhp-probe: %w\n%s", err, output)
	}
	return nil
}

// detectVersion returns p with either version or missingProgram set.
func (p proxy) detectVersion(ctx context.Context) proxy {
	for _, program := range []string{p.program, p.dependency} {
		if _, err := exec.LookPath(program); err != nil && program != "" {
			p.missingProgram = program
			return p
		}
	}
	if p.versionFlag != "" {
		ctx, cancel := context.WithTimeout(ctx, processTimeout)
		defer cancel()
		output, _ := exec.CommandContext(ctx, p.program, p.versionFlag).CombinedOutput() // a broken program fails its trials
		p.version, _, _ = strings.Cut(string(output), "\n")
	}
	return p
}

// getFlushDelay returns how long p may defer work. uhp-probe writes its log, history and recording in batches.
func (p proxy) getFlushDelay() time.Duration {
	if p.isProbe() {
		return 1100 * time.Millisecond
	}
	return 0
}

// prepareCommand writes the proxy's configuration file and returns its arguments.
func (t *trial) prepareCommand() ([]string, error) {
	_, port, err := net.SplitHostPort(t.address)
	// mitmproxy requires the .py extension; the other proxies accept any.
	config := filepath.Join(t.dir, "config.py")
	variables := strings.NewReplacer("$listen", t.address, "$port", port, "$origin", t.origin, "$admin", t.admin, "$redis", t.redis, "$config", config)
	modeArgs := t.proxy.reverseArgs
	if t.workload.load.TunnelProtocol != "" {
		modeArgs = t.proxy.forwardArgs
	}
	args := strings.Fields(t.proxy.args + " " + modeArgs)
	for i := range args {
		args[i] = variables.Replace(args[i])
	}
	return args, errors.Join(err, os.WriteFile(config, []byte(variables.Replace(t.proxy.config)+"\n"), 0o600))
}

func startRedis(ctx context.Context, t *trial) error {
	host, port, _ := net.SplitHostPort(t.redis)
	server, err := t.startProgram(t.proxy.dependency, "--bind", host, "--port", port, "--save", "")
	if err != nil {
		return err
	}
	return waitForListener(ctx, t.redis, server)
}
