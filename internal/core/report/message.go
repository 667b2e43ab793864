package report

import (
	"strconv"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// formatMessage returns the headers and the body of m. Each has no Text if it is unknown, as when m is nil.
func formatMessage(m *finding.Message) (headers, body Detail) {
	if m == nil {
		return Detail{}, Detail{}
	}
	var fields []string
	if m.ContentType != "" {
		fields = append(fields, "Content-Type: "+m.ContentType)
	}
	for _, h := range m.Headers {
		fields = append(fields, h.Name+": "+h.Value)
	}
	headers, body = Detail{Label: string(m.Side), Text: strings.Join(fields, " · ")}, Detail{Label: "body", Text: m.Body}
	if m.Event > 0 {
		body = Detail{Label: "event", Text: "#" + strconv.Itoa(m.Event) + " " + m.Body}
	}
	return headers, body
}
