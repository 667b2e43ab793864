package replay

import (
	"fmt"

	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
)

// Result describes which parts of a file were replayed and which were skipped.
type Result struct {
	Format Format
	recording.PlaybackSummary
	// TruncatedLine is the line number at which a recording is truncated, or zero.
	TruncatedLine int
	// SkippedHosts lists the hosts in a HAR file that have no UHP traffic.
	SkippedHosts []string
	// CachedCount is the number of HAR entries that were served without a network request.
	CachedCount int
	// MissingBodyCount is the number of UHP exchanges for which a HAR file lacks a body.
	MissingBodyCount int
	// UnknownDurationCount is the number of exchanges for which a HAR file lacks the end time.
	UnknownDurationCount int
}

// GetWarnings returns one warning for each type of skipped or incomplete data. Text from the file is quoted, so the
// warnings are safe to print.
func (r Result) GetWarnings() []string {
	const maxListedHosts = 10
	var warnings []string
	addWarning := func(condition bool, format string, args ...any) {
		if condition {
			warnings = append(warnings, fmt.Sprintf(format, args...))
		}
	}
	addWarning(r.TruncatedLine > 0, "the recording is truncated at line %d (its recorder was killed or is still running); the preceding lines were replayed", r.TruncatedLine)
	addWarning(r.Unfinished > 0, "exchanges still open where the file ends, so their ending is not verified: %d", r.Unfinished)
	addWarning(r.Orphaned > 0, "exchanges skipped because they started in an earlier file (join the files with cat, oldest first): %d", r.Orphaned)
	addWarning(r.Format == HAR, "HAR has no chunk times, so timing rules are not verified")
	addWarning(len(r.SkippedHosts) > 0, "hosts skipped because they have no UHP traffic: %d, such as %.100q",
		len(r.SkippedHosts), r.SkippedHosts[:min(len(r.SkippedHosts), maxListedHosts)])
	addWarning(r.CachedCount > 0, "entries skipped because a cache, a service worker or a mock served them: %d", r.CachedCount)
	addWarning(r.MissingBodyCount > 0, "UHP exchanges whose body the export omits or truncates (export it with content, and keep attached files beside it): %d", r.MissingBodyCount)
	addWarning(r.UnknownDurationCount > 0, "entries without an end time, which are not compared with others (in Playwright, record with mode \"full\"): %d", r.UnknownDurationCount)
	return warnings
}
