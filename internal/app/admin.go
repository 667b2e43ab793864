package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/output/admin"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
)

// openAdmin starts the admin listener if it is enabled, and retains recent exchanges if the web UI, an HTML report
// or another replica needs them.
func (p *pipeline) openAdmin(o admin.Options) error {
	if p.config.Admin == "" {
		if p.recent != nil || slices.ContainsFunc(p.config.Reports, isHTML) {
			p.recent = cmp.Or(p.recent, memory.New())
			p.outputs = append(p.outputs, p.recent)
		}
		return nil
	}
	o.Addr, o.Token, o.Store = p.config.Admin, p.config.AdminToken, p.recent
	o.ReadTranscript = p.newTranscriptReader()
	o.Rules, o.ListPendingExchanges = describeRules(), p.listPendingExchanges
	server, err := admin.Listen(o)
	if errors.As(err, new(*net.OpError)) && p.config.AdminIsDefault {
		// A second proxy on one machine must not fail because the default admin port is in use.
		p.console.Warnf("%s is in use, so the web UI gets another port", o.Addr)
		o.Addr = "127.0.0.1:0"
		server, err = admin.Listen(o)
	}
	if err != nil {
		return fmt.Errorf("--admin: %w", err)
	}
	p.recent, p.webUIURL = server.Store, server.GetURL()
	p.outputs = append(p.outputs, server)
	p.closeAdmin = server.Close
	return nil
}

func (p *pipeline) listPendingExchanges() (pending []*finding.Exchange) {
	p.mu.Lock()
	engines := slices.Clone(p.engines)
	p.mu.Unlock()
	for _, e := range engines {
		pending = append(pending, e.ListPendingExchanges()...)
	}
	return pending
}

// serveWebUIUntilDone blocks until ctx ends if the web UI is being served.
func (p *pipeline) serveWebUIUntilDone(ctx context.Context) {
	if p.webUIURL != "" {
		p.console.Infof("the web UI page is at %s until you interrupt", p.webUIURL)
		<-ctx.Done()
	}
}

func (s *service) startAdmin() error {
	o := admin.Options{
		TLS: s.listenerTLS, Live: true, BuildReport: s.getOverview, CheckReady: s.checkReady,
		History: s.history, GetRuleCounts: s.history.GetRuleCounts, Peers: s.peers,
	}
	if s.metrics != nil {
		o.Handlers = map[string]http.Handler{"/metrics": s.metrics}
	}
	return s.openAdmin(o)
}

func (s *service) checkReady() error {
	if !s.accepting.Load() {
		return errors.New("the proxy is starting or draining")
	}
	return nil
}
