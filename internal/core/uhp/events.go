package uhp

import "github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"

// EventRole classifies event types by their function in a stream.
type EventRole uint8

// The roles.
const (
	// RoleUnknown is an event type that no version defines.
	RoleUnknown EventRole = iota
	RoleCreated
	RoleProgress
	RoleTerminal
	RoleItemAdded
	RoleItemDone
	// RoleItemPart is any other event that belongs to an output item.
	RoleItemPart
	// RoleDelta is a fragment of a text, and RoleTextDone is the complete text.
	RoleDelta
	RoleTextDone
	RoleError

	// RoleCount is the number of roles.
	RoleCount
)

// EventType is one type of stream event.
type EventType struct {
	Name string
	Role EventRole
	// Payload is the member that carries the event's content.
	Payload string
	// Channel distinguishes the texts of one item: "text", "arguments" or "summary".
	Channel string
	// Statuses lists the Response statuses that are valid in a terminal event of this type.
	Statuses []Status
	Schema   *Schema
}

var eventTypes = indexEvents(
	newEventType("response.created", RoleCreated, requireField("response", anyObject)),
	newEventType("response.in_progress", RoleProgress, allowField("response", anyObject)),
	newTerminalEventType("response.completed", Completed),
	newTerminalEventType("response.incomplete", Incomplete),
	newTerminalEventType("response.failed", Failed, Cancelled),
	newEventType("response.output_item.added", RoleItemAdded, requireField("item", outputItem), requireField("output_index", unsignedInteger)),
	newEventType("response.output_item.done", RoleItemDone, requireField("item", outputItem)),
	newEventType("response.content_part.added", RoleItemPart, requireField("part", contentPart)),
	newEventType("response.content_part.done", RoleItemPart, requireField("part", contentPart)),
	newEventType("response.reasoning_summary_part.added", RoleItemPart, requireField("part", contentPart)),
	newEventType("response.reasoning_summary_part.done", RoleItemPart, requireField("part", contentPart)),
	newEventType("response.output_text.annotation.added", RoleItemPart, requireField("annotation", annotation)),
	newEventType("response.output_text.delta", RoleDelta, requireField("delta", anyString)).setChannel("text"),
	newEventType("response.output_text.done", RoleTextDone, requireField("text", anyString)).setChannel("text"),
	newEventType("response.function_call_arguments.delta", RoleDelta, requireField("delta", anyString)).setChannel("arguments"),
	newEventType("response.function_call_arguments.done", RoleTextDone, requireField("arguments", anyString)).setChannel("arguments"),
	newEventType("response.reasoning_summary_text.delta", RoleDelta, requireField("delta", anyString)).setChannel("summary"),
	newEventType("error", RoleError, requireField("message", anyString), requireField("code", anyString), allowField("param", allowNull(anyString))),
)

var commonEventFields = []field{requireField("type", anyString), requireField("sequence_number", unsignedInteger)}

var unknownEventType = &EventType{Schema: newObject(commonEventFields...)}

// GetEventType returns the type of an event. It is never nil.
func GetEventType(event jsondoc.Value) *EventType {
	if t, known := eventTypes[string(event.Get("type").Bytes())]; known {
		return t
	}
	return unknownEventType
}

func newEventType(name string, role EventRole, payload ...field) *EventType {
	schema := newObject(commonEventFields...).extendObject(payload...).extendObject(
		allowField("item_id", anyString), allowField("output_index", unsignedInteger), allowField("content_index", unsignedInteger),
		allowField("summary_index", unsignedInteger), allowField("annotation_index", unsignedInteger))
	return &EventType{Name: name, Role: role, Payload: payload[0].name, Schema: schema}
}

// newTerminalEventType accepts any value for "response", because a separate rule validates it.
func newTerminalEventType(name string, statuses ...Status) *EventType {
	t := newEventType(name, RoleTerminal, allowField("response", anyValue))
	t.Statuses = statuses
	return t
}

func (t *EventType) setChannel(channel string) *EventType {
	t.Channel = channel
	return t
}

func indexEvents(types ...*EventType) map[string]*EventType {
	byName := map[string]*EventType{}
	for _, t := range types {
		byName[t.Name] = t
	}
	return byName
}

// IsTerminalEventType reports whether an event whose type is name ends its task.
func IsTerminalEventType(name string) bool {
	t := eventTypes[name]
	return t != nil && t.Role == RoleTerminal
}
