package factstore

import (
	"bytes"
	jsonv1 "encoding/json"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"reflect"
)

// Type gives a fact type the name under which it is serialized. Replicas of different
// releases share facts, so the name and the JSON member names of a type must not change.
type Type struct {
	Name   string
	GoType reflect.Type
}

// NewType returns the Type of F, which is a pointer to a struct.
func NewType[F Fact](name string) Type { return Type{name, reflect.TypeFor[F]()} }

// Codec serializes a fact as the name of its Type, a space, and JSON.
type Codec struct {
	typeByName map[string]reflect.Type
	nameByType map[reflect.Type]string
}

// IDs come from the wire, where they need not be valid UTF-8.
var jsonOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsonv1.FormatDurationAsNano(true))

// NewCodec returns a codec for types. It rejects a name or a Go type that occurs twice.
func NewCodec(types ...Type) (*Codec, error) {
	c := &Codec{typeByName: map[string]reflect.Type{}, nameByType: map[reflect.Type]string{}}
	for _, t := range types {
		if c.typeByName[t.Name] != nil || c.nameByType[t.GoType] != "" {
			return nil, fmt.Errorf("duplicate fact type %s with name %q", t.GoType, t.Name)
		}
		c.typeByName[t.Name], c.nameByType[t.GoType] = t.GoType, t.Name
	}
	return c, nil
}

// Encode serializes f.
func (c *Codec) Encode(f Fact) ([]byte, error) {
	name := c.nameByType[reflect.TypeOf(f)]
	if name == "" {
		return nil, fmt.Errorf("fact type %T is not registered", f)
	}
	body, err := json.Marshal(f, jsonOptions)
	return append([]byte(name+" "), body...), err
}

// Decode returns the fact in data, without its Keys.
func (c *Codec) Decode(data []byte) (Fact, error) {
	name, body, _ := bytes.Cut(data, []byte(" "))
	t := c.typeByName[string(name)]
	if t == nil {
		return nil, fmt.Errorf("unknown fact type %.40q", name)
	}
	f := reflect.New(t.Elem()).Interface().(Fact)
	return f, json.Unmarshal(body, f, jsonOptions)
}
