package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// rejectCrossOrigin prevents other sites in the user's browser from reading the admin listener.
func (s *Server) rejectCrossOrigin(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		switch origin := r.Header.Get("Origin"); {
		// DNS rebinding passes the Origin check, but does not give the other site the token.
		case s.options.Token == "" && !isLoopback(r.Host):
			writeError(w, http.StatusForbidden, "without a token, the Host must be localhost or a loopback address")
		case origin != "" && !strings.EqualFold(getOriginHost(origin), r.Host):
			writeError(w, http.StatusForbidden, "requests from another origin are rejected")
		default:
			next.ServeHTTP(w, r)
		}
	}
}

func isLoopback(hostPort string) bool {
	name := (&url.URL{Host: hostPort}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

func getOriginHost(origin string) string {
	_, host, _ := strings.Cut(origin, "://")
	return host
}

// requireToken accepts the token only in the Authorization header. A cookie would also be sent to the proxy's port
// on this host, and forwarded to the upstream.
func (s *Server) requireToken(next http.Handler) http.Handler {
	if s.options.Token == "" {
		return next
	}
	expected := sha256.Sum256([]byte(s.options.Token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		actual := sha256.Sum256([]byte(token))
		if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(actual[:], expected[:]) == 0 {
			w.Header().Set("WWW-Authenticate", `Bearer realm="uhp-probe"`)
			writeError(w, http.StatusUnauthorized, "the admin token is missing or wrong")
			return
		}
		next.ServeHTTP(w, r)
	})
}
