package active

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

var pathTemplates = map[uhp.Op]string{
	uhp.GetTask:    "/v1/responses/%s",
	uhp.GetHarness: "/v1/harnesses/%s",
	uhp.GetSession: "/v1/sessions/%s",
	uhp.ListTurns:  "/v1/sessions/%s/turns",
	uhp.ListFiles:  "/v1/sessions/%s/files",
	uhp.Download:   "/v1/containers/%s/files/%s/content",
}

const (
	discoveryPath = "/v1/uhp"
	harnessesPath = "/v1/harnesses"
)

// formatPath returns the path for op. An id from the traffic must satisfy isSafeID.
func formatPath(op uhp.Op, ids ...string) string {
	values := make([]any, len(ids))
	for i, id := range ids {
		values[i] = id
	}
	return fmt.Sprintf(pathTemplates[op], values...)
}

var safeIDPattern = regexp.MustCompile(`^[\w~=:@+-][\w~=:@+.-]*$`)

// isSafeID reports whether id remains one path segment however an intermediary decodes it. Escaping other ids is
// not enough, because an intermediary may unescape them and then resolve the path.
func isSafeID(id string) bool { return safeIDPattern.MatchString(id) && !strings.Contains(id, "..") }

func isSafeBasePath(base string) bool {
	return base == "" || base[0] == '/' && !uhp.IsPathTraversal(base[1:]) && !strings.Contains(base, "#")
}
