package app

import (
	"crypto/tls"
	"net/url"
	"os"
	"strings"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

func describeTarget(cfg *config.Config) string {
	if cfg.Upstream == nil {
		return strings.Join(cfg.Intercept, ", ")
	}
	return sanitize.RedactURL(cfg.Upstream.Scheme + "://" + cfg.Upstream.Host + getBasePath(cfg.Upstream))
}

func getBasePath(upstream *url.URL) string {
	if upstream == nil {
		return ""
	}
	return strings.TrimRight(upstream.EscapedPath(), "/")
}

// loadConnector returns the Connector for the inspected servers, and a function that reloads its certificates.
func loadConnector(cfg *config.Config) (connector upstream.Connector, reload func() error, err error) {
	if cfg.UpstreamProxy != nil {
		connector.SelectProxy = upstream.NewProxy(cfg.UpstreamProxy).SelectAlways
	}
	connector.GetTLSConfig, reload, err = upstream.LoadReloadableTLS(cfg.UpstreamCA, cfg.UpstreamCert, cfg.UpstreamKey)
	return connector, reload, err
}

// newPassthroughConnector returns the Connector for hosts that are not inspected. It has no client certificate.
func (s *service) newPassthroughConnector() upstream.Connector {
	connector := upstream.Connector{GetTLSConfig: func() *tls.Config { return &tls.Config{RootCAs: s.connector.GetTLSConfig().RootCAs} }}
	if s.hasSubprocess {
		// The command's proxy variables are replaced, so their original values apply here.
		connector.SelectProxy = upstream.NewEnvironmentSelector(os.Getenv)
	} else if u := s.config.UpstreamProxy; u != nil {
		// A loopback address would name the proxy's machine instead of this one.
		variables := map[string]string{"ALL_PROXY": u.String(), "NO_PROXY": "localhost,127.0.0.0/8,::1"}
		connector.SelectProxy = upstream.NewEnvironmentSelector(func(name string) string { return variables[name] })
	}
	return connector
}

func (s *service) renewUpstreamTLS() {
	if s.config.UpstreamCA+s.config.UpstreamCert == "" {
		return
	}
	if err := s.reloadUpstreamTLS(); err != nil {
		s.console.Warnf("kept the old upstream certificates: %v", err)
	} else {
		s.console.Infof("reloaded the upstream certificates")
	}
}
