// Package yamldoc parses a user-written YAML file into nodes that retain their line numbers.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// ReadDocument returns the only non-empty document in r, or a null node. It rejects input larger than maxMiB.
func ReadDocument(r io.Reader, maxMiB int) (*yaml.Node, error) {
	content, err := io.ReadAll(io.LimitReader(r, int64(maxMiB)<<20+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxMiB<<20 {
		return nil, fmt.Errorf("larger than %d MiB", maxMiB)
	}
	root := &yaml.Node{}
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, fmt.Errorf("%w (common causes: a tab, a no-break space, a missing quote or a pasted ``` fence)", err)
		case IsNull(document.Content[0]):
		case !IsNull(root):
			return nil, fmt.Errorf("line %d starts a second YAML document, and a file may hold only one", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// ResolveAlias returns the target of n if n is an alias, and otherwise n.
func ResolveAlias(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// IsNull reports whether n is non-nil, and empty or null.
func IsNull(n *yaml.Node) bool { return n != nil && ResolveAlias(n).ShortTag() == "!!null" }
