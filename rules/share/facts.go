package share

import (
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/engine"
	"github.com/uhp-probe/uhp-probe/rules/facts"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

type (
	// linkObservation is a response that returns the share link of a session.
	linkObservation struct {
		factstore.Metadata
		Link factstore.Key `json:"Link"`
		// WasKnown is set if this process had observed the link before. The fact store may have evicted that
		// observation.
		WasKnown bool `json:"Familiar,omitzero"`
	}
	// linkAccess is the response to a request for a share link without a credential header.
	linkAccess struct {
		factstore.Metadata
		Link    factstore.Key `json:"Link"`
		Session string        `json:"Session"`
		// IsHTML is set for text/html, and IsCached for a response with an Age header.
		IsHTML   bool `json:"Page,omitzero"`
		IsCached bool `json:"Cached,omitzero"`
	}
)

// linkOwner is the caller to which a link was returned.
type linkOwner struct {
	token  []byte
	caller factstore.Key
}

// linkOwners has the owner of each link, by the link's key.
var linkOwners = &engine.Cache[linkOwner]{Size: 1 << 14}

func recordShare(c *engine.Check, x *engine.Exchange, share jsondoc.Value) {
	link, isKnown := x.LookUpShareLink(share)
	if link == 0 {
		return
	}
	c.GetCache(linkOwners).Add(link, linkOwner{facts.GetTokenEcho(x).GetToken(), facts.NewCallerKey(x)})
	if !share.Get("enabled").IsFalse() {
		f := &linkObservation{Link: link, WasKnown: isKnown}
		f.Keys, f.DedupKey = []factstore.Key{x.NewKey("share", x.GetPathID())}, link^factstore.NewKey(x.Source.Route)
		x.StoreFact(f)
	}
}

func recordLinkAccess(_ *engine.Check, x *engine.Exchange) {
	// A credential in the query is part of the link, but one in a header may be the owner's.
	if !x.OpensShareLink || x.Request.HiddenCredentials || uhp.ExtractCredentials(x.Request.Header, "") != nil {
		return
	}
	link := x.ShareLink
	f := &linkAccess{Link: link.Key, Session: link.SessionID, IsHTML: x.MediaType == "text/html", IsCached: x.GetHeader("Age") != ""}
	f.Keys, f.Related = []factstore.Key{x.NewKey("share", f.Session)}, []factstore.Key{facts.NewHarnessDeletionsKey(x)}
	f.DedupKey = link.Key + factstore.Key(x.GetStatus())
	x.StoreFact(f)
}
