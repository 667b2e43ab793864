package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
	"github.com/uhp-probe/uhp-probe/rules/factstore"
)

// GetPathID returns the first ID in the path, or "" if it exceeds the limit of LimitIDLength.
func (x *Exchange) GetPathID() string {
	return x.redactToken(LimitIDLength(uhp.UnescapeID(x.Route.ID)))
}

// redactToken removes the bearer token, parameter values and known credential formats from id. IDs are stored in
// facts, which are evaluated without the request's secrets.
func (x *Exchange) redactToken(id string) string {
	if len(x.bearerToken) >= MinTokenLength {
		id = strings.ReplaceAll(id, x.bearerToken, sanitize.Redacted)
	}
	if redacted := sanitize.RedactCredentials(sanitize.RedactParameters(id)); redacted != id {
		return fmt.Sprintf("%s~%08x", redacted, crc32.ChecksumIEEE([]byte(id))) // different IDs must remain different
	}
	return id
}

// GetID returns the string in v, or "" if it exceeds the limit of LimitIDLength.
func GetID(v jsondoc.Value) string { return LimitIDLength(v.GetText()) }

// LimitIDLength returns id, or "" if it is longer than 256 bytes.
func LimitIDLength(id string) string {
	const maxIDLength = 256
	if len(id) > maxIDLength {
		return ""
	}
	return id
}

// GetPathTaskID returns GetPathID if the route identifies a task, and otherwise "".
func (x *Exchange) GetPathTaskID() string {
	if strings.Contains(x.Route.Template, "/responses/") {
		return x.GetPathID()
	}
	return ""
}

// GetPathSessionID returns GetPathID if the route identifies a session, and otherwise "".
func (x *Exchange) GetPathSessionID() string {
	if x.Route.Op == uhp.DeleteSession || strings.Contains(x.Route.Template, "/sessions/") {
		return x.GetPathID()
	}
	return ""
}

// GetResponseID returns TaskID, or GetPathTaskID if no Response object had an ID.
func (x *Exchange) GetResponseID() string {
	if x.TaskID != "" {
		return x.TaskID
	}
	return x.GetPathTaskID()
}

// hashCredentials returns a caller ID that does not reveal secrets, or 0 if secrets is empty.
func hashCredentials(h http.Header, secrets []string) uint64 {
	if len(secrets) == 0 {
		return 0
	}
	identity := secrets[0]
	if GetHeaderValue(h, "Authorization") == "" {
		identity = strings.Join(slices.Sorted(slices.Values(secrets)), "\n")
	}
	var buf [128]byte
	sum := sha256.Sum256(append(buf[:0], identity...))
	return binary.LittleEndian.Uint64(sum[:])
}

// NewKey returns the key of an object on this exchange's host, such as ("task", id).
func (x *Exchange) NewKey(kind, id string) factstore.Key {
	return factstore.NewKey(x.Source.Host, kind, id)
}

// NewCallerKey is like NewKey, but the key is also specific to this exchange's caller.
func (x *Exchange) NewCallerKey(kind, id string) factstore.Key {
	return x.NewKey(kind, id) ^ factstore.Key(x.Source.Caller)
}

// MinTokenLength is the minimum length of a credential that is unlikely to occur in other text by chance.
const MinTokenLength = 16
