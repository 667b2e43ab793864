package admin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/transcript"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// The limits of one answer, which a browser has to render. Events that have a finding are exempt from the count.
const (
	maxTextBytes  = 256 << 10
	maxEventBytes = 4 << 10
	maxEventCount = 500
)

// exchangeContents is the answer of /api/exchanges/{id}/contents.
type exchangeContents struct {
	Request messageContents `json:"request"`
	// Response is nil if there was none.
	Response *messageContents `json:"response,omitzero"`
}

type messageContents struct {
	// Head has the start line and the headers.
	Head   []segment       `json:"head"`
	Body   []segment       `json:"body"`
	Events []eventContents `json:"events"`
	// Notes say what is omitted.
	Notes []string `json:"notes"`
}

type eventContents struct {
	Number int `json:"number,omitzero"`
	// At is nil if the file has no chunk times.
	At   *int64    `json:"at_us,omitzero"`
	Text []segment `json:"text"`
	// Rules lists the rules that have a finding in this event.
	Rules []string `json:"rules,omitempty"`
}

// segment is a part of a text. Rule is set if a finding of that rule refers to it.
type segment struct {
	Text string `json:"text"`
	Rule string `json:"rule,omitempty"`
}

func (s *Server) getRecordingStatus(*http.Request) (any, error) {
	return map[string]bool{"available": s.options.ReadTranscript != nil}, nil
}

func (s *Server) serveContents(w http.ResponseWriter, r *http.Request) {
	if s.options.ReadTranscript == nil {
		writeError(w, http.StatusNotFound, "this run has no recording; start it with --record")
		return
	}
	x, err := s.options.ReadTranscript(r.Context(), r.PathValue("id"))
	switch {
	case errors.Is(err, transcript.ErrNotFound):
		writeError(w, http.StatusNotFound, "the recording does not have this exchange")
	case errors.Is(err, context.Canceled):
	case err != nil:
		writeError(w, http.StatusServiceUnavailable, fmt.Sprintf("cannot read the recording: %v", err))
	default:
		// The recording can outlast the stored exchange. Nothing is marked then.
		stored, _ := s.getExchange(r)
		summary, _ := stored.(api.Exchange)
		writeJSON(w, http.StatusOK, newExchangeContents(x, summary.Findings))
	}
}

func newExchangeContents(x *transcript.Exchange, findings []*finding.Finding) exchangeContents {
	bySide := map[finding.Side][]*finding.Finding{}
	for _, f := range findings {
		side := finding.Response
		if f.Blame == finding.Client {
			side = finding.Request
		}
		bySide[side] = append(bySide[side], f)
	}
	contents := exchangeContents{Request: newMessageContents(x.Method+" "+x.Origin+x.Target, &x.Request, bySide[finding.Request], false)}
	if x.Status != 0 {
		startLine := fmt.Sprintf("%d %s", x.Status, http.StatusText(x.Status))
		contents.Response = new(newMessageContents(startLine, &x.Response, bySide[finding.Response], !x.Untimed))
	}
	return contents
}

func newMessageContents(startLine string, m *transcript.Message, findings []*finding.Finding, hasTimes bool) messageContents {
	contents := messageContents{Head: []segment{{Text: startLine + "\n"}}}
	for _, h := range m.Headers {
		line := segment{Text: h[0] + ": " + h[1] + "\n"}
		if i := slices.IndexFunc(findings, func(f *finding.Finding) bool { return http.CanonicalHeaderKey(f.Evidence.Path) == h[0] }); i >= 0 {
			line.Rule = findings[i].Rule
		}
		contents.Head = append(contents.Head, line)
	}
	switch {
	case m.IsStream():
		contents.addEvents(m, findings, hasTimes)
	case m.IsBinary():
		contents.Notes = append(contents.Notes, fmt.Sprintf("The body is %d bytes of binary data.", len(m.Body)))
	case len(m.Body) > 0:
		contents.Body = markMembers(transcript.IndentJSON(m.Body), findings, maxTextBytes)
	}
	if m.Omission != "" {
		contents.Notes = append(contents.Notes, "Incomplete: "+m.Omission+".")
	}
	return contents
}

func (c *messageContents) addEvents(m *transcript.Message, findings []*finding.Finding, hasTimes bool) {
	byEvent := map[int][]*finding.Finding{}
	for _, f := range findings {
		if message := f.Evidence.Message; message != nil && message.Event > 0 {
			byEvent[message.Event] = append(byEvent[message.Event], f)
		}
	}
	omittedCount := 0
	for event := range m.Events() {
		eventFindings := byEvent[event.Number]
		if len(c.Events) >= maxEventCount && eventFindings == nil {
			omittedCount++
			continue
		}
		contents, data, limit := eventContents{Number: event.Number}, event.Data, maxEventBytes
		if hasTimes {
			contents.At = new(event.At.Microseconds())
		}
		for _, f := range eventFindings {
			contents.Rules = append(contents.Rules, f.Rule)
		}
		if eventFindings != nil {
			data, limit = transcript.IndentJSON(data), maxTextBytes
		}
		var fields []byte
		for _, line := range event.Lines {
			fields = append(append(fields, line...), '\n')
		}
		contents.Text = slices.Concat(markMembers(fields, nil, maxEventBytes), markMembers(data, eventFindings, limit))
		c.Events = append(c.Events, contents)
	}
	if omittedCount > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("Later events without a finding are omitted: %d. uhp-probe show prints all.", omittedCount))
	}
}

// markMembers splits the first limit bytes of text at the JSON values that the paths of findings refer to. For an
// object or array, such as one that lacks the member, it marks only the opening bracket.
func markMembers(text []byte, findings []*finding.Finding, limit int) (segments []segment) {
	type mark struct {
		start, end int
		rule       string
	}
	var marks []mark
	if len(findings) > 0 {
		doc := jsondoc.AcquireDoc(nil)
		defer doc.Release()
		root, _ := doc.Parse(text) // a text that is not JSON has no member to mark
		for _, f := range findings {
			if values := uhp.FollowFindingPath(root, f.Evidence.Path); len(values) > 0 {
				start, end := values[len(values)-1].GetSpan()
				if text[start] == '{' || text[start] == '[' {
					end = start + 1
				}
				marks = append(marks, mark{start, end, f.Rule})
			}
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return a.start - b.start })
	offset, limit := 0, min(limit, len(text))
	addSegment := func(end int, rule string) {
		if end = min(end, limit); end > offset {
			segments, offset = append(segments, segment{string(text[offset:end]), rule}), end
		}
	}
	for _, m := range marks {
		addSegment(m.start, "")
		addSegment(m.end, m.rule)
	}
	if addSegment(limit, ""); limit < len(text) {
		segments = append(segments, segment{Text: fmt.Sprintf("… (%d more bytes)", len(text)-limit)})
	}
	return segments
}
