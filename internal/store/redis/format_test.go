package redis

import (
	"encoding/json/jsontext"
	"reflect"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/report"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// populateValue sets v, and everything in it, to a non-zero value. It fails the
// test for a field without a JSON name, whose Go name would be part of the format.
func populateValue(t *testing.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		if timestamp, ok := reflect.TypeAssert[*time.Time](v.Addr()); ok {
			*timestamp = time.Date(2027, 1, 2, 15, 4, 5, 6, time.UTC)
			return
		}
		for field, value := range v.Fields() {
			tag := field.Tag.Get("json")
			if !field.IsExported() || tag == "-" {
				continue
			}
			if !field.Anonymous && (tag == "" || tag[0] == ',') {
				t.Errorf("%s.%s has no JSON name", v.Type(), field.Name)
			}
			populateValue(t, value)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		populateValue(t, v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		populateValue(t, v.Index(0))
	case reflect.Map:
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		populateValue(t, key)
		populateValue(t, element)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, element)
	case reflect.String:
		v.SetString("text")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

// Replicas of different releases share one Redis. A field may be added to a
// golden file, but renaming one or changing its type needs a new key prefix.
func TestJSONFormatIsStable(t *testing.T) {
	for name, value := range map[string]any{"finding": new(sharedFinding), "evidence": new(sharedExchange), "report": new(report.Report)} {
		populateValue(t, reflect.ValueOf(value).Elem())
		encoded := jsontext.Value(encodeJSON(value))
		testenv.RequireNoError(t, encoded.Indent())
		testenv.AssertGolden(t, "testdata/"+name+".golden", string(encoded)+"\n")
	}
}
