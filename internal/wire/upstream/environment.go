package upstream

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// NewEnvironmentSelector returns a Connector.SelectProxy that follows HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and
// NO_PROXY as curl does. Unlike net/http, curl also sends loopback addresses to the proxy.
func NewEnvironmentSelector(getenv func(string) string) func(scheme, address string) (*Proxy, error) {
	getVariable := func(name string) string {
		return strings.TrimSpace(cmp.Or(getenv(strings.ToLower(name)), getenv(name)))
	}
	proxies, errs := map[string]*Proxy{}, map[string]error{}
	for scheme, name := range map[string]string{"http": "HTTP_PROXY", "https": "HTTPS_PROXY"} {
		if getVariable(name) == "" {
			name = "ALL_PROXY"
		}
		text := getVariable(name)
		if text == "" {
			continue
		}
		if !strings.Contains(text, "://") {
			text = "http://" + text
		}
		// An invalid value fails each connection, because a direct one would bypass the user's proxy.
		if u, err := ParseProxyURL(text); err != nil {
			errs[scheme] = fmt.Errorf("%s: %w", name, err)
		} else {
			proxies[scheme] = newPassthroughProxy(u)
		}
	}
	exemptions := strings.Fields(strings.ReplaceAll(strings.ToLower(getVariable("NO_PROXY")), ",", " "))
	return func(scheme, address string) (*Proxy, error) {
		if slices.ContainsFunc(exemptions, func(pattern string) bool { return isExempt(pattern, address) }) {
			return nil, nil
		}
		return proxies[scheme], errs[scheme]
	}
}

// isExempt reports whether a NO_PROXY pattern covers address. A pattern is *, a CIDR prefix, or an IP address or a
// domain with an optional port. A domain covers its subdomains.
func isExempt(pattern, address string) bool {
	host, port, _ := net.SplitHostPort(strings.ToLower(address))
	ip, _ := netip.ParseAddr(host)
	if network, err := netip.ParsePrefix(pattern); err == nil {
		return network.Contains(ip)
	}
	if patternHost, patternPort, err := net.SplitHostPort(pattern); err == nil {
		if pattern = patternHost; patternPort != port {
			return false
		}
	}
	if pattern == "*" {
		return true
	}
	if ip.IsValid() {
		patternIP, _ := netip.ParseAddr(strings.Trim(pattern, "[]"))
		return patternIP == ip
	}
	return strings.HasSuffix("."+strings.TrimSuffix(host, "."), "."+strings.Trim(pattern, "*."))
}
