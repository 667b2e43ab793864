package transcript

import (
	"slices"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestEventsHaveTheTimeOfTheirLastRead(t *testing.T) {
	var m Message
	for i, read := range []string{"event: a\r\ndata: 1\r\nda", "ta: 2\r\n\r\n", ": ping\n", "data: [DONE]\n\ndata:3\r\r", "data: unfinished\n"} {
		m.Body = append(m.Body, read...)
		m.Reads = append(m.Reads, Read{At: time.Duration(i), End: len(m.Body)})
	}
	testenv.AssertEqual(t, true, m.IsStream())
	testenv.AssertEqual(t, []Event{
		{At: 1, Number: 1, Lines: []string{"event: a"}, Data: []byte("1\n2")},
		{At: 2, Lines: []string{": ping"}},
		{At: 3, Data: []byte("[DONE]")},
		{At: 3, Number: 2, Data: []byte("3")},
		{At: 4, Lines: []string{"data: unfinished"}},
	}, slices.Collect(m.Events()))
}
