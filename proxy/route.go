package proxy

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/wire/http1"
)

// A route is where and how a request is forwarded.
type route struct {
	server *origin
	// host and target are the Host field and the raw path and query to send.
	host, target string
	// proxyScheme and proxyHost are the origin by which a client of the reverse proxy reached it.
	proxyScheme, proxyHost string
}

// A rejection is the response to a request that is not forwarded, and the line for the operator.
type rejection struct {
	response errorResponse
	cause    string
}

// routeRequest selects the proxy mode and the server for a request other than CONNECT.
func (p *Proxy) routeRequest(client *clientConn, target, host string, header http.Header) (route, *rejection) {
	scheme, authority, target := http1.SplitAbsoluteTarget(target)
	if scheme != "" {
		host = authority[strings.LastIndexByte(authority, '@')+1:]
	}
	selected := route{server: p.hosts.upstream, host: host, target: target}
	switch {
	case exceedsHopLimit(header):
		return selected, &rejection{looped, fmt.Sprintf("the request has passed more than %d proxies, so the upstream leads back to this one", maxHops)}
	case !strings.HasPrefix(target, "/") && target != "*":
		// A server could read a host from any other form.
		return selected, &rejection{badTarget, "the request target is neither a path nor an http:// or https:// URL"}
	case client.tunnel != nil:
		// Only the CONNECT target is dialled, whatever the request names. Off loopback, Host must not select
		// another virtual host at that address either.
		selected.server = client.tunnel
		if !client.isLoopback && !p.opts.PreserveHost {
			selected.host = selected.server.authority
		}
	case scheme != "":
		address, rejected := p.authorizeTarget(client, scheme, host)
		if rejected != nil {
			return selected, rejected
		}
		selected.server = p.hosts.getOrigin(scheme, address)
	case selected.server == nil:
		return selected, &rejection{noUpstream, "there is no --upstream, so this port serves only as a forward proxy"}
	default:
		selected.proxyScheme, selected.proxyHost = "http", host
		if p.opts.ListenerTLS != nil {
			selected.proxyScheme = "https"
		}
		if host == "" {
			selected.proxyHost = client.LocalAddr().String()
		}
		if !p.opts.PreserveHost {
			selected.host = selected.server.authority
		}
	}
	return selected, nil
}

// authorizeTarget returns the target of a forward proxy request if it is allowed. scheme is empty for CONNECT.
func (p *Proxy) authorizeTarget(client *clientConn, scheme, authority string) (endpoint, *rejection) {
	port, isKnownScheme := defaultPorts[scheme]
	address, ok := parseEndpoint(authority, port)
	switch {
	case !ok || address.port == "" || scheme != "" && !isKnownScheme:
		return address, &rejection{badTarget, "the forward proxy takes CONNECT HOST:PORT, or an http:// or https:// URL"}
	case !client.isLoopback && !p.hosts.containsEndpoint(address):
		return address, &rejection{forbidden, fmt.Sprintf("%s is refused: off loopback, only --upstream and --intercept hosts can be reached", address)}
	}
	return address, nil
}

// admitRequest counts a request as in flight. Unless it is rejected, the caller must release p.inFlight.
func (p *Proxy) admitRequest() *rejection {
	if p.inFlight.TryAcquire(1) {
		return nil
	}
	return &rejection{overloaded, fmt.Sprintf(
		"%d requests are in flight, which is the limit; does the upstream lead back to this proxy?", p.opts.MaxConnections)}
}

// mapLocation returns the Location of a response with the upstream's origin replaced by that of the reverse proxy.
// It returns "" if the field needs no change.
func (r *route) mapLocation(header http.Header) string {
	locations := header["Location"]
	if r.proxyHost == "" || len(locations) != 1 {
		return ""
	}
	location, schemePrefix := locations[0], r.server.scheme+":"
	if len(location) > len(schemePrefix) && strings.EqualFold(location[:len(schemePrefix)], schemePrefix) {
		location = location[len(schemePrefix):]
	}
	authority, hasAuthority := strings.CutPrefix(location, "//")
	suffix := ""
	if index := strings.IndexAny(authority, "/?#"); index >= 0 {
		authority, suffix = authority[:index], authority[index:]
	}
	address, ok := parseEndpoint(authority, defaultPorts[r.server.scheme])
	if !hasAuthority || !ok || address != r.server.address {
		return ""
	}
	return r.proxyScheme + "://" + r.proxyHost + suffix
}
