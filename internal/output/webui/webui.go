// Package webui builds the HTML document of the web UI. With a run's data embedded, the same document is the HTML
// report.
package webui

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"sync"
)

var (
	//go:embed web/*.js web/*.css
	web embed.FS
	//go:embed web/index.html
	htmlTemplate string
	//go:embed third_party/uplot/uPlot.iife.min.js
	plotLibrary string
	//go:embed third_party/uplot/LICENSE
	plotLicense string
)

// inlineAssets are the document's inline style and scripts. The CSP allows only these, by hash.
type inlineAssets struct{ style, library, script string }

var getInlineAssets = sync.OnceValue(func() inlineAssets {
	// A browser converts CRLF, which a Windows checkout has, to LF before it computes a hash.
	normalizeNewlines := strings.NewReplacer("\r\n", "\n").Replace
	return inlineAssets{
		style:   normalizeNewlines(readAsset("theme.css") + readAsset("layout.css") + readAsset("detail.css")),
		library: normalizeNewlines("/*\n" + plotLicense + "\n*/\n" + plotLibrary),
		script:  normalizeNewlines(bundleModules("main")),
	}
})

func readAsset(name string) string {
	text, err := web.ReadFile("web/" + name)
	if err != nil {
		panic(err) // the files are compiled in
	}
	return string(text)
}

func formatHashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// buildCSP returns the Content-Security-Policy, with connectSource as its connect-src.
func buildCSP(connectSource string) string {
	p := getInlineAssets()
	return "default-src 'none'; script-src " + formatHashSource(p.library) + " " + formatHashSource(p.script) + "; style-src " + formatHashSource(p.style) +
		"; img-src data:; connect-src " + connectSource + "; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
}

// writeDocument expands htmlTemplate in one pass, so that a placeholder inside data is not expanded.
func writeDocument(w io.Writer, csp, data string) error {
	p := getInlineAssets()
	_, err := strings.NewReplacer(
		"{{policy}}", csp, "{{style}}", p.style, "{{library}}", p.library, "{{script}}", p.script, "{{data}}", data,
	).WriteString(w, htmlTemplate)
	return err
}

// ServeDocument writes the web UI document without data. Its script reads the admin API.
func ServeDocument(w http.ResponseWriter, _ *http.Request) {
	csp := buildCSP("'self'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", csp+"; frame-ancestors 'none'")
	_ = writeDocument(w, csp, "null") // fails only if the client has disconnected
}
