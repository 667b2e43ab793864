package console

import (
	"time"

	"go.uber.org/zap/zapcore"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
)

// LogScenario logs the title and findings of one demo scenario. Each finding takes one line, or is printed in full if
// isDetailed is true.
func (c *Console) LogScenario(title string, findings []*finding.Finding, isDetailed bool) {
	at := time.Now()
	c.enqueueEntry(&entry{kind: kindFinding, appendTo: func(out formatter, b []byte) []byte {
		if t, ok := out.(*textFormatter); ok {
			return t.appendScenario(b, title, findings, isDetailed)
		}
		b = out.appendNotice(b, at, zapcore.InfoLevel, title)
		for _, f := range findings {
			b = out.appendFinding(b, f)
		}
		return b
	}})
}

func (t *textFormatter) appendScenario(b []byte, title string, findings []*finding.Finding, isDetailed bool) []byte {
	t.endsWithBlankLine = false
	b = t.appendIndented(b, t.applyStyle(Dim, "lab  "), 5, Dim, title)
	if len(findings) == 0 {
		return append(b, "     "+t.applyStyle(Green, passSymbol+" no finding")+"\n"...)
	}
	for _, f := range findings {
		if isDetailed {
			b = t.appendFinding(b, f)
			continue
		}
		symbol, color := getSeverityStyle(f.Severity)
		b = t.appendWrapped(b, "     "+t.applyStyle(color, symbol+" "+f.Rule)+"  ", "       ", len(f.Rule)+9, Plain, f.Summary)
	}
	return b
}
