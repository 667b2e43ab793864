package diagnose

import (
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/platform/outfile"
	"github.com/uhp-probe/uhp-probe/internal/wire/streamtiming"
)

// Verdict is a diagnosis in one word.
type Verdict string

// The verdicts.
const (
	VerdictBuffered   Verdict = "held"
	VerdictTruncated  Verdict = "cut"
	VerdictUnbuffered Verdict = "flowing"
	VerdictAgentIdle  Verdict = "quiet"
	VerdictUndecided  Verdict = "undecided"
	VerdictFailed     Verdict = "failed"
)

// Segment is a part of the network path. If Inner is empty, it extends from Outer to the server.
type Segment struct{ Outer, Inner string }

// MarshalJSON writes [outer, inner], where inner may be null.
func (s Segment) MarshalJSON() ([]byte, error) {
	return json.Marshal([]*string{&s.Outer, selectValue(s.Inner == "", nil, &s.Inner)}, outfile.JSONOptions)
}

// FaultySegment is a segment that buffers or truncates streams.
type FaultySegment struct {
	Verdict   Verdict            `json:"verdict"`
	Between   Segment            `json:"held_between"`
	Cause     streamtiming.Cause `json:"cause"`
	Condition string             `json:"condition,omitempty"`
	// Products are those detected within Between that have a remediation for Cause.
	Products []string `json:"products"`
	Evidence []string `json:"evidence"`
	Fix      string   `json:"fix"`
}

func (c *FaultySegment) formatSummary() string {
	location := "between " + c.Between.Outer + " and " + c.Between.Inner
	if c.Between.Inner == "" {
		location = "at " + c.Between.Outer + " or behind it"
	}
	return "The stream is " + string(c.Verdict) + " " + location + selectValue(c.Condition == "", "", ", "+c.Condition) + "."
}

// Result is a diagnosis. Between, Cause and Fix are those of the first faulty segment.
type Result struct {
	Verdict Verdict             `json:"verdict"`
	Between *Segment            `json:"held_between"`
	Cause   *streamtiming.Cause `json:"cause"`
	Summary string              `json:"summary"`
	Fix     string              `json:"fix"`
	// FaultySegments are in the order in which to fix them, usually from the innermost to the outermost.
	FaultySegments []FaultySegment `json:"culprits"`
	Notes          []string        `json:"notes"`

	points []*point
}

func (r *Result) addNote(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// reportFirstSegment copies the first faulty segment to the top-level fields.
func (r *Result) reportFirstSegment() {
	c := &r.FaultySegments[0]
	r.Verdict, r.Between, r.Cause, r.Summary, r.Fix = c.Verdict, &c.Between, &c.Cause, c.formatSummary(), c.Fix
	if c.Between.Inner == "" && c.Between.Outer == r.points[len(r.points)-1].name {
		r.addNote("If %s is the server itself, the fault is the server's. If not, a second address behind it would tell the two apart: "+
			"if the stream flows there, a hop in between is at fault.", c.Between.Outer)
	}
}

// GetExitStatus returns 1 if the stream is buffered or truncated, 2 if the diagnosis failed, and otherwise 0.
func (r *Result) GetExitStatus() int {
	return map[Verdict]int{VerdictBuffered: 1, VerdictTruncated: 1, VerdictFailed: 2}[r.Verdict]
}

// WriteJSON writes r to path as JSON.
func (r *Result) WriteJSON(path string) error {
	return outfile.WriteJSON(path, r)
}
