package proxy

import (
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// isHopByHop reports whether a header concerns one connection only. connection is the message's Connection header.
func isHopByHop(name string, connection []string) bool {
	switch name {
	case "Connection", "Proxy-Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization",
		"Te", "Transfer-Encoding", "Upgrade":
		return true
	}
	return httpguts.HeaderValuesContainsToken(connection, name)
}

// copyEndToEnd shares the values, which nobody changes.
func copyEndToEnd(dst, src http.Header) {
	connection := src["Connection"]
	for name, values := range src {
		if !isHopByHop(name, connection) {
			dst[name] = values
		}
	}
}

// buildUpstreamHeader returns the header to send for the client's, which observers
// hold and so is never changed. Most requests need no copy.
func buildUpstreamHeader(sent http.Header) http.Header {
	agents := sent["User-Agent"]
	hasOneAgent := len(agents) == 1 && agents[0] != ""
	if hasOneAgent && !hasHopByHop(sent) {
		return sent
	}
	h := make(http.Header, len(sent)+1)
	copyEndToEnd(h, sent)
	if httpguts.HeaderValuesContainsToken(sent["Te"], "trailers") {
		h["Te"] = []string{"trailers"}
	}
	if !hasOneAgent || h["User-Agent"] == nil {
		// net/http would drop an empty or second value, and fill in a missing one.
		hideFromTransport(h, "User-Agent")
		h["User-Agent"] = nil
	}
	return h
}

func hasHopByHop(h http.Header) bool {
	for name := range h {
		if isHopByHop(name, nil) {
			return true
		}
	}
	return false
}

// hideFromTransport renames a header in lower case. It means the same to a
// server, but http.Transport no longer acts on it.
func hideFromTransport(h http.Header, name string) {
	if values, ok := h[name]; ok {
		delete(h, name)
		h[strings.ToLower(name)] = values
	}
}
