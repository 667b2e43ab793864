package engine

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// shareLinkPlaceholder replaces a share link in every output, because the link grants access to its session.
const shareLinkPlaceholder = "/{share-link}"

// shareLinks has the links that servers have returned, by the hash of their request target.
var shareLinks = &Cache[*ShareLink]{Size: 1 << 14}

// ShareLink is a route that the engine learns from a Share object.
type ShareLink struct {
	// Key is a hash of the link. It is 0 for a path that is only redacted: a link that was resolved against the
	// wrong base, or a path that may be another replica's link.
	Key       factstore.Key
	SessionID string
	version   string
}

// LookUpShareLink returns the key of the link in a Share object, or 0, and whether an earlier Share had that link.
func (x *Exchange) LookUpShareLink(share jsondoc.Value) (key factstore.Key, isKnown bool) {
	target, _ := resolveShareLink(x.Route.Base, share.Get("url").GetText())
	if target == "" || x.GetPathID() == "" {
		return 0, false
	}
	return x.NewKey("share-link", target), x.findShareLink(target) != nil
}

func (x *Exchange) recordShareLink(share jsondoc.Value) {
	target, wrongTarget := resolveShareLink(x.Route.Base, share.Get("url").GetText())
	if target == "" || x.GetPathID() == "" {
		return
	}
	links, key := x.engine.getCache(shareLinks), x.NewKey("share-link", target)
	links.Add(key, &ShareLink{Key: key, SessionID: x.GetPathID(), version: x.Source.Version})
	links.ContainsOrAdd(x.NewKey("share-link", wrongTarget), new(ShareLink))
}

// resolveShareLink returns the request target of link, and the target that results from the wrong base.
func resolveShareLink(base, link string) (target, wrongTarget string) {
	u, err := url.Parse(link)
	// A fragment is not sent to the server, so the path before it is the same for all sessions.
	if err != nil || u.Fragment != "" || strings.Trim(u.Path, "/")+u.RawQuery == "" {
		return "", ""
	}
	absolutePath := "/" + strings.TrimPrefix(strings.TrimPrefix(u.RequestURI(), "./"), "/")
	switch {
	case u.Host != "":
		return absolutePath, absolutePath
	case strings.HasPrefix(absolutePath, base+"/"):
		return absolutePath, base + absolutePath
	}
	return base + absolutePath, absolutePath
}

// matchShareLink redacts a request to a share link, or to a path below one, before any hook can output it.
func (x *Exchange) matchShareLink() {
	const maxDepth = 6
	// The two most frequent routes are not looked up.
	if x.Route.Op == uhp.CreateTask || x.Route.Op == uhp.GetTask {
		return
	}
	path, _, _ := strings.Cut(x.Request.Target, "?")
	link, isGet := x.findShareLink(x.Request.Target), x.Request.Method == http.MethodGet
	x.OpensShareLink = link != nil && link.Key != 0 && isGet
	for depth := 0; link == nil && path != "" && depth <= maxDepth; depth++ {
		link = x.findShareLink(path)
		path = path[:max(0, strings.LastIndexByte(path, '/'))]
	}
	// Another replica may have observed the creation of this link.
	if link == nil && isGet && x.Route.ID != "" && x.IsAnonymous() && x.engine.config.Store.IsShared() {
		link = new(ShareLink)
	}
	if link == nil {
		return
	}
	x.ShareLink, x.Source.Path = link, shareLinkPlaceholder
	// If the link matches a route, its secret is in the ID segment, and IDs are stored in facts.
	if x.Route.ID != "" && x.GetPathID() != link.SessionID {
		x.Route.ID = shareLinkPlaceholder
	}
}

func (x *Exchange) findShareLink(target string) *ShareLink {
	link, _ := x.engine.getCache(shareLinks).Get(x.NewKey("share-link", target))
	return link
}
