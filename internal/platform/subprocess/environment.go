package subprocess

import (
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// buildEnvironment returns inherited plus the variables that route clients through proxy. If a name occurs twice,
// os/exec uses the last entry.
func buildEnvironment(inherited []string, proxy Proxy, bundle string) []string {
	var env, noProxyEntries []string
	for _, entry := range inherited {
		switch name, value, _ := strings.Cut(entry, "="); strings.ToUpper(name) {
		case "NO_PROXY":
			noProxyEntries = append(noProxyEntries, strings.Fields(strings.ReplaceAll(value, ",", " "))...)
		case "HTTP_PROXY", "HTTPS_PROXY":
		default:
			env = append(env, entry)
		}
	}
	setBothCases := func(name, value string) {
		env = append(env, name+"="+value, strings.ToLower(name)+"="+value)
	}
	setBothCases("HTTP_PROXY", proxy.URL.String())
	setBothCases("HTTPS_PROXY", proxy.URL.String())

	direct, noProxyEntry := proxy.getDirectAddress()
	noProxyEntries = append(slices.DeleteFunc(noProxyEntries, proxy.isBypassedBy), noProxyEntry)
	slices.Sort(noProxyEntries)
	setBothCases("NO_PROXY", strings.Join(slices.Compact(noProxyEntries), ","))

	for _, name := range bundleVariables {
		env = append(env, name+"="+bundle)
	}
	env = append(env, "NODE_USE_ENV_PROXY=1")
	if proxy.Upstream != nil {
		env = append(env, "UHP_BASE_URL="+proxy.URL.Scheme+"://"+direct+strings.TrimRight(proxy.Upstream.EscapedPath(), "/"))
	}
	return env
}

// getDirectAddress returns the address for UHP_BASE_URL and its NO_PROXY entry. Without that entry, a client would
// ask the proxy to forward to itself. curl ignores ports in NO_PROXY, so the name must differ from every inspected
// host.
func (p Proxy) getDirectAddress() (address, noProxyEntry string) {
	names := []string{p.URL.Hostname()}
	if names[0] == "127.0.0.1" {
		names = append(names, "localhost")
	}
	for _, name := range names {
		if !p.isBypassedBy(name) {
			return net.JoinHostPort(name, p.URL.Port()), name
		}
	}
	return p.URL.Host, p.URL.Host
}

// isBypassedBy reports whether the NO_PROXY pattern would make an inspected host bypass the proxy.
func (p Proxy) isBypassedBy(pattern string) bool {
	var hosts []string
	if p.Upstream != nil {
		hosts = append(hosts, normalizeHostname(p.Upstream.Host))
	}
	for _, host := range p.Intercept {
		hosts = append(hosts, normalizeHostname(host))
	}
	return slices.ContainsFunc(hosts, func(host string) bool { return matchesNoProxy(pattern, host) })
}

func normalizeHostname(hostPort string) string {
	if _, err := netip.ParseAddr(hostPort); err == nil {
		return hostPort
	}
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}

// matchesNoProxy reports whether any client could match host with the NO_PROXY pattern. Clients differ, and the
// most permissive ones compare plain suffixes.
func matchesNoProxy(pattern, host string) bool {
	if network, err := netip.ParsePrefix(pattern); err == nil {
		address, _ := netip.ParseAddr(host)
		return network.Contains(address)
	}
	if _, afterScheme, ok := strings.Cut(pattern, "://"); ok {
		pattern = afterScheme
	}
	return strings.HasSuffix(host, strings.TrimLeft(normalizeHostname(pattern), "*."))
}
