package webui

import (
	"fmt"
	"regexp"
	"strings"
)

// The only import and export syntax that the modules may use. ESLint enforces this.
var (
	importLine = regexp.MustCompile(`(?m)^import (\{[^}]*\}) from "\./(\w+)\.js";`)
	exportLine = regexp.MustCompile(`(?m)^export ((?:async function|function|const|class) (\w+))`)
)

// bundleModules concatenates the module entry and its transitive imports into one script, with a scope per module.
// The HTML report is a single file, so it cannot load modules.
func bundleModules(entry string) string {
	var script strings.Builder
	isBundled := map[string]bool{}
	var addModule func(name string)
	addModule = func(name string) {
		if isBundled[name] {
			return
		}
		isBundled[name] = true
		code := readAsset(name + ".js")
		for _, imported := range importLine.FindAllStringSubmatch(code, -1) {
			addModule(imported[2])
		}
		var exports []string
		for _, exported := range exportLine.FindAllStringSubmatch(code, -1) {
			exports = append(exports, exported[2])
		}
		code = exportLine.ReplaceAllString(importLine.ReplaceAllString(code, "const $1 = module_$2;"), "$1")
		fmt.Fprintf(&script, "const module_%s = (() => {\n%s\nreturn { %s };\n})();\n", name, code, strings.Join(exports, ", "))
	}
	addModule(entry)
	return script.String()
}
