package recording

import (
	"encoding/json/v2"
	"reflect"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

// fillValue sets every field in v, so that a field that AppendLine omits fails the test.
func fillValue(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Unix(1800000000, 120000).UTC()))
			return
		}
		for _, field := range v.Fields() {
			fillValue(field)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fallthrough
	case reflect.Array:
		fillValue(v.Index(0))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case reflect.String:
		v.SetString("a\"\n{é")
	case reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(7.125).Convert(v.Type()))
	}
}

func TestAppendLineEqualsMarshal(t *testing.T) {
	var full Exchange
	fillValue(reflect.ValueOf(&full).Elem())
	for _, x := range []Exchange{full, {}, {Request: Request{Body: []byte{}}, Response: Response{Headers: Headers{}, Chunks: []Chunk{}}}} {
		expected, err := json.Marshal(&x)
		testenv.RequireNoError(t, err)
		testenv.AssertEqual(t, string(expected)+"\n", string(x.AppendLine(nil)))
	}
}
