package rules_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/stressdata"
	"github.com/uhp-probe/uhp-probe/proxy"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

func TestPanicDoesNotAffectProxiedResponse(t *testing.T) {
	panicHook := func(*engine.Check, *engine.Exchange) { panic("a bug") }
	panickingRule := &engine.Rule{RuleInfo: newRuleInfo("test-panic"), Hooks: []engine.Hook{engine.OnResponseHeader(panicHook), engine.OnEnd(panicHook)}}
	r := newTestEngine(t, engine.Config{}, engine.RuleSet{Rules: []*engine.Rule{panickingRule}})

	origin := httptest.NewServer(stressdata.NewHandler(nil))
	defer origin.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p, err := proxy.New(proxy.Options{Upstream: &url.URL{Scheme: "http", Host: origin.Listener.Addr().String()}, Observer: r.Engine})
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = p.Serve(listener) }() // an error also fails the request
	if err := stressdata.SendDistinctRequest(t.Context(), http.DefaultClient, "http://"+listener.Addr().String(), 1); err != nil {
		t.Error(err)
	}
	if err := p.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	if losses, counts := r.losses.GetCounts(), r.getCounts("test-panic"); losses["rule-panic"] != 2 || counts.Errors != losses["rule-panic"] {
		t.Errorf("losses %v; %+v", losses, counts)
	}
	if counts := r.getCounts("version-header"); counts.Failed != 1 {
		t.Errorf("version-header was not evaluated after the panic: %+v", counts)
	}
}
