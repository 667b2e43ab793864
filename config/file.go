package config

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/policy"
	"github.com/uhp-probe/uhp-probe/internal/platform/suggest"
	"github.com/uhp-probe/uhp-probe/internal/platform/yamldoc"
)

const maxFileMiB = 1

// configFile is the content of a YAML file. It is read as a node tree, because viper's reader accepts duplicate keys,
// empty unknown keys and additional documents, infers types, and has no line numbers.
type configFile struct {
	catalog finding.Catalog
	path    string
	// values holds a string or a []string for each plain setting.
	values map[string]any
	lines  map[string]int
	policy policy.Settings
	errs   []error
}

func readFile(path string, catalog finding.Catalog) (*configFile, error) {
	root, err := readDocument(path)
	if err != nil {
		return nil, fmt.Errorf("config file %s: %w", quoteInput(path), unwrapPathError(err))
	}
	f := &configFile{catalog: catalog, path: path, values: map[string]any{}, lines: map[string]int{}}
	keys := []string{"rules", "suppressions"}
	byKey := map[string]setting{}
	for _, s := range settings {
		if s.key != "config" {
			keys, byKey[s.key] = append(keys, s.key), s
		}
	}
	for key, node := range f.iterateMembers(root, "the file", newKeyValidator(keys...)) {
		switch key {
		case "rules":
			f.readLevels(node)
		case "suppressions":
			f.readSuppressions(node)
		default:
			f.readSetting(byKey[key], node)
		}
	}
	return f, nil
}

func readDocument(path string) (*yaml.Node, error) {
	if ext := strings.ToLower(filepath.Ext(path)); slices.Contains([]string{".toml", ".ini"}, ext) {
		return nil, fmt.Errorf("only YAML is read, not %s", ext)
	}
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	root, err := yamldoc.ReadDocument(source, maxFileMiB)
	if err != nil && (strings.Contains(err.Error(), "unknown anchor") || strings.Contains(err.Error(), "alphabetic or numeric")) {
		// The library would quote the value, which may be a token.
		return nil, errors.New("a value starts with * but names no anchor; put it in quotes")
	}
	return root, err
}

func (f *configFile) addError(node *yaml.Node, format string, args ...any) {
	f.errs = append(f.errs, fmt.Errorf("%s:%d: %s", f.path, node.Line, fmt.Sprintf(format, args...)))
}

func newKeyValidator(keys ...string) func(string) (string, error) {
	return func(text string) (string, error) { return suggest.MatchName("key", text, keys) }
}

// iterateMembers yields the non-null entries of a mapping, with each key normalized by parseKey. It records an error for
// an unknown or duplicate key.
func (f *configFile) iterateMembers(node *yaml.Node, what string, parseKey func(string) (string, error)) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			if !yamldoc.IsNull(node) {
				f.addError(node, `%s must be made of "key: value" lines`, what)
			}
			return
		}
		lineByKey := map[string]int{}
		for pair := range slices.Chunk(node.Content, 2) {
			keyNode, value := pair[0], yamldoc.ResolveAlias(pair[1])
			key, err := parseKey(keyNode.Value)
			switch {
			case err != nil:
				f.addError(keyNode, "%v", err)
			case lineByKey[key] > 0:
				f.addError(keyNode, "%s is already set on line %d", key, lineByKey[key])
			default:
				lineByKey[key] = keyNode.Line
				if !yamldoc.IsNull(value) && !yield(key, value) {
					return
				}
			}
		}
	}
}

// readScalar returns the source text of a scalar node.
func (f *configFile) readScalar(key string, node *yaml.Node) (string, bool) {
	if node = yamldoc.ResolveAlias(node); node.Kind != yaml.ScalarNode {
		hint := ""
		if key == "inject" {
			hint = "; write each fault as NAME:key=value,key=value, with no space after the colon"
		}
		f.addError(node, "%s takes a single value here, not a list or a mapping%s", key, hint)
		return "", false
	}
	return strings.TrimSpace(node.Value), true
}

func (f *configFile) readSetting(s setting, node *yaml.Node) {
	f.lines[s.key] = node.Line
	if !s.isList() || node.Kind != yaml.SequenceNode {
		if text, ok := f.readScalar(s.key, node); ok {
			f.values[s.key] = text
		}
		return
	}
	var items []string
	for _, item := range node.Content {
		if text, ok := f.readScalar(s.key, item); ok {
			items = append(items, text)
		}
	}
	f.values[s.key] = items
}
