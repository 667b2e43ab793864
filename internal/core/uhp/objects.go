package uhp

import "github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"

// These schemas follow the official JSON Schema. A field that only the specification text requires is optional
// here. No later version has changed the type of a field. The fields that later versions add are omitted, because
// an older server may use the same name for something else.

// Schemas of errors.
var (
	ErrorSchema = newObject(
		requireField("type", newEnum(ErrorTypes...)), requireField("code", nonEmptyString), requireField("message", nonEmptyString),
		allowField("param", allowNull(anyString)), allowField("detail", allowNull(anyObject)))
	EnvelopeSchema = newObject(requireField("error", ErrorSchema), allowField("detail", anyString))
)

// DiscoverySchema is the schema of the discovery document.
var DiscoverySchema = newObject(
	requireField("object", newEnum("uhp.discovery")), requireField("protocol", newEnum("uhp")),
	requireField("versions", &Schema{kinds: jsondoc.Array, element: anyString, isNonEmpty: true}),
	requireField("default_version", anyString), requireField("conformance_class", newEnum("core", "extended", "full")),
	requireField("capabilities", newMap(boolean)),
	allowField("implementation", newObject(allowField("name", anyString), allowField("version", anyString))))

// Schemas of tasks.
var (
	TaskRequestSchema = newObject(
		requireField("input", &Schema{kinds: jsondoc.String | jsondoc.Array, element: anyObject}),
		allowField("model", anyString), allowField("instructions", anyString),
		allowField("metadata", newObject(allowField("harness_id", anyString))),
		allowField("previous_response_id", allowNull(anyString)),
		allowField("stream", boolean), allowField("store", boolean), allowField("background", boolean),
		allowField("max_output_tokens", allowNull(integer)), allowField("max_step", allowNull(integer)),
		allowField("timeout_seconds", allowNull(integer)),
		allowField("tools", newArray(anyObject)), allowField("include", newArray(anyString)))

	ResponseSchema = newObject(
		requireField("id", newPrefixedString("resp_")), requireField("object", newEnum("response")), requireField("created_at", integer),
		requireField("status", newEnum("in_progress", "completed", "failed", "incomplete", "cancelled")),
		requireField("model", anyString), requireField("output", newArray(outputItem)),
		allowField("error", allowNull(ErrorSchema)), allowField("incomplete_details", allowNull(anyObject)),
		allowField("previous_response_id", allowNull(anyString)), allowField("store", boolean), allowField("usage", allowNull(usage)),
		allowField("metadata", newObject(
			allowField("session_id", anyString), allowField("requested_model", anyString),
			allowField("model_fallback", boolean), allowField("model_fallback_reason", anyString))))

	InputItemsSchema = newObject(allowField("object", newEnum("list")), allowField("data", newArray(anyObject)))
	DeletionSchema   = newObject(allowField("id", anyString), allowField("deleted", boolean))

	usage = newObject(
		allowField("input_tokens", unsignedInteger), allowField("output_tokens", unsignedInteger), allowField("total_tokens", unsignedInteger),
		allowField("cache_read_tokens", unsignedInteger), allowField("cache_write_tokens", unsignedInteger))

	outputItem = newTypedObject([]string{"message", "reasoning", "function_call", "function_call_output"},
		allowField("id", anyString), allowField("status", anyString), allowField("role", anyString),
		allowField("content", newArray(contentPart)), allowField("summary", newArray(anyObject)),
		allowField("call_id", anyString), allowField("name", anyString), allowField("arguments", anyString), allowField("output", anyString))

	contentPart = newTypedObject([]string{"output_text", "summary_text"},
		allowField("text", anyString), allowField("annotations", newArray(annotation)))

	annotation = (&Schema{kinds: jsondoc.Object, types: []string{"container_file_citation"}, isTypeSetClosed: true}).extendObject(
		requireField("type", anyString), allowField("container_id", anyString), allowField("file_id", anyString), allowField("filename", anyString),
		allowField("download_url", anyString), allowField("start_index", integer), allowField("end_index", integer))
)

// Schemas of harnesses and models.
var (
	HarnessSchema = newObject(
		requireField("id", newPrefixedString("chrn_")), requireField("name", anyString), requireField("base", anyString),
		allowField("object", newEnum("harness")), allowField("createdAt", integer),
		allowField("baseLabel", anyString), allowField("defaultModel", anyString), allowField("systemPrompt", anyString),
		allowField("mcpServers", newArray(mcpServer)), allowField("skills", newArray(skill)),
		allowField("disabledTools", newArray(anyString)),
		allowField("maxStep", allowNull(integer)), allowField("timeoutSeconds", allowNull(integer)))
	HarnessListSchema = newObject(requireField("harnesses", newArray(HarnessSchema)))
	SkillFilesSchema  = newObject(requireField("files", newArray(skillFile)))

	ModelCatalogSchema  = newObject(requireField("backends", newMap(newObject(requireField("default", anyString), requireField("models", newArray(model))))))
	HarnessModelsSchema = newObject(
		requireField("models", newArray(model)), allowField("harness_id", anyString), allowField("backend", anyString),
		allowField("default", anyString), allowField("fallback", anyString))

	model = newObject(
		requireField("id", anyString), requireField("available", boolean),
		allowField("label", anyString), allowField("backend", anyString), allowField("default", boolean))
	mcpServer = newObject(
		requireField("name", anyString), requireField("url", anyString), allowField("transport", newEnum("http", "sse")),
		allowField("enabled", boolean), allowField("headers", newMap(anyString)), allowField("auth", anyString))
	skill = newObject(
		requireField("name", anyString), allowField("enabled", boolean), allowField("files", newArray(skillFile)),
		allowField("content", anyString), allowField("blob", anyString))
	skillFile = newObject(requireField("path", anyString), allowField("content", anyString), allowField("content_b64", anyString))
)

// Schemas of sessions and files.
var (
	SessionSchema = newObject(
		requireField("id", anyString), allowField("object", newEnum("session")), allowField("harness_id", anyString),
		allowField("title", anyString), allowField("status", anyString),
		allowField("created_at", integer), allowField("updated_at", integer))
	SessionListSchema = newObject(requireField("sessions", newArray(SessionSchema)), allowField("next_cursor", allowNull(anyString)))
	TurnListSchema    = newObject(requireField("turns", newArray(newObject(requireField("id", anyString), requireField("status", anyString)))))
	ShareSchema       = newObject(requireField("id", anyString), requireField("url", anyString), allowField("object", anyString), allowField("enabled", boolean))

	FileSchema = newObject(
		requireField("id", anyString), requireField("filename", anyString), allowField("object", newEnum("file")),
		allowField("container_id", anyString), allowField("bytes", unsignedInteger), allowField("created_at", integer))
	FileListSchema = newObject(requireField("files", newArray(FileSchema)))
)
