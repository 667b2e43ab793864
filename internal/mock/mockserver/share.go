package mockserver

import "net/http"

// buildShareDoc returns a share whose url is relative to the base URL, so that it works through a proxy.
func buildShareDoc(id string) object {
	return object{"id": id, "object": "session.share", "url": "/share/" + id, "enabled": true}
}

func (s *Server) createShare(c *requestContext, sess *session) *httpResponse {
	if len(c.body) == 0 && s.hasFault(shareNeedsBody) {
		return newInvalidInputResponse("The body must say whether sharing is enabled.")
	}
	if sess.shareID == "" {
		sess.shareID = newID("shr_")
		s.shares[sess.shareID] = sess
	}
	return newJSONResponse(buildShareDoc(sess.shareID))
}

func (s *Server) getShare(_ *requestContext, sess *session) *httpResponse {
	if sess.shareID == "" {
		return newErrorResponse(http.StatusNotFound, "session_not_found", "The session is not shared.")
	}
	return newJSONResponse(buildShareDoc(sess.shareID))
}

func (s *Server) revokeShare(_ *requestContext, sess *session) *httpResponse {
	if !s.hasFault(shareRevokeIgnored) {
		delete(s.shares, sess.shareID)
		sess.shareID = ""
	}
	return newDeletedResponse(sess.id)
}

func (s *Server) viewShare(c *requestContext) *httpResponse {
	sess := s.shares[c.pathParams[0]]
	if sess == nil {
		return newNotFoundResponse("session")
	}
	return newJSONResponse(object{"title": sess.title, "turns": s.buildTurns(sess)})
}

func (s *Server) writeShare(*requestContext) *httpResponse {
	if s.hasFault(shareWritable) {
		return newJSONResponse(object{"accepted": true})
	}
	r := newErrorResponse(http.StatusMethodNotAllowed, codeReadOnly, "A shared view is read-only.")
	r.header.Set("Allow", http.MethodGet)
	return r
}
