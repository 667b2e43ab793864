package mockclient

import "net/http"

func newHarnessStep(config object) func(*client) {
	return func(c *client) { c.sendPost("/v1/harnesses", config) }
}

func manageHarness(c *client) {
	config := object{
		"name": "Demo agent", "base": "lab", "disabled_tools": []string{"WebSearch"},
		"mcp_servers": []object{{"name": "search", "url": "https://search.invalid/mcp", "enabled": false}},
		"skills": []object{{"name": "style", "files": []object{
			{"path": "SKILL.md", "content": "Follow references/style.md."},
			{"path": "references/style.md", "content": "Be brief."},
		}}},
	}
	harness := "/v1/harnesses/" + c.requireString(c.sendPost("/v1/harnesses", config), "id")
	c.sendGet("/v1/harnesses")
	c.sendGet(harness)
	c.sendGet(harness + "/models")
	config["name"] = "Renamed agent"
	c.fetchJSON(http.MethodPut, harness, config)
	c.sendGet(harness + "/skills/style/files")
	c.sendDelete(harness)
	c.sendGet(harness)
}

func inspectSession(c *client) {
	session := c.getSessionPath(c.runShortTask())
	c.sendGet("/v1/sessions")
	c.sendGet(session)
	c.sendGet(session + "/turns")
	c.sendDelete(session)
	c.sendGet(session)
}

// createShare shares a new session, and returns the session path and the share object.
func (c *client) createShare() (session string, share object) {
	session = c.getSessionPath(c.runShortTask())
	share = c.sendPost(session+"/share", nil)
	c.sendGet(session + "/share")
	return session, share
}

func shareThenRead(c *client) { c.createShare() }

// readShareAroundDelete requests a share link before and after a DELETE of the session path plus suffix.
func (c *client) readShareAroundDelete(suffix string) {
	session, share := c.createShare()
	link := c.requireString(share, "url")
	c.sendGet(link, noToken)
	c.sendDelete(session + suffix)
	c.sendGet(link, noToken)
}

func shareThenRevoke(c *client) { c.readShareAroundDelete("/share") }

func shareThenDelete(c *client) { c.readShareAroundDelete("") }

func misuseShare(c *client) {
	_, share := c.createShare()
	c.sendPost(c.requireString(share, "url")+"/cancel", nil, noToken)
	c.sendGet("/v1/sessions", newBearerHeader(c.requireString(share, "id")))
}
