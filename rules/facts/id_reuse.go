package facts

import (
	"slices"

	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// filterReusedTaskIDs returns history without the facts that predate a reuse of the task ID of f. A development
// server often restarts its ID counter at each launch.
func filterReusedTaskIDs(f factstore.Fact, history factstore.History) factstore.History {
	if taskFact, ok := f.(factstore.TaskFact); ok {
		if reuse := (TaskHistory{history, taskFact.GetTaskID()}).findIDReuse(); reuse != nil {
			history = slices.Clone(history)
			for i, facts := range history {
				history[i] = slices.DeleteFunc(slices.Clone(facts), func(old factstore.Fact) bool { return old.GetMetadata().At.Before(reuse.RequestedAt) })
			}
		}
	}
	return history
}

// findIDReuse returns the observation from the request that started the task if an earlier task had the same ID,
// or nil.
func (s TaskHistory) findIDReuse() *TaskObservation {
	var latest *TaskObservation
	for f := range factstore.SelectFacts[*TaskObservation](s.History) {
		if f.TaskID == s.TaskID && !f.RequestedAt.IsZero() && (latest == nil || f.RequestedAt.After(latest.RequestedAt)) {
			latest = f
		}
	}
	if latest == nil {
		return nil
	}
	isReused := factstore.ContainsFact(s.History, func(f factstore.TaskFact) bool {
		return f.GetTaskID() == s.TaskID && f.GetMetadata().At.Before(latest.RequestedAt)
	})
	isRetry := latest.IdempotencyKey != 0 && s.FindLatest(func(f *TaskObservation) bool {
		return f.IdempotencyKey == latest.IdempotencyKey && f.Source.Exchange != latest.Source.Exchange
	}) != nil
	if !isReused || isRetry {
		return nil
	}
	return latest
}
