package artifact

import (
	"regexp"
	"strings"

	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

var invalidVariableCharacter = regexp.MustCompile(`[^A-Z0-9]`)

// formatCurlCommand returns a POSIX shell command that repeats the GET request of x exactly, with an environment
// variable in place of each secret.
func formatCurlCommand(x *engine.Exchange) string {
	words := []string{"curl", "--path-as-is", "-gi"}
	if host := x.Request.VirtualHost; host != "" {
		words = append(words, "-H", sanitize.QuoteShell("Host: "+host))
	}
	for _, name := range engine.ListCredentialHeaders(x.Request.Header) {
		header := sanitize.QuoteShell(name+": ") + `"$UHP_` + invalidVariableCharacter.ReplaceAllString(strings.ToUpper(name), "_") + `"`
		if name == "Authorization" && uhp.GetBearerToken(x.Request.Header) != "" {
			header = `"Authorization: Bearer $UHP_API_KEY"`
		}
		words = append(words, "-H", header)
	}
	path, _, _ := strings.Cut(x.Request.Target, "?")
	url := sanitize.QuoteShell(x.Request.Scheme + "://" + x.Request.Host + sanitize.RedactParameters(path))
	if base := x.Route.Base; sanitize.RedactPathTokens(base) != base {
		url = `"$UHP_BASE_URL"` + sanitize.QuoteShell(sanitize.RedactParameters(path[len(base):]))
	}
	return strings.Join(append(words, url), " ")
}
