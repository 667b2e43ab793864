package rules_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// Replicas of different releases exchange facts through Redis, so names and numbers must not change.
func TestFactEncodingMatchesGoldenFile(t *testing.T) {
	var lines []string
	for _, prototype := range rules.Builtin.FactTypes {
		fact := reflect.New(prototype.GoType.Elem())
		fillFields(fact.Elem())
		data, err := factCodec.Encode(fact.Interface().(factstore.Fact))
		testenv.RequireNoError(t, err)
		lines = append(lines, string(data)+"\n")
	}
	slices.Sort(lines)
	for _, request := range [][2]string{
		{"GET", "/healthz"}, {"GET", "/v1/other"}, {"GET", "/v1/memories"}, {"GET", "/v1/uhp"}, {"GET", "/v1/models"},
		{"GET", "/v1/harnesses"}, {"POST", "/v1/harnesses"}, {"GET", "/v1/harnesses/h"}, {"PUT", "/v1/harnesses/h"},
		{"DELETE", "/v1/harnesses/h"}, {"GET", "/v1/harnesses/h/models"}, {"GET", "/v1/harnesses/h/skills/s/files"},
		{"GET", "/v1/harnesses/h/events"}, {"POST", "/v1/responses"}, {"GET", "/v1/responses/r"}, {"DELETE", "/v1/responses/r"},
		{"GET", "/v1/responses/r/input_items"}, {"POST", "/v1/responses/r/cancel"}, {"POST", "/v1/sessions/s/cancel"},
		{"GET", "/v1/sessions"}, {"GET", "/v1/sessions/s"}, {"GET", "/v1/sessions/s/turns"}, {"DELETE", "/v1/sessions/s"},
		{"POST", "/v1/files"}, {"GET", "/v1/sessions/s/files"}, {"GET", "/v1/sessions/s/files/archive"},
		{"GET", "/v1/containers/c/files/f/content"}, {"GET", "/v1/containers/c/files/f/pdf"},
		{"POST", "/v1/sessions/s/share"}, {"GET", "/v1/sessions/s/share"}, {"DELETE", "/v1/sessions/s/share"},
	} {
		lines = append(lines, fmt.Sprintf("Op %d: %s %s\n", uhp.MatchRoute(request[0], request[1]).Op, request[0], request[1]))
	}
	testenv.AssertGolden(t, "testdata/facts.golden", strings.Join(lines, ""))
}

// fillFields sets every field to a non-zero value, so that none is omitted from the encoding.
func fillFields(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fillFields(field)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fillFields(v.Index(0))
	case v.Kind() == reflect.Map:
		v.Set(reflect.ValueOf(map[string]uint64{"name": 1}))
	case v.Kind() == reflect.String:
		v.SetString("text")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}
