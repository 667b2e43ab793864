package uhp

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Route is the endpoint of a request and the variable parts of its path.
type Route struct {
	*Endpoint
	// Base is the path before /v1/, such as "/api/harness".
	Base string
	// ID and SubID are the first two variable parts of the path, as they were sent.
	ID, SubID string
}

const versionPrefix = "/v1/"

// maxPrefixMatches limits the cost of matching a path that repeats versionPrefix.
const maxPrefixMatches = 8

// EveryRoute is the route of a finding about the whole deployment, so that all its repeats have one key.
const EveryRoute = "*"

// HasDoubledPrefix reports whether the path has /v1/v1/. A base path may end in /v1, but more often the client
// added it twice.
func (r Route) HasDoubledPrefix() bool { return strings.HasSuffix(r.Base+"/", versionPrefix) }

// Any other method is labelled OTHER, which keeps the set of templates finite.
var methods = []string{
	http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch,
	http.MethodDelete, http.MethodHead, http.MethodOptions, "OTHER",
}

var unknownEndpoints, nonUHPEndpoints = newFallbackEndpoints(UnknownRoute, " /v1/{unknown}"), newFallbackEndpoints(NonUHP, " /{outside}")

func newFallbackEndpoints(op Op, path string) []*Endpoint {
	var byMethod []*Endpoint
	for _, method := range methods {
		byMethod = append(byMethod, &Endpoint{Op: op, Template: method + path})
	}
	return byMethod
}

func init() {
	for _, e := range endpoints {
		method, path, _ := strings.Cut(e.Template, " "+versionPrefix)
		e.method, e.segments = method, strings.Split(path, "/")
	}
}

// ListTemplates lists every value that a Route's Template can have.
func ListTemplates() []string {
	var all []string
	for _, e := range slices.Concat(endpoints, unknownEndpoints, nonUHPEndpoints) {
		all = append(all, e.Template)
	}
	return all
}

// MatchRoute returns the route of a request. target is the raw path and query. It is not normalized, because some
// rules look for dot segments.
func MatchRoute(method, target string) Route {
	path, _, _ := strings.Cut(target, "?")
	methodIndex := slices.Index(methods, method)
	if methodIndex < 0 {
		methodIndex = len(methods) - 1
	}
	best := Route{Endpoint: nonUHPEndpoints[methodIndex]}
	// The base path and a file path may also contain /v1/, so the first occurrence that matches a route is used.
	for offset, attempt := 0, 0; ; offset, attempt = offset+len(versionPrefix)-1, attempt+1 {
		next := strings.Index(path[offset:], versionPrefix)
		if next < 0 || attempt == maxPrefixMatches {
			return best
		}
		offset += next
		switch route, ok := matchEndpoint(method, path, offset); {
		case ok && route.ID != "v1":
			return route
		case ok:
			best = route // the ID "v1" may instead follow a base path such as /v1/harnesses
		case best.Op <= UnknownRoute:
			best = Route{Endpoint: unknownEndpoints[methodIndex], Base: path[:offset]}
		}
	}
}

// HasVersionSegment reports whether base contains /v1/ or ends in /v1.
func HasVersionSegment(base string) bool {
	return strings.Contains(base, versionPrefix) || Route{Base: base}.HasDoubledPrefix()
}

// ApplyBasePath returns a NonUHP route if r is unknown and its /v1/ is part of base, the server's base path.
// Otherwise it returns r.
func (r Route) ApplyBasePath(base string) Route {
	if r.Op == UnknownRoute && strings.HasPrefix(base+"/", r.Base+versionPrefix) {
		return Route{Endpoint: nonUHPEndpoints[slices.Index(unknownEndpoints, r.Endpoint)]}
	}
	return r
}

func matchEndpoint(method, path string, offset int) (Route, bool) {
	rest := path[offset+len(versionPrefix):]
	for _, e := range endpoints {
		if e.method != method {
			continue
		}
		if ids, ok := e.matchPath(rest); ok {
			return Route{Endpoint: e, Base: path[:offset], ID: ids[0], SubID: ids[1]}, true
		}
	}
	return Route{}, false
}

func (e *Endpoint) matchPath(rest string) (ids [2]string, ok bool) {
	if e.Op == Download || e.Op == Preview {
		return e.matchArtifact(rest)
	}
	idCount, hasMore := 0, true
	for _, expected := range e.segments {
		if !hasMore {
			return ids, false
		}
		var actual string
		if strings.HasSuffix(expected, "...}") {
			actual, hasMore = rest, false
		} else {
			actual, rest, hasMore = strings.Cut(rest, "/")
		}
		if expected[0] != '{' && actual != expected || actual == "" {
			return ids, false
		}
		if expected[0] == '{' && idCount < len(ids) {
			ids[idCount] = actual
			idCount++
		}
	}
	return ids, !hasMore
}

// matchArtifact allows slashes in both IDs, so that a path traversal attempt matches the route.
func (e *Endpoint) matchArtifact(rest string) (ids [2]string, ok bool) {
	rest, inContainers := strings.CutPrefix(rest, "containers/")
	last := strings.LastIndexByte(rest, '/')
	if !inContainers || last < 0 || rest[last+1:] != e.segments[len(e.segments)-1] {
		return ids, false
	}
	ids[0], ids[1], ok = strings.Cut(rest[:last], "/files/")
	return ids, ok && ids[0] != "" && ids[1] != ""
}

// UnescapeID returns id without percent-encoding, or unchanged if its encoding is invalid.
func UnescapeID(id string) string {
	if decoded, err := url.PathUnescape(id); err == nil {
		return decoded
	}
	return id
}

// IsPathTraversal reports whether id, after up to three rounds of percent-decoding, is an absolute path or has a
// ".." segment.
func IsPathTraversal(id string) bool {
	const maxDecodeRounds = 3
	for range maxDecodeRounds {
		id = separatorDecoder.Replace(id)
	}
	id = strings.ReplaceAll(id, `\`, "/")
	for segment := range strings.SplitSeq(id, "/") {
		// Some servers drop ";parameters" from a segment before they resolve it.
		if name, _, _ := strings.Cut(segment, ";"); name == ".." {
			return true
		}
	}
	return strings.HasPrefix(id, "/")
}

// Unlike url.PathUnescape, separatorDecoder tolerates an invalid escape elsewhere in the ID.
var separatorDecoder = strings.NewReplacer(
	"%2e", ".", "%2E", ".", "%2f", "/", "%2F", "/", "%5c", `\`, "%5C", `\`, "%25", "%")
