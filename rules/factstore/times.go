package factstore

import (
	"reflect"
	"sync"
	"time"
)

// timeField is a time.Time field of a fact. Its tag `bound:"lower"` or `bound:"upper"` gives the direction in
// which clock uncertainty moves it, so that the fact stays true.
type timeField struct {
	index     []int
	direction time.Duration
}

var timeFields sync.Map // of reflect.Type to []timeField

func getTimeFields(t reflect.Type) []timeField {
	if cached, ok := timeFields.Load(t); ok {
		return cached.([]timeField)
	}
	var fields []timeField
	for _, f := range reflect.VisibleFields(t) {
		if f.Type == reflect.TypeFor[time.Time]() {
			fields = append(fields, timeField{f.Index, map[string]time.Duration{"lower": -1, "upper": 1}[f.Tag.Get("bound")]})
		}
	}
	timeFields.Store(t, fields)
	return fields
}

func forEachTime(f Fact, visit func(t *time.Time, direction time.Duration)) {
	v := reflect.ValueOf(f).Elem()
	for _, field := range getTimeFields(v.Type()) {
		if t := v.FieldByIndex(field.index).Addr().Interface().(*time.Time); !t.IsZero() {
			visit(t, field.direction)
		}
	}
}

// ShiftTimes converts every time in a decoded fact to a clock that is ahead by offset, and widens its bounds by
// uncertainty.
func ShiftTimes(f Fact, offset, uncertainty time.Duration) {
	forEachTime(f, func(t *time.Time, direction time.Duration) { *t = t.Add(offset + direction*uncertainty) })
}

// GetEarliestTime returns the earliest non-zero time in f, such as the start of the request of a streamed task.
func GetEarliestTime(f Fact) time.Time {
	earliest := f.GetMetadata().At
	forEachTime(f, func(t *time.Time, _ time.Duration) {
		if t.Before(earliest) {
			earliest = *t
		}
	})
	return earliest
}
