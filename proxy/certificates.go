package proxy

import (
	"crypto/tls"
	"net"
	"sync"
	"time"

	"github.com/elazarl/goproxy"

	"github.com/uhp-probe/uhp-probe/proxy/ca"
)

// certificateCache holds a TLS configuration for each intercepted host. Options.Intercept bounds their number.
type certificateCache struct {
	stateDir string

	mu        sync.Mutex
	authority *ca.Authority
	byHost    map[string]*tls.Config
}

// loadAuthority retries after a failure, so that a repaired state directory needs no restart.
func (l *certificateCache) loadAuthority() (err error) {
	if l.authority == nil {
		l.authority, err = ca.Load(l.stateDir)
		l.byHost = map[string]*tls.Config{}
	}
	return err
}

func (l *certificateCache) getTLSConfig(host string, ctx *goproxy.ProxyCtx) (*tls.Config, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.loadAuthority(); err != nil {
		return nil, err
	}
	if known := l.byHost[host]; known != nil && time.Until(known.Certificates[0].Leaf.NotAfter) > 24*time.Hour {
		return known, nil
	}
	signed, err := goproxy.TLSConfigFromCA(&l.authority.KeyPair)(net.JoinHostPort(host, "443"), ctx)
	if err != nil {
		return nil, err
	}
	l.byHost[host] = newServerTLSConfig(signed.Certificates)
	return l.byHost[host], nil
}
