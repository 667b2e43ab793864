package facts

import (
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// SessionRead is a successful read of a session, its turns or its files.
type SessionRead struct {
	factstore.Metadata
	SessionID string `json:"Session"`
	// OriginID is the ID of the response that the session branched from, if branched_from names both it and its
	// session.
	OriginID string `json:"Origin,omitempty"`
	// HasAllTurns is set for an unpaginated list of turns. ImportedTurnCount counts the turns with "imported": true.
	HasAllTurns       bool `json:"AllTurns,omitzero"`
	ImportedTurnCount int  `json:"Imported,omitzero"`
}

func recordSessionRead(_ *engine.Check, x *engine.Exchange) {
	// A download has a container ID, which on many servers equals the session ID.
	id, body := x.GetPathID(), x.ResponseBody.JSON
	if id == "" || !x.IsSuccess() || x.HasNoBody() || x.IsErrorInSuccess() {
		return
	}
	f := &SessionRead{SessionID: id}
	if origin := body.Get("branched_from"); origin.Get("session_id").GetKind() == jsondoc.String {
		f.OriginID = engine.GetID(origin.Get("response_id"))
	}
	turns := body.Get("turns")
	switch op := x.Route.Op; {
	case op == uhp.GetSession && !body.IsObject(), op == uhp.ListTurns && turns.Len() == 0, op == uhp.ListFiles && body.Get("files").Len() == 0:
		return
	case op == uhp.ListTurns:
		f.HasAllTurns = !mayBePaginated(x, body)
		for turn := range turns.All() {
			if turn.Get("imported").IsTrue() {
				f.ImportedTurnCount++
			}
		}
	}
	f.Keys, f.DedupKey = []factstore.Key{x.NewKey("session", id)}, factstore.NewKey(id, x.Source.Route, "read")
	x.StoreFact(f)
}

// mayBePaginated reports whether list may be one of several pages, under any common pagination convention.
func mayBePaginated(x *engine.Exchange, list jsondoc.Value) bool {
	return strings.Contains(x.Request.Target, "?") || list.Get("has_more").IsTrue() || len(list.Get("next_cursor").Bytes()) > 0
}
