package uhp

import (
	"slices"

	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

// Profile adapts the schemas of this package to one revision of the official conformance suite.
//
// The rules follow both the JSON schema and the text of the specification, but the official suite follows
// only the JSON schema. It therefore accepts an empty error code or message and an event without its payload.
// It also checks the members of items, parts and events of unknown type, and the members that later versions add.
//
// A Profile maps a schema to the schemas that replace it. A value must satisfy all of them, as with allOf.
type Profile map[*Schema][]*Schema

// The profiles of the official suite's revisions for protocol version Baseline and for later versions.
var (
	OfficialBaseline = Profile{
		EnvelopeSchema: {EnvelopeSchema.replaceField(requireField("error", officialError))},
		ResponseSchema: {officialResponse, officialOutput},
	}
	OfficialLatest = Profile{
		EnvelopeSchema:    OfficialBaseline[EnvelopeSchema],
		ResponseSchema:    {officialResponse, officialOutput, IgnoredFieldsSchema, latestResponse},
		DiscoverySchema:   {DiscoverySchema, newObject(allowField("plugin_schemas", newArray(anyString)))},
		HarnessSchema:     {HarnessSchema, latestHarness},
		HarnessListSchema: {HarnessListSchema, newObject(allowField("harnesses", newArray(latestHarness)))},
		TurnListSchema:    {TurnListSchema, newObject(allowField("turns", newArray(latestTurn)))},
	}
)

// Schemas for the official checks that validate only one member of a document.
var (
	// IgnoredFieldsSchema constrains metadata.ignored_fields of a Response.
	IgnoredFieldsSchema = newObject(allowField("metadata", newObject(allowField("ignored_fields", newArray(anyString)))))
	// HarnessMCPServersSchema constrains mcpServers of a Harness.
	HarnessMCPServersSchema = newObject(allowField("mcpServers", newArray(mcpServer)))
)

var (
	officialError    = ErrorSchema.replaceField(requireField("code", anyString)).replaceField(requireField("message", anyString))
	officialResponse = ResponseSchema.replaceField(allowField("error", allowNull(officialError)))

	// These apply whatever the value of "type" is.
	officialPart = newObject(allowField("text", anyString), allowField("annotations", newArray(anyValue)))
	officialItem = newObject(
		allowField("id", anyString), allowField("status", anyString), allowField("role", anyString),
		allowField("content", newArray(officialPart)), allowField("summary", newArray(anyObject)),
		allowField("call_id", anyString), allowField("name", anyString), allowField("arguments", anyString), allowField("output", anyString))
	officialOutput = newObject(allowField("output", newArray(officialItem)))
	officialEvent  = newObject(commonEventFields...).extendObject(
		allowField("item", officialItem), allowField("part", officialPart), allowField("annotation", anyObject),
		allowField("delta", anyString), allowField("text", anyString), allowField("arguments", anyString), allowField("item_id", anyString),
		allowField("code", anyString), allowField("message", anyString), allowField("param", allowNull(anyString)),
		allowField("output_index", integer), allowField("content_index", integer),
		allowField("summary_index", integer), allowField("annotation_index", integer))

	// These constrain the members that versions after Baseline add.
	latestResponse = newObject(allowField("metadata", newObject(
		allowField("branched_from", anyString), allowField("environment", anyString), allowField("voided_input_requests", newArray(anyString)))))
	latestHarness = newObject(allowField("environment", anyString), allowField("plugins", newArray(anyObject)))
	latestTurn    = newObject(
		allowField("user", anyString), allowField("assistant", anyString), allowField("tools", newArray(anyObject)), allowField("files", newArray(anyObject)),
		allowField("imported", boolean), allowField("created_at", integer), allowField("completed_at", allowNull(integer)))
)

// Validate returns the mismatches between v and the profile's form of schema, or nil if v is valid.
func (p Profile) Validate(schema *Schema, v jsondoc.Value) (result []Mismatch) {
	replacements, isReplaced := p[schema]
	if !isReplaced {
		return schema.Validate(v)
	}
	for _, replacement := range replacements {
		result = append(result, replacement.Validate(v)...)
	}
	return result
}

// ValidateEvent returns the mismatches of a stream event, including those of its Response, or nil if it is valid.
// The only required members are type and sequence_number.
func (p Profile) ValidateEvent(v jsondoc.Value) []Mismatch {
	payload := newObject(slices.Clone(GetEventType(v).Schema.fields)...)
	for i := range payload.fields {
		payload.fields[i].isRequired = false
	}
	result := append(payload.Validate(v), officialEvent.Validate(v)...)
	if response := v.Get("response"); response.Exists() {
		result = append(result, p.Validate(ResponseSchema, response)...)
	}
	return result
}

// replaceField returns a copy of s with replacement instead of the field of the same name, which must exist.
func (s *Schema) replaceField(replacement field) *Schema {
	result := *s
	result.fields = slices.Clone(s.fields)
	result.fields[slices.IndexFunc(s.fields, func(f field) bool { return f.name == replacement.name })] = replacement
	return &result
}
