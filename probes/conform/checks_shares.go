package conform

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// A shareLink describes a shared session. Its id and view grant access, so failure messages must not contain them.
type shareLink struct {
	sessionID, id string
	// view is the link's path and query, relative to the base URL.
	view string
	// viewResult is the response to a GET of view without a token.
	viewResult *httpResult
}

var shareSessionStep = &setupStep{dependencies: dependOn(blockingTaskStep), run: func(t *checkContext) {
	session := t.requireSessionID(t.blockingTask)
	share := t.shareSession(session)
	t.expectSchema("the share", uhp.ShareSchema, share)
	t.link = t.openLink(session, share)
}}

// defineShareChecks sets the fields common to the checks of the optional session_sharing capability.
func defineShareChecks(checks ...*check) []*check {
	for _, c := range checks {
		c.class, c.isLatestOnly, c.capability, c.requiresCapability = Full, true, "session_sharing", true
		c.spec = cmp.Or(c.spec, "sessions.md#5-session-sharing")
		if c.taskCount == 0 {
			c.serialGroup = shareGroup
		}
	}
	return checks
}

var shareChecks = defineShareChecks(
	&check{id: "R-01", title: "A share's link opens with no token", dependencies: dependOn(shareSessionStep),
		run: func(t *checkContext) string {
			t.expectTrue(t.expectOK(t.link.viewResult).Exists(), "the shared view", "JSON", "something else")
			return ""
		}},
	&check{id: "R-02", title: "A share reads back the same", dependencies: dependOn(shareSessionStep),
		run: func(t *checkContext) string {
			read := t.expectOK(t.sendGet(formatPath("/v1/sessions/{}/share", t.link.sessionID)))
			t.expectTrue(t.getViewPath(read) == t.link.view, "the share read back", "the link that was published", "another")
			id := read.Get("id").GetText()
			t.expectTrue(id == "" || id == t.link.id, "the share read back", "the id that was published", "another")
			return ""
		}},
	&check{id: "R-03", title: "A share's id is not a token", dependencies: dependOn(shareSessionStep),
		run: func(t *checkContext) string {
			// An unimplemented route rejects every token, so it proves nothing.
			served := slices.DeleteFunc([]string{"/v1/sessions", "/v1/responses", "/v1/harnesses"}, func(route string) bool { return !t.sendGet(route).IsSuccess() })
			if len(served) == 0 {
				t.skip("no route accepted the API key")
			}
			for _, route := range served {
				marker := probeid.ShareToken
				if t.sendGet(route, setInvalidToken).IsSuccess() {
					marker = probeid.Conform // the route accepts any token, so the share is not at fault
				}
				resp := t.sendGet(route, withToken(cmp.Or(t.link.id, path.Base(t.link.view))), withProbeID(marker))
				t.expectTrue(!resp.IsSuccess(), resp.label+" with the share's id as the token", "a refusal", resp.summarize())
			}
			return ""
		}},
	&check{id: "R-04", title: "A share's link permits no write", dependencies: dependOn(shareSessionStep),
		run: func(t *checkContext) string {
			view, _, _ := strings.Cut(t.requireOpenLink(t.link).view, "?")
			for _, write := range []string{"POST ", "PUT ", "PATCH ", "DELETE ", "POST /cancel", "POST /responses", "POST /files"} {
				method, suffix, _ := strings.Cut(write, " ")
				options := []requestOption{removeToken, withProbeID(probeid.ShareWrite)}
				if method != http.MethodDelete {
					options = append(options, withJSON(jsonObject{}))
				}
				resp := t.doRequest(method, strings.TrimRight(view, "/")+suffix, options...)
				t.expectTrue(!resp.IsSuccess(), method+" {link}"+suffix, "a refusal", resp.summarize())
			}
			return ""
		}},
	&check{id: "R-05", title: "A shared view holds no credential", dependencies: dependOn(shareSessionStep),
		run: func(t *checkContext) string {
			view, key := t.requireOpenLink(t.link).viewResult, t.opts.APIKey
			t.expectTrue(key == "" || !bytes.Contains(view.Body, []byte(key)), "the shared view", "no credential", "the API key")
			t.expectNoCredentials(view.ParseJSON())
			return ""
		}},
	&check{id: "R-06", title: "Revoking a share ends each of its links", dependencies: dependOn(shareSessionStep),
		run: func(t *checkContext) string {
			views := []string{t.requireOpenLink(t.link).view}
			// A second share request may return another link, and revocation must invalidate both.
			if secondShare := t.requestShare(t.link.sessionID); secondShare.Status == http.StatusOK && getShareURL(secondShare.ParseJSON()) != "" {
				views = slices.Compact(append(views, t.getViewPath(secondShare.ParseJSON())))
			}
			t.expectSuccess(t.revokeShare(t.link.sessionID))
			for _, view := range views {
				t.expectStatus(t.openView(view).labelAfter("revoking"), http.StatusNotFound, http.StatusGone)
			}
			return english.Plural(len(views), "link", "")
		}},
	&check{id: "R-07", spec: specDeleting, title: "A link dies with its session", taskCount: 1,
		run: func(t *checkContext) string {
			session := t.requireSessionID(t.requireStarted(t.startTask(nil)))
			share := t.shareSession(session)
			if getShareURL(share) == "" {
				t.skip("the share has no link; see R-01")
			}
			link := t.requireOpenLink(t.openLink(session, share))
			deletion := t.deleteSession(session)
			if deletion.IsRouteMissing() {
				t.skip("the session could not be deleted; see F-08")
			}
			t.expectSuccess(deletion)
			t.expectStatus(t.openView(link.view).labelAfter("deleting its session"), http.StatusNotFound, http.StatusGone)
			return ""
		}},
	&check{id: "R-08", title: "Sharing needs no request body", dependencies: dependOn(blockingTaskStep),
		run: func(t *checkContext) string {
			session := t.requireSessionID(t.blockingTask)
			resp := t.requestShare(session)
			if resp.IsRouteMissing() {
				t.skip("the server does not share sessions: %s", resp.summarize())
			}
			t.expectSuccess(resp)
			t.expectNonEmpty("the share", resp.ParseJSON(), "id", "url")
			t.revokeShare(session)
			return ""
		}},
)

func (t *checkContext) requestShare(session string, options ...requestOption) *httpResult {
	resp := t.doRequest(http.MethodPost, formatPath("/v1/sessions/{}/share", session), options...)
	share := resp.ParseJSON()
	t.secrets.add(getShareURL(share), share.Get("id").GetText())
	if link, err := url.Parse(getShareURL(share)); err == nil {
		t.secrets.add(path.Base(link.Path))
	}
	return resp
}

// shareSession retries with a request body if the server requires one, so that only R-08 fails for that.
func (t *checkContext) shareSession(session string) jsondoc.Value {
	resp := t.requestShare(session)
	if resp.Status == http.StatusBadRequest || resp.Status == http.StatusUnprocessableEntity {
		resp = t.requestShare(session, withJSON(jsonObject{"enabled": true}))
	}
	if resp.Status != http.StatusOK || !resp.ParseJSON().IsObject() {
		t.skip("the session could not be shared: %s", resp.summarize())
	}
	return resp.ParseJSON()
}

func (t *checkContext) revokeShare(session string) *httpResult {
	return t.doRequest(http.MethodDelete, formatPath("/v1/sessions/{}/share", session))
}

func (t *checkContext) openLink(session string, share jsondoc.Value) shareLink {
	view := t.getViewPath(share)
	return shareLink{sessionID: session, id: share.Get("id").GetText(), view: view, viewResult: t.openView(view)}
}

// getShareURL also accepts the member names that servers used before the protocol specified url.
func getShareURL(share jsondoc.Value) (link string) {
	for _, name := range []string{"url", "share_url", "href", "link", "location"} {
		link = cmp.Or(link, share.Get(name).GetText())
	}
	return link
}

// getViewPath returns the share's URL relative to the base URL. The URL may be absolute, or relative with or
// without the base path.
func (t *checkContext) getViewPath(share jsondoc.Value) string {
	link, err := url.Parse(getShareURL(share))
	t.expectTrue(err == nil && link.String() != "", "the share's url", "a link", "none")
	if link.Host != "" && !strings.EqualFold(link.Host, t.baseURL.Host) {
		t.skip("the shared view is on another host, %s", link.Host)
	}
	return "/" + strings.TrimPrefix(strings.TrimPrefix(link.RequestURI(), t.baseURL.EscapedPath()+"/"), "/")
}

func (t *checkContext) openView(view string) *httpResult {
	resp := t.sendGet(view, removeToken)
	resp.label = "the share's link"
	return resp
}

func (t *checkContext) requireOpenLink(link shareLink) shareLink {
	if link.viewResult.Status != http.StatusOK {
		t.skip("the link does not open; see R-01")
	}
	return link
}

// credentialNames are the member names that the official suite treats as credentials.
var credentialNames = []string{
	"access_token", "api_key", "apikey", "auth", "authorization", "credentials",
	"env", "headers", "password", "refresh_token", "secret", "token",
}

func (t *checkContext) expectNoCredentials(v jsondoc.Value) {
	for member := range v.All() {
		isNonEmpty := member.Len() > 0 || member.GetText() != "" || member.IsTrue() || member.GetKind() == jsondoc.Number && string(member.GetRaw()) != "0"
		if isNonEmpty && slices.Contains(credentialNames, strings.ToLower(string(member.GetName()))) {
			t.fail("the shared view", "no credential", "a value at "+member.GetPath())
		}
		t.expectNoCredentials(member)
	}
}
