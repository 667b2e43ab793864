package mockserver

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	toolCallCount = 3
	// defaultLineCount produces a stream of about 45 KB, which fills several proxy buffers.
	defaultLineCount = 80
	// longTaskDuration exceeds the official suite's cancel timeout of 90 s.
	longTaskDuration = 2 * time.Minute
	// longTaskLineCount keeps the gaps between the events of a long task short.
	longTaskLineCount = 240
)

// Patterns in a prompt that control the task.
var (
	longTaskPattern  = regexp.MustCompile(`(?i)\bslowly\b`)
	durationPattern  = regexp.MustCompile(`(?i)\b(?:for|sleep) (\d{1,3}(?:\.\d+)?) seconds?\b`)
	writeFilePattern = regexp.MustCompile(`(?is)\b(?:write|create|save)\b.*\bfile\b`)
	failurePattern   = regexp.MustCompile(`(?i)\bfail on purpose\b`)
)

// planSteps returns the steps of t, spaced evenly over its duration.
func (s *Server) planSteps(c *requestContext, t *task) []step {
	duration, lineCount := s.getTaskLength(t)
	actions := []func(){func() { s.emitReasoning(t) }}
	for callIndex := range toolCallCount {
		actions = append(actions, func() { s.emitToolCall(t, callIndex) })
	}
	messageIndex := len(actions)
	actions = append(actions, func() { s.openMessage(t) })
	for _, line := range s.generateLines(c, lineCount) {
		actions = append(actions, func() { s.emitTextDelta(t, line) })
	}
	if s.hasFault(streamItemOrder) {
		actions[messageIndex], actions[messageIndex+1] = actions[messageIndex+1], actions[messageIndex]
	}
	basePath := c.basePath
	actions = append(actions, func() { s.completeTask(t, basePath) })

	steps := make([]step, len(actions))
	for i, action := range actions {
		offset := duration * time.Duration(i+1) / time.Duration(len(actions))
		if s.hasFault(wholeMessages) {
			offset = duration
		}
		if i >= messageIndex && t.request.Stream && (s.hasFault(streamSilent) || s.hasFault(streamIdleReset)) {
			offset += 4 * s.keepAlive
		}
		steps[i] = step{offset, action}
	}
	return s.applyTimeout(t, steps)
}

func (s *Server) getTaskLength(t *task) (duration time.Duration, lineCount int) {
	if m := durationPattern.FindStringSubmatch(t.prompt); m != nil {
		seconds, _ := strconv.ParseFloat(m[1], 64) // The pattern admits only numbers.
		return time.Duration(seconds * float64(time.Second)), defaultLineCount
	}
	if longTaskPattern.MatchString(t.prompt) {
		return longTaskDuration, longTaskLineCount
	}
	duration = s.taskDuration
	for _, f := range s.faults {
		if t.request.Stream {
			duration = max(duration, f.minStreamDuration)
		}
	}
	return duration, defaultLineCount
}

// applyTimeout replaces the steps that are due after timeout_seconds with one that ends t as incomplete.
func (s *Server) applyTimeout(t *task, steps []step) []step {
	seconds := t.request.TimeoutSeconds
	if seconds == nil {
		return steps
	}
	firstLateIndex := slices.IndexFunc(steps, func(next step) bool { return next.offset.Seconds() > float64(*seconds) })
	if firstLateIndex < 0 {
		return steps
	}
	return append(steps[:firstLateIndex], step{time.Duration(max(*seconds, 0)) * time.Second, func() { s.finishIncomplete(t, "timeout") }})
}

func (s *Server) generateLines(c *requestContext, lineCount int) []string {
	var lines []string
	if token := c.principal.token; s.hasFault(authEchoInStream) {
		lines = append(lines, "The token is "+token[:len(token)/2], token[len(token)/2:]+"\n")
	}
	for n := range lineCount {
		// Line lengths vary, as in real output, so that events are not mistaken for fixed-size blocks.
		lines = append(lines, fmt.Sprintf("Line %d of the lab's answer, %swritten without a model.\n", n+1, strings.Repeat("still ", n%5)))
	}
	return lines
}

func (s *Server) emitReasoning(t *task) {
	const summaryText = "Look at the workspace, then answer."
	id := newID("rs_")
	summary := object{"type": "summary_text", "text": summaryText}
	s.openItem(t, object{"id": id, "type": "reasoning", "status": "in_progress", "summary": []object{}})
	s.emitItemEvent(t, id, "response.reasoning_summary_part.added", object{"summary_index": 0, "part": object{"type": "summary_text", "text": ""}})
	s.emitItemEvent(t, id, "response.reasoning_summary_text.delta", object{"summary_index": 0, "delta": summaryText})
	s.emitItemEvent(t, id, "response.reasoning_summary_part.done", object{"summary_index": 0, "part": summary})
	s.closeItem(t, object{"id": id, "type": "reasoning", "status": "completed", "summary": []object{summary}})
}

func (s *Server) emitToolCall(t *task, callIndex int) {
	if limit := t.request.MaxStep; limit != nil && callIndex >= *limit && !s.hasFault(taskBudget) {
		s.finishIncomplete(t, "max_steps")
		return
	}
	id, callID := newID("fc_"), newID("call_")
	arguments := fmt.Sprintf(`{"path":"notes-%d.md"}`, callIndex+1)
	newToolCall := func(status, arguments string) object {
		return object{"id": id, "type": "function_call", "status": status, "call_id": callID, "name": "read_file", "arguments": arguments}
	}
	s.openItem(t, newToolCall("in_progress", ""))
	s.emitItemEvent(t, id, "response.function_call_arguments.delta", object{"delta": arguments})
	s.emitItemEvent(t, id, "response.function_call_arguments.done", object{"arguments": arguments})
	s.closeItem(t, newToolCall("completed", arguments))

	result := object{"id": newID("fco_"), "type": "function_call_output", "status": "completed", "call_id": callID, "output": "Nothing of note."}
	s.openItem(t, result)
	s.closeItem(t, result)
}

func (s *Server) openMessage(t *task) {
	t.isMessageOpen = true
	emptyMessage := t.buildMessage("in_progress")
	emptyMessage["content"] = []object{}
	s.openItem(t, emptyMessage)
	s.emitTextEvent(t, "response.content_part.added", object{"part": object{"type": "output_text", "text": "", "annotations": []object{}}})
}

func (s *Server) emitTextDelta(t *task, text string) {
	if limit := t.request.MaxOutputTokens; limit != nil && estimateTokenCount(t.text.String()) >= *limit {
		s.finishIncomplete(t, "max_output_tokens")
		return
	}
	t.text.WriteString(text)
	s.emitTextEvent(t, "response.output_text.delta", object{"delta": text})
}

func (s *Server) completeTask(t *task, basePath string) {
	if failurePattern.MatchString(t.prompt) {
		s.failTask(t, "harness_error", "The agent failed, as it was asked to.")
		return
	}
	if writeFilePattern.MatchString(t.prompt) {
		citation := t.writeArtifact().buildCitation(basePath)
		t.annotations = append(t.annotations, citation)
		s.emitTextEvent(t, "response.output_text.annotation.added", object{"annotation_index": 0, "annotation": citation})
	}
	s.finishTask(t, "completed")
}

func (s *Server) closeMessage(t *task) {
	s.emitTextEvent(t, "response.output_text.done", object{"text": t.text.String()})
	s.emitTextEvent(t, "response.content_part.done", object{"part": t.buildTextPart()})
	s.closeItem(t, t.buildMessage("completed"))
	t.isMessageOpen = false
}
