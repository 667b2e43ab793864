package sanitize

import "strings"

// QuoteShell returns text as one single-quoted POSIX shell word. It quotes even text that needs no quoting.
func QuoteShell(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
