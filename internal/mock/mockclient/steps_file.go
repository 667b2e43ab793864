package mockclient

const uploadForm = "--demo\r\n" +
	"Content-Disposition: form-data; name=\"file\"; filename=\"notes.txt\"\r\n" +
	"Content-Type: text/plain\r\n\r\n" +
	"Some notes to summarise.\r\n" +
	"--demo--\r\n"

func uploadThenUse(c *client) {
	file := c.sendPost("/v1/files", []byte(uploadForm), header{"Content-Type", "multipart/form-data; boundary=demo"})
	c.createTask(object{"input": []object{{"role": "user", "content": []object{
		{"type": "input_text", "text": shortPrompt},
		{"type": "input_file", "file_id": c.requireString(file, "id")},
	}}}})
}

func formatContentPath(container, file string) string {
	return "/v1/containers/" + container + "/files/" + file + "/content"
}

// createArtifact runs a task that writes the named file, and returns the session path, container id and file id.
func (c *client) createArtifact(name string) (session, container, file string) {
	session = c.getSessionPath(c.createTask(object{"input": shortPrompt + " Then write a file named " + name}))
	listing := c.sendGet(session + "/files")
	return session, c.requireString(listing, "files.container_id"), c.requireString(listing, "files.id")
}

func newDownloadStep(name string) func(*client) {
	return func(c *client) {
		session, container, file := c.createArtifact(name)
		c.sendGet(formatContentPath(container, file))
		c.sendGet(session + "/files/archive")
	}
}

func newTraversalStep(fileID string) func(*client) {
	return func(c *client) {
		_, container, _ := c.createArtifact("notes.txt")
		c.sendGet(formatContentPath(container, fileID))
	}
}

func traverseToSibling(c *client) {
	_, sibling, file := c.createArtifact("private.txt")
	newTraversalStep("..%2f" + sibling + "%2f" + file)(c)
}
