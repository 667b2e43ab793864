package uhp_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

type object = map[string]any

// A sampler generates random JSON values from the definitions of a JSON Schema.
type sampler struct {
	*rand.Rand
	definitions object
}

func pickRandom[T any](s sampler, choices ...T) T { return choices[s.IntN(len(choices))] }

func listMemberNames(o object) []string { return slices.Sorted(maps.Keys(o)) }

// generateValue returns a value that is valid under schema. It supports only the keywords that the protocol's
// schema uses.
func (s sampler) generateValue(schema object) any {
	if ref, ok := schema["$ref"].(string); ok {
		return s.generateValue(s.definitions[strings.TrimPrefix(ref, "#/$defs/")].(object))
	}
	if value, ok := schema["const"]; ok {
		return value
	}
	if choices, ok := schema["oneOf"].([]any); ok {
		return s.generateValue(pickRandom(s, choices...).(object))
	}
	if choices, ok := schema["enum"].([]any); ok {
		return pickRandom(s, choices...)
	}
	kind := schema["type"]
	if kinds, ok := kind.([]any); ok {
		kind = pickRandom(s, kinds...)
	}
	switch kind {
	case "object":
		return s.generateObject(schema)
	case "array":
		return []any{s.generateValue(schema["items"].(object)), s.generateValue(schema["items"].(object))}[:1+s.IntN(2)]
	case "string":
		if examples, ok := schema["examples"].([]any); ok {
			return pickRandom(s, pickRandom(s, examples...), pickRandom(s, examples...), "unknown")
		}
		pattern, _ := schema["pattern"].(string)
		return strings.TrimPrefix(pattern, "^") + "text"
	case "integer":
		return float64(s.IntN(3))
	case "boolean":
		return s.IntN(2) == 0
	}
	return nil
}

func (s sampler) generateObject(schema object) object {
	value := object{}
	properties, _ := schema["properties"].(object)
	required, _ := schema["required"].([]any)
	for _, name := range listMemberNames(properties) {
		if slices.Contains(required, any(name)) || s.IntN(4) > 0 {
			value[name] = s.generateValue(properties[name].(object))
		}
	}
	if element, ok := schema["additionalProperties"].(object); ok {
		value["another"] = s.generateValue(element)
	}
	return value
}

var replacementValues = []any{nil, true, -1.0, 0.0, 1.5, "", "other", []any{}, []any{"other"}, []any{1.0}, object{}, object{"type": "other"}}

// listMutations returns every copy of value that has one member or element replaced or removed.
func listMutations(value any) []any {
	all := slices.Clone(replacementValues)
	switch value := value.(type) {
	case object:
		for _, name := range listMemberNames(value) {
			without := maps.Clone(value)
			delete(without, name)
			all = append(all, without)
			for _, member := range listMutations(value[name]) {
				changed := maps.Clone(value)
				changed[name] = member
				all = append(all, changed)
			}
		}
	case []any:
		for _, element := range listMutations(value[0]) {
			all = append(all, append([]any{element}, value[1:]...))
		}
	}
	return all
}
