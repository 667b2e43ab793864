package stream

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// trailingKeepAlive matches a keep-alive comment, or the name of a keep-alive event, at the end of a data line.
var trailingKeepAlive = regexp.MustCompile(`(?i): ?(?:heartbeat|keep[-_ ]?alive|ping)\b[^"]*$`)

// reportInvalidJSON reports the event at index, whose data is not JSON.
func reportInvalidJSON(c *engine.Check, index int, data []byte) {
	const maxKeepAliveSize = 100
	diagnostic := engine.Diagnostic{Cause: "not-json", Summary: fmt.Sprintf("The data of event %d is not JSON.", index)}
	line, _, _ := bytes.Cut(bytes.TrimSpace(data), []byte("\n"))
	if bytes.HasPrefix(line, []byte("{")) && !bytes.HasSuffix(line, []byte("}")) {
		// A hop that forwards reads instead of events does this too.
		diagnostic.Blame = finding.Upstream
		if trailingKeepAlive.Match(line[max(0, len(line)-maxKeepAliveSize):]) {
			diagnostic.Summary += " A keep-alive was written inside its data line."
			diagnostic.Fix = "Write a keep-alive only after the blank line that ends an event: use one writer or lock for both, and in a gateway forward whole events instead of reads."
		} else {
			diagnostic.Summary += " Its data line ends inside the object."
			diagnostic.Fix = "Write each event as one line of JSON with its newlines escaped, and let nothing else write to the stream before its blank line."
		}
	}
	c.Report(diagnostic)
}
