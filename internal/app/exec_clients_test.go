//go:build unix

package app

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"sync/atomic"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/subprocess"
	upstreamconn "github.com/uhp-probe/uhp-probe/internal/wire/upstream"
	"github.com/uhp-probe/uhp-probe/proxy"
	"github.com/uhp-probe/uhp-probe/proxy/ca"
)

type discoveryCounter struct{ atomic.Int64 }

func (c *discoveryCounter) Observe(r *traffic.Request) traffic.Tap {
	if r.Target == "/base/v1/uhp" {
		c.Add(1)
	}
	return traffic.NopTap
}

// startTLSOriginProxy starts the proxy in front of a TLS server whose certificate no client trusts.
func startTLSOriginProxy(t *testing.T) (subprocess.Proxy, *discoveryCounter) {
	t.Helper()
	origin := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(origin.Close)
	upstream := &url.URL{Scheme: "https", Host: origin.Listener.Addr().String(), Path: "/base"}
	requestCount, stateDir := &discoveryCounter{}, t.TempDir()
	p, err := proxy.New(proxy.Options{
		Upstream: upstream, Observer: requestCount, StateDir: stateDir,
		Connector: upstreamconn.Connector{GetTLSConfig: origin.Client().Transport.(*http.Transport).TLSClientConfig.Clone},
	})
	testenv.RequireNoError(t, err)
	authority, err := ca.Load(stateDir)
	testenv.RequireNoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.RequireNoError(t, err)
	go func() { _ = p.Serve(listener) }()
	t.Cleanup(func() { _ = p.Shutdown(context.Background()) })
	return subprocess.Proxy{URL: &url.URL{Scheme: "http", Host: listener.Addr().String()}, Upstream: upstream, CA: authority.EncodePEM()}, requestCount
}

func TestExecEnvironmentRoutesRealClientsThroughBothProxyModes(t *testing.T) {
	p, requestCount := startTLSOriginProxy(t)
	t.Setenv("no_proxy", "127.0.0.1,localhost")
	const fetch = `node -e 'fetch(process.argv[1]).then(r => process.exit(r.ok ? 0 : 1))'`
	for _, c := range []struct {
		name, program, module, command string
		// proxySupportCheck, if set, is a command that succeeds when this version reads the proxy variables.
		proxySupportCheck string
	}{
		{name: "curl", program: "curl", command: "curl -fsS"},
		{name: "urllib", program: "python3", command: `python3 -c 'import sys, urllib.request as u; u.urlopen(sys.argv[1])'`},
		{name: "requests", program: "python3", module: "requests", command: `python3 -c 'import sys, requests; requests.get(sys.argv[1]).raise_for_status()'`},
		{name: "httpx", program: "python3", module: "httpx", command: `python3 -c 'import sys, httpx; httpx.get(sys.argv[1]).raise_for_status()'`},
		{name: "node", program: "node", command: fetch, proxySupportCheck: "node --help | grep -q -e --use-env-proxy"},
	} {
		t.Run(c.name, func(t *testing.T) {
			program := testenv.FindProgram(t, c.program)
			if c.module != "" && exec.Command(program, "-c", "import "+c.module).Run() != nil {
				testenv.SkipOrFail(t, "Python's "+c.module+" is not installed")
			}
			baseURLs := []string{"$UHP_BASE_URL"}
			if exec.Command("sh", "-c", c.proxySupportCheck).Run() == nil {
				baseURLs = append(baseURLs, p.Upstream.String())
			}
			for _, base := range baseURLs {
				requestCount.Store(0)
				status, err := subprocess.Run([]string{"sh", "-c", c.command + " " + base + "/v1/uhp"}, p)
				if status != 0 || err != nil || requestCount.Load() != 1 {
					t.Errorf("%s: status %d, %v, and the proxy saw %d requests", base, status, err, requestCount.Load())
				}
			}
		})
	}
}
