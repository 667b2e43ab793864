package redact

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

// role classifies the strings under a JSON member.
type role uint8

const (
	// roleContent is masked. It is the role of every member that is not known to be safe.
	roleContent role = iota
	roleArguments
	roleOptions
	roleMetadata
	roleServers
	rolePath
	roleDataURL

	// The following roles are deferred until their object ends, because its other members determine how they are
	// redacted.
	roleDelta
	roleAnswer
	roleCredential
	// roleMapValue is any value in a map such as headers or env.
	roleMapValue
	// roleAmbiguous is a value under a name such as key, which is a credential unless it is clearly not.
	roleAmbiguous
	// roleCommandArgument is an element of the args of an MCP server.
	roleCommandArgument
	// roleMetadataValue is a member of metadata. Any of them can be a harness id.
	roleMetadataValue
	roleURL
	roleServerURL
	roleDownloadURL
	roleShareID

	// roleUnmasked is text that is not masked but can contain a secret.
	roleUnmasked
	// roleError is an error object or similar. roleErrorDetail is unmasked only as a member of one.
	roleError
	roleErrorDetail

	// The remaining roles are protocol keywords and ids. roleEnvironment is an id if its value is a string, and
	// otherwise contains variables.
	roleEnvironment
	roleStructure
	roleID
	roleKind
	roleType
	// roleReference identifies the output item or the question that an object belongs to.
	roleReference
)

func (r role) isMasked() bool { return r <= roleDataURL }

func (r role) isDeferred() bool { return roleDelta <= r && r <= roleShareID }

func (r role) isStructural() bool { return r >= roleEnvironment }

func (r role) isObjectMetadata() bool { return r > roleStructure }

var rolesByName = func() map[string]role {
	byName := map[string]role{}
	for r, names := range map[role]string{
		roleContent:     "sequence_number output_index content_index text content output input logprobs annotations usage input_tokens output_tokens total_tokens",
		roleArguments:   "arguments",
		roleOptions:     "options",
		roleMetadata:    "metadata",
		rolePath:        "path",
		roleDataURL:     "file_data image_url",
		roleDelta:       "delta",
		roleDownloadURL: "download_url",
		roleUnmasked:    "name model_fallback_reason",
		roleError:       "error incomplete_details event",
		roleErrorDetail: "code message param detail reason",
		roleEnvironment: "environment",
		roleID:          "id",
		roleKind:        "kind",
		roleType:        "type",
		roleReference:   "item_id input_request_id",
		roleStructure: `object status role model requested_model default defaultModel default_model fallback backend
			base transport protocol version versions default_version conformance_class supported requested
			cursor next_cursor ignored_fields include voided_input_requests workspace sessions
			created_at updated_at branched_from $schema plugin_schemas`,
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = r
		}
	}
	return byName
}()

func lookUpRole(member []byte) role {
	if r, known := rolesByName[string(member)]; known {
		return r
	}
	if bytes.HasSuffix(member, []byte("_id")) && !bytes.HasSuffix(member, []byte("secret_id")) || bytes.HasSuffix(member, []byte("_ids")) {
		return roleStructure
	}
	if bytes.IndexByte(member, '\\') >= 0 {
		member, _ = jsontext.AppendUnquote(nil, slices.Concat([]byte{'"'}, member, []byte{'"'})) // an invalid name is content
	}
	if sanitize.IsSecretName(member) {
		return roleCredential
	}
	switch name := sanitize.NormalizeName(new([24]byte), member); {
	// A name such as openai_key or cacheKey may or may not be that of a credential, like a name in env.
	case sanitize.IsSecretMapName(member), bytes.HasSuffix(member, []byte("_key")), bytes.HasSuffix(member, []byte("Key")), bytes.HasSuffix(member, []byte("_KEY")):
		return roleMapValue
	case sanitize.IsAmbiguousName(member):
		return roleAmbiguous
	case string(name) == "environment":
		return roleMapValue
	case string(name) == "serverurl" || string(name) == "webhookurl":
		return roleServerURL
	case bytes.HasSuffix(name, []byte("url")) || bytes.HasSuffix(name, []byte("uri")):
		return roleURL
	case string(name) == "mcpservers":
		return roleServers
	case string(name) == "answer":
		return roleAnswer
	}
	return roleContent
}
