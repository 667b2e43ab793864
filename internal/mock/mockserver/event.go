package mockserver

import "encoding/json/jsontext"

// An event is a stream event. Faults edit it before Sequence is assigned.
type event struct {
	Type     string `json:"type,omitzero"`
	Sequence int    `json:"sequence_number"`
	Fields   object `json:",embed"`
}

// A frame is an encoded event, shared by all streams of the task.
type frame struct {
	eventType string
	sequence  int
	data      jsontext.Value
}

func (s *Server) emitEvent(t *task, eventType string, fields object) {
	events := []event{{Type: eventType, Fields: fields}}
	for _, f := range s.faults {
		if f.editEvent == nil {
			continue
		}
		var edited []event
		for _, e := range events {
			edited = append(edited, f.editEvent(e)...)
		}
		events = edited
	}
	for _, e := range events {
		if t.sequence == 5 && s.hasFault(streamSequence) {
			t.sequence++
		}
		e.Sequence = t.sequence
		t.sequence++
		encoded := frame{e.Type, e.Sequence, encodeJSON(e)}
		t.frames = append(t.frames, encoded)
		s.broadcastFrame(t, encoded)
	}
	close(t.progress)
	t.progress = make(chan struct{})
}

// openItem emits the event that adds item. Only one item is open at a time, so its index is len(t.output).

func (s *Server) openItem(t *task, item object) {
	s.emitEvent(t, "response.output_item.added", object{"output_index": len(t.output), "item": item})
}

func (s *Server) closeItem(t *task, item object) {
	s.emitEvent(t, "response.output_item.done", object{"output_index": len(t.output), "item": item})
	t.output = append(t.output, item)
}

func (s *Server) emitItemEvent(t *task, id, eventType string, fields object) {
	fields["item_id"], fields["output_index"] = id, len(t.output)
	s.emitEvent(t, eventType, fields)
}

func (s *Server) emitTextEvent(t *task, eventType string, fields object) {
	fields["content_index"] = 0
	s.emitItemEvent(t, t.messageID, eventType, fields)
}
