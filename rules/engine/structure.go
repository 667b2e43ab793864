package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/internal/wire/jsondoc"
)

const (
	maxStructureLength = 600
	maxNameLength      = 48
	// maxPathDepth limits the levels that are expanded on the path of a finding.
	maxPathDepth = 8
)

// structureLimits limit the values that are not on the path of a finding.
type structureLimits struct{ depth, memberCount int }

// decreasingLimits are tried in order until a structure fits in maxStructureLength.
var decreasingLimits = []structureLimits{{3, 24}, {2, 24}, {1, 24}, {1, 8}, {1, 3}, {1, 0}}

// formatStructure returns the member names and types of root, as in {"error": {"code": string}}. An array is
// represented by one element, and … stands for whatever is omitted. The values on path have priority.
func formatStructure(root jsondoc.Value, path string, secrets []string) string {
	pathValues := uhp.FollowFindingPath(root, path)
	w := structureWriter{pathValues: pathValues[:min(len(pathValues), maxPathDepth)], secrets: secrets}
	for _, w.limits = range decreasingLimits {
		w.text = w.text[:0]
		if w.writeValue(root, 0); len(w.text) <= maxStructureLength {
			break
		}
	}
	return sanitize.TruncateText(string(w.text), maxStructureLength)
}

type structureWriter struct {
	text       []byte
	limits     structureLimits
	pathValues []jsondoc.Value
	secrets    []string
}

func (w *structureWriter) writeText(text string) { w.text = append(w.text, text...) }

var scalarTypeNames = map[jsondoc.Kind]string{jsondoc.Null: "null", jsondoc.Bool: "boolean", jsondoc.Number: "number", jsondoc.String: "string"}

func (w *structureWriter) writeValue(v jsondoc.Value, depth int) {
	if name, isScalar := scalarTypeNames[v.GetKind()]; isScalar {
		w.writeText(name)
		return
	}
	var pathChild jsondoc.Value
	pathIndex := slices.Index(w.pathValues, v)
	if pathIndex >= 0 && pathIndex+1 < len(w.pathValues) {
		pathChild = w.pathValues[pathIndex+1]
	}
	brackets, limit := "{}", w.limits.memberCount
	if !v.IsObject() {
		brackets, limit = "[]", 1
	}
	// The keys of a credential map are chosen by the user, so they are data.
	isSecret := sanitize.IsSecretMapName(v.GetName()) || sanitize.IsSecretName(v.GetName())
	if isSecret || pathIndex < 0 && depth >= w.limits.depth || !v.IsObject() && pathChild.Exists() {
		limit = 0
	}

	var children []jsondoc.Value
	isPartial := false
	for child := range v.All() {
		if isPartial = len(children) == limit; isPartial {
			break
		}
		children = append(children, child)
	}
	if pathChild.Exists() && !isSecret && !slices.Contains(children, pathChild) {
		children = append(children, pathChild)
		isPartial = v.Len() > len(children)
	}

	w.writeText(brackets[:1])
	separator := ""
	for _, child := range children {
		if len(w.text) > maxStructureLength {
			return
		}
		w.writeText(separator)
		if separator = ", "; v.IsObject() {
			w.writeText(w.formatName(child.GetName()) + ": ")
		}
		w.writeValue(child, depth+1)
	}
	if isPartial {
		w.writeText(separator + "…")
	}
	w.writeText(brackets[1:])
}

// formatName quotes a member name. It omits one that could be data: long text, a sentence or a random token.
func (w *structureWriter) formatName(raw []byte) string {
	if len(raw) > maxNameLength {
		return "…"
	}
	name := string(raw)
	if strings.Contains(name, " ") || len(name) >= 16 && strings.ContainsAny(name, "0123456789") {
		return "…"
	}
	return strconv.Quote(sanitize.CleanText(name, 2*maxNameLength, w.secrets))
}
