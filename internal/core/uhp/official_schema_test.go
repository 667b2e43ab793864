package uhp_test

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// schemasByDefinition maps the top-level definitions of the official JSON Schema to the equivalent Schema.
var schemasByDefinition = map[string]*uhp.Schema{
	"Discovery": uhp.DiscoverySchema, "ErrorEnvelope": uhp.EnvelopeSchema, "CreateResponseRequest": uhp.TaskRequestSchema,
	"Response": uhp.ResponseSchema, "Harness": uhp.HarnessSchema, "ModelCatalog": uhp.ModelCatalogSchema,
	"HarnessModels": uhp.HarnessModelsSchema, "SessionList": uhp.SessionListSchema, "File": uhp.FileSchema,
}

// payloads lists the members that the specification text requires of each event. A separate rule validates
// "response".
var payloads = map[string][]any{
	"response.output_item.added":             {"item", "output_index"},
	"response.output_item.done":              {"item"},
	"response.content_part.added":            {"part"},
	"response.content_part.done":             {"part"},
	"response.reasoning_summary_part.added":  {"part"},
	"response.reasoning_summary_part.done":   {"part"},
	"response.output_text.annotation.added":  {"annotation"},
	"response.output_text.delta":             {"delta"},
	"response.output_text.done":              {"text"},
	"response.function_call_arguments.delta": {"delta"},
	"response.function_call_arguments.done":  {"arguments"},
	"response.reasoning_summary_text.delta":  {"delta"},
	"error":                                  {"code", "message"},
}

// differences has each intentional difference from the official JSON Schema, as an edit of that schema. One more
// needs no edit: formats are not asserted, because a download_url may be relative.
var differences = map[string]func(definitions object){
	"the payload of an unknown item type is not checked": func(definitions object) {
		restrictToTypes(definitions, "OutputItem", "message", "reasoning", "function_call", "function_call_output")
	},
	"the payload of an unknown content part is not checked": func(definitions object) {
		restrictToTypes(definitions, "ContentPart", "output_text", "summary_text")
	},
	"an error's code and message may not be empty": func(definitions object) {
		for _, name := range []string{"code", "message"} {
			definitions["Error"].(object)["properties"].(object)[name].(object)["minLength"] = 1.0
		}
	},
	"an event needs the payload that the specification text requires": func(definitions object) {
		for name, payload := range payloads {
			event := definitions[name].(object)
			event["required"] = slices.Concat(event["required"].([]any), payload)
		}
	},
}

func restrictToTypes(definitions object, name string, types ...any) {
	definitions[name] = object{
		"type": "object", "required": []any{"type"}, "properties": object{"type": object{"type": "string"}},
		"if": object{"properties": object{"type": object{"enum": types}}}, "then": definitions[name],
	}
}

// readDefinitions returns the official definitions, plus a copy of Event for each event type with only its own
// payload.
func readDefinitions(t *testing.T) object {
	t.Helper()
	text, err := os.ReadFile(testenv.GetSharedPath(t, "uhp", "schema", "uhp-2026-08-11.schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	var schema object
	if err := json.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	definitions := schema["$defs"].(object)
	for name, payload := range payloads {
		event := maps.Clone(definitions["Event"].(object))
		properties := maps.Clone(event["properties"].(object))
		ownMembers := append([]any{"type", "sequence_number", "item_id", "output_index", "content_index", "summary_index", "annotation_index"}, payload...)
		maps.DeleteFunc(properties, func(member string, _ any) bool { return !slices.Contains(ownMembers, any(member)) })
		event["properties"], definitions[name] = properties, event
	}
	return definitions
}

// A sample is a value and the result of Schema.Validate for it.
type sample struct {
	definition string
	value      any
	mismatches []uhp.Mismatch
}

func generateSamples(t *testing.T) []sample {
	t.Helper()
	const objectsPerSchema = 4
	s, schemas := sampler{rand.New(rand.NewPCG(2026, 811)), readDefinitions(t)}, maps.Clone(schemasByDefinition)
	for name := range payloads {
		doc := jsondoc.AcquireDoc(nil)
		event, _ := doc.Parse(fmt.Appendf(nil, `{"type":%q}`, name))
		schemas[name] = uhp.GetEventType(event).Schema
		doc.Release()
	}
	var all []sample
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		for range objectsPerSchema {
			valid := s.generateValue(s.definitions[name].(object))
			for _, value := range append(listMutations(valid), valid) {
				text, err := json.Marshal(value)
				if err != nil {
					t.Fatal(err)
				}
				all = append(all, sample{name, value, validateJSON(t, schemas[name], string(text))})
			}
		}
	}
	return all
}

// findDisagreement validates the samples against the official schema with every difference applied but except, and
// describes the first sample whose result differs from that of Schema.Validate.
func findDisagreement(t *testing.T, all []sample, except string) string {
	t.Helper()
	definitions := readDefinitions(t)
	for name, apply := range differences {
		if name != except {
			apply(definitions)
		}
	}
	compiler, compiled := jsonschema.NewCompiler(), map[string]*jsonschema.Schema{}
	if err := compiler.AddResource("uhp.json", object{"$defs": definitions}); err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		if compiled[s.definition] == nil {
			compiled[s.definition] = compiler.MustCompile("uhp.json#/$defs/" + s.definition)
		}
		if err := compiled[s.definition].Validate(s.value); (err == nil) != (s.mismatches == nil) {
			return fmt.Sprintf("%s %v\nofficial schema: %v\nSchema.Validate: %+v", s.definition, s.value, err, s.mismatches)
		}
	}
	return ""
}

func TestSchemasAgreeWithOfficialJSONSchema(t *testing.T) {
	all := generateSamples(t)
	if disagreement := findDisagreement(t, all, ""); disagreement != "" {
		t.Fatal(disagreement)
	}
	t.Logf("%d samples", len(all))
	for name := range differences {
		if findDisagreement(t, all, name) == "" {
			t.Errorf("no sample shows that %s", name)
		}
	}
}
