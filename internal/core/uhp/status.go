package uhp

import "github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"

// Status is the state of a task.
type Status string

// The five statuses of every version.
const (
	InProgress Status = "in_progress"
	Completed  Status = "completed"
	Incomplete Status = "incomplete"
	Failed     Status = "failed"
	Cancelled  Status = "cancelled"
)

// IsTerminal reports whether s is a final status.
func (s Status) IsTerminal() bool { return s != "" && s != InProgress }

// GetStatus returns the status of a Response, or "" for an unknown value. Common non-standard values for a running
// task map to InProgress, so that they cause only one finding and the task can still be tracked.
func GetStatus(response jsondoc.Value) Status {
	switch string(response.Get("status").Bytes()) {
	case "in_progress", "running", "queued", "pending", "cancelling":
		return InProgress
	case "completed":
		return Completed
	case "incomplete":
		return Incomplete
	case "failed":
		return Failed
	case "cancelled":
		return Cancelled
	}
	return ""
}
