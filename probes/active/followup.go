package active

import (
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/probeid"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
)

const (
	// disconnectDelay is long enough for a server to react to a disconnect, and short enough for the rule to
	// attribute the end of the task to it.
	disconnectDelay = 2500 * time.Millisecond
	// initialPollInterval is the delay after a cancel. It doubles after each poll, up to
	// CancelGrace/pollsPerGrace.
	initialPollInterval = time.Second
	pollsPerGrace       = 8
	// graceMargin puts the last poll after CancelGrace, even on the clock of another replica.
	graceMargin = time.Second
)

// taskState is the state of a task, as observed in client traffic. Prober.mu guards it.
type taskState struct {
	hasEnded, isUnstored bool
	// isStreaming is set while the client has the task's stream open. lastReadAt is the time of its last
	// non-streaming read.
	isStreaming bool
	lastReadAt  time.Time
	// These are set once the corresponding follow-up job has started.
	hasCancelFollowUp, hasDisconnectFollowUp bool
}

// trackTask updates the state of a task, and starts a follow-up after a cancel or a client disconnect. p.mu must
// be held.
func (p *Prober) trackTask(trigger Trigger) {
	id := trigger.TaskID
	if id == "" && trigger.Kind == CancelAccepted {
		id, _ = p.sessionTasks.Get(newServerKey(trigger.Caller, trigger.SessionID))
	}
	if !isSafeID(id) {
		return
	}
	t, known := p.tasks.Get(newServerKey(trigger.Caller, id))
	if !known {
		t = new(taskState)
		p.tasks.Add(newServerKey(trigger.Caller, id), t)
	}
	t.isUnstored = t.isUnstored || trigger.IsUnstored
	t.hasEnded = t.hasEnded || trigger.Kind == TaskEnded
	if trigger.SessionID != "" && trigger.TaskID != "" && !t.hasEnded {
		p.sessionTasks.Add(newServerKey(trigger.Caller, trigger.SessionID), id)
	}

	needsFollowUp := !t.hasEnded && !t.isUnstored && !t.hasCancelFollowUp
	switch trigger.Kind {
	case TaskRunning:
		t.lastReadAt = trigger.At
	case StreamOpened:
		t.isStreaming = true
	case StreamAborted:
		t.isStreaming = false
	case StreamDisconnected:
		if t.isStreaming = false; needsFollowUp && !t.hasDisconnectFollowUp {
			t.hasDisconnectFollowUp = p.startJob(p.followUpPool, trigger.Caller, func(j *probeJob) error { return j.followUpDisconnect(id, t, trigger.At) })
		}
	case CancelAccepted:
		if needsFollowUp {
			t.hasCancelFollowUp = p.startJob(p.followUpPool, trigger.Caller, func(j *probeJob) error { return j.followUpCancel(id, t, trigger.At) })
		}
	}
}

func (j *probeJob) copyTaskState(t *taskState) taskState {
	j.mu.Lock()
	defer j.mu.Unlock()
	return *t
}

// followUpDisconnect reads the task once, unless the client has reconnected or read it.
func (j *probeJob) followUpDisconnect(id string, t *taskState, disconnectedAt time.Time) error {
	err := j.sleepUntil(disconnectedAt.Add(disconnectDelay))
	if state := j.copyTaskState(t); state.hasEnded || state.hasCancelFollowUp || state.isStreaming || state.lastReadAt.Sub(disconnectedAt) >= disconnectDelay/2 {
		return nil
	}
	if err == nil {
		_, err = j.pollTask(probeid.AfterDisconnect, id)
	}
	return err
}

// followUpCancel polls the task whenever the client does not, until it ends or is observed running after
// CancelGrace.
func (j *probeJob) followUpCancel(id string, t *taskState, cancelledAt time.Time) error {
	grace := j.opts.CancelGrace
	lastPollAt := cancelledAt.Add(grace + graceMargin)
	for interval, intervalStart := initialPollInterval, cancelledAt; ; interval, intervalStart = min(2*interval, max(grace/pollsPerGrace, initialPollInterval)), time.Now() {
		wakeAt := intervalStart.Add(interval)
		if wakeAt.After(lastPollAt) {
			wakeAt = lastPollAt
		}
		err := j.sleepUntil(wakeAt)
		state, isOverdue := j.copyTaskState(t), !time.Now().Before(lastPollAt)
		switch {
		case state.hasEnded:
			return nil
		case err != nil:
			return err
		// An idle or buffered stream proves nothing, so the last poll is always sent.
		case !isOverdue && (state.isStreaming || state.lastReadAt.After(intervalStart)):
			continue
		}
		result, err := j.pollTask(probeid.AfterCancel, id)
		if err != nil || result == pollFinished || result == pollRunning && isOverdue {
			return err
		}
	}
}

type pollResult int

const (
	pollInconclusive pollResult = iota
	pollRunning
	// pollFinished also covers a task that cannot be read, because another poll would not help.
	pollFinished
)

func (j *probeJob) pollTask(probe, id string) (pollResult, error) {
	// The hourly quota is consumed at the first request, because most follow-ups send none.
	if j.remainingRequests == maxRequestsPerJob {
		if err := j.consumeHourlyQuota(); err != nil {
			return pollInconclusive, err
		}
	}
	response, err := j.sendGet(probeRequest{probe: probe, path: formatPath(uhp.GetTask, id), header: j.caller.CloneHeader()})
	switch {
	case err != nil || !hasNon5xxStatus(response) && !j.opts.DryRun:
		return pollInconclusive, err
	case response.IsSuccess() && uhp.GetStatus(response.ParseJSON()) == uhp.InProgress:
		return pollRunning, nil
	}
	return pollFinished, nil
}
