package proxy

import (
	"maps"
	"net/http"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/wire/upstream"
)

// An exchange is the part of a request and its response that is common to HTTP/1 and HTTP/2. Each read gets one
// timestamp, is observed, and only then is forwarded, so that the client's reaction is never observed first.
type exchange struct {
	proxy *Proxy
	route route
	tap   safeTap
}

// begin starts the observation, if the server is inspected. request needs Start, Method, Proto and Header.
func (x *exchange) begin(request *traffic.Request) {
	server, options := x.route.server, &x.proxy.opts
	if !server.isInspected {
		x.proxy.reportUninspected(server.address)
		return
	}
	request.ID, request.Scheme, request.Host, request.Target = traffic.NewID(), server.scheme, server.authority, x.route.target
	if x.route.host != server.authority {
		request.VirtualHost = x.route.host
	}
	request.HiddenCredentials = server.scheme == "https" && options.Connector.HasClientCertificate()
	x.tap.logPanic, x.tap.stalls = x.proxy.logPanic, &x.proxy.stalls
	x.tap.begin(options.Observer, request)
}

// getClientHeader returns header, or a copy of it if its Location must be mapped.
func (x *exchange) getClientHeader(header http.Header) http.Header {
	if location := x.route.mapLocation(header); location != "" {
		header = maps.Clone(header)
		header["Location"] = []string{location}
	}
	return header
}

// endObservation ends the observation now. err is the cause of a traffic.Reset. Errors that result from Shutdown
// are attributed to neither peer.
func (x *exchange) endObservation(ending traffic.Ending, err error) {
	end := traffic.End{At: time.Now(), Ending: ending}
	if x.proxy.alive.Err() != nil {
		end.Ending = traffic.Aborted
	} else if ending == traffic.Reset {
		end.Cause = upstream.DescribeError(err)
	}
	x.tap.end(end)
}

// endUnreachable ends the observation of a request that got no response because of err.
func (x *exchange) endUnreachable(err error) errorResponse {
	server := x.route.server
	response, cause := describeUnreachable(server.scheme+"://"+server.authority, err)
	x.tap.end(traffic.End{At: time.Now(), Ending: traffic.Unreachable, Cause: cause})
	if !server.isInspected {
		x.proxy.noticef("%s", cause)
	}
	return response
}
