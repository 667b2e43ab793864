package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// An endpoint is a host and port in canonical form, so that it is comparable.
type endpoint struct{ host, port string }

func (e endpoint) String() string { return net.JoinHostPort(e.host, e.port) }

// parseEndpoint reads HOST[:PORT].
func parseEndpoint(authority, defaultPort string) (endpoint, bool) {
	u := url.URL{Host: authority}
	e := endpoint{u.Hostname(), cmp.Or(u.Port(), defaultPort)}
	if _, err := netip.ParseAddr(authority); err == nil {
		// The last group of a bare IPv6 address is not a port.
		e = endpoint{authority, defaultPort}
	}
	if e.port != "" {
		port, err := strconv.ParseUint(e.port, 10, 16)
		if err != nil || port == 0 {
			return e, false
		}
		e.port = strconv.FormatUint(port, 10)
	}
	if ip, err := netip.ParseAddr(e.host); err == nil {
		e.host = ip.String()
		return e, true
	}
	host, err := idna.ToASCII(strings.ToLower(strings.TrimSuffix(e.host, ".")))
	e.host = host
	return e, err == nil && host != "" && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

// An origin is the server that a request goes to.
type origin struct {
	scheme, authority string
	address           endpoint
	// isInspected is set for the upstream and the intercepted hosts. Only they are inspected.
	isInspected bool
}

// inspectedHosts are the servers of Options.Upstream and Options.Intercept.
type inspectedHosts struct {
	upstream         *origin
	upstreamEndpoint endpoint
	// An intercepted endpoint without a port matches all ports.
	intercepted []endpoint
}

func parseInspectedHosts(upstream *url.URL, intercept []string) (inspectedHosts, error) {
	var hosts inspectedHosts
	if upstream == nil && len(intercept) == 0 {
		return hosts, errors.New("nothing to observe: give --upstream URL or --intercept HOST")
	}
	if upstream != nil {
		port, known := defaultPorts[upstream.Scheme]
		at, ok := parseEndpoint(upstream.Host, port)
		if !known || !ok {
			return hosts, errors.New("the upstream must be an http:// or https:// URL with a valid host and port")
		}
		if upstream.User != nil {
			return hosts, errors.New("the upstream URL must not hold credentials: the client sends its own")
		}
		hosts.upstream = &origin{upstream.Scheme, upstream.Host, at, true}
		hosts.upstreamEndpoint = at
	}
	for _, name := range intercept {
		at, ok := parseEndpoint(name, "")
		if !ok {
			return hosts, fmt.Errorf("cannot intercept %q: expected HOST or HOST:PORT, with no scheme, path or wildcard", name)
		}
		hosts.intercepted = append(hosts.intercepted, at)
	}
	return hosts, nil
}

func (h *inspectedHosts) containsEndpoint(at endpoint) bool {
	return at == h.upstreamEndpoint || slices.ContainsFunc(h.intercepted, func(e endpoint) bool {
		return e.host == at.host && (e.port == "" || e.port == at.port)
	})
}

// getOrigin returns the same name for a server in both proxy modes, so that its exchanges correlate.
func (h *inspectedHosts) getOrigin(scheme string, at endpoint) *origin {
	if at == h.upstreamEndpoint && scheme == h.upstream.scheme {
		return h.upstream
	}
	return &origin{scheme, strings.TrimSuffix(at.String(), ":"+defaultPorts[scheme]), at, h.containsEndpoint(at)}
}
