package admin

import (
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/transcript"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestContentsMarkTheOffendingEventBeyondTheLimit(t *testing.T) {
	body := strings.Repeat("data: {}\n\n", maxEventCount+10) + `data: {"response":{"status":7}}` + "\n\n"
	x := &transcript.Exchange{Status: 200, Response: transcript.Message{Headers: [][2]string{{"Uhp-Version", "x"}}, Body: []byte(body)}}
	response := newExchangeContents(x, []*finding.Finding{
		{Rule: "member", Evidence: finding.Evidence{Path: "$.status", Message: &finding.Message{Event: maxEventCount + 11}}},
		{Rule: "header", Evidence: finding.Evidence{Path: "UHP-Version"}},
	}).Response

	testenv.AssertEqual(t, segment{"Uhp-Version: x\n", "header"}, response.Head[1])
	testenv.AssertEqual(t, maxEventCount+1, len(response.Events))
	testenv.AssertEqual(t, []segment{{Text: "{\n  \"response\": {\n    \"status\": "}, {"7", "member"}, {Text: "\n  }\n}"}}, response.Events[maxEventCount].Text)
	testenv.AssertContains(t, response.Notes[0], "omitted: 10.")
}
