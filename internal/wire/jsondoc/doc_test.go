package jsondoc

import (
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestGetChainsThroughMissingValues(t *testing.T) {
	root, err := new(Doc).Parse([]byte(` {"a": {"b": [1, 2.0, 2.5, {"\u0063": "x\ny"}]}, "t": false, "t": true, "n": null} `))
	if err != nil {
		t.Fatal(err)
	}
	var integers []int64
	var last Value
	for last = range root.Get("a").Get("b").All() {
		if n, ok := last.GetInt(); ok {
			integers = append(integers, n)
		}
	}
	if !reflect.DeepEqual(integers, []int64{1, 2}) {
		t.Errorf("integers = %v", integers)
	}
	if c := last.Get("c"); !c.EqualsString("x\ny") || c.GetPath() != "$.a.b[3].c" {
		t.Errorf("escaped member = %q at %s", c.GetText(), c.GetPath())
	}
	if !root.Get("t").IsTrue() {
		t.Error("Get did not return the last duplicate")
	}
	if n := root.Get("n"); !n.Exists() || n.IsSet() || n.Get("x").Get("y").Exists() || root.Get("A").Exists() {
		t.Error("null, missing and present are not distinguished")
	}
}

func TestParseDistinguishesLimitsFromSyntaxErrors(t *testing.T) {
	for text, expected := range map[string]error{
		strings.Repeat("[", 10<<20):                                   ErrTooDeep,
		"[" + strings.Repeat("0,", MaxValues) + "0]":                  ErrTooMany,
		strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth): nil,
		"":      ErrSyntax,
		"{} {}": ErrSyntax,
	} {
		if _, err := new(Doc).Parse([]byte(text)); !errors.Is(err, expected) {
			t.Errorf("%.12q: error %v, expected %v", text, err, expected)
		}
	}
}

func convertToAny(v Value) any {
	switch v.GetKind() {
	case Object:
		members := map[string]any{}
		for m := range v.All() {
			members[string(m.GetName())] = convertToAny(m)
		}
		return members
	case Array:
		elements := []any{}
		for e := range v.All() {
			elements = append(elements, convertToAny(e))
		}
		return elements
	case String:
		return v.GetText()
	case Number:
		f, _ := strconv.ParseFloat(string(v.GetRaw()), 64)
		return f
	case Bool:
		return v.IsTrue()
	}
	return nil
}

func FuzzParseMatchesEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,{"b":null}],"":"\u00e9"}`, `[[],{},"",-1e3]`, `7`, `"\"\\\/\b\f\n\r\t\\u0041"`, `"a\n\u00e9\\"`, `{"a":1,}`, `NaN`, `01`, `{"a" :1}x`,
		`"\ud83d\ude00 \ud83d\u0041 \ude00\ud83d"`, `"\u12g4"`, `"\u123`, `"\x"`, `"abc\`, "\"12345678\t12345678\"", "\"é\x7f ! # [ ]\"", "1\x00",
		`{"\n":"\t","\u0041\n":["\\",{"\/":"\""}]}`, `[1}`, `{"a":1]`, `[1,]`, `[,1]`, `{"a"}`, `{1:1}`, `[]]`, `1,2`, ` [ { } , [ ] ] `,
		`-`, `-0.0e-0`, `1.`, `1.e1`, `.1`, `1e`, `1E+`, `+1`, `[-]`, `tru`, `nulll`, `[true,false,null]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root, err := new(Doc).Parse([]byte(text))
		if errors.Is(err, ErrTooDeep) {
			return
		}
		if valid := json.Valid([]byte(text)); valid != (err == nil) {
			t.Fatalf("error %v, but valid = %v", err, valid)
		}
		var expected any
		if utf8.ValidString(text) && json.Unmarshal([]byte(text), &expected) == nil && !reflect.DeepEqual(convertToAny(root), expected) {
			t.Errorf("read %#v, expected %#v", convertToAny(root), expected)
		}
	})
}

func BenchmarkDeltaEvent(b *testing.B) {
	text := []byte(`{"type":"response.output_text.delta","sequence_number":4,"item_id":"msg_0123456789abcdef0123456789abcdef","output_index":0,"content_index":0,"delta":"word "}`)
	doc := new(Doc)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := doc.Parse(text); err != nil {
			b.Fatal(err)
		}
	}
}
