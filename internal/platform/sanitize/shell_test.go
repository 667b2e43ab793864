package sanitize

import "testing"

func TestQuoteShell(t *testing.T) {
	for text, expected := range map[string]string{
		"":              `''`,
		"plain":         `'plain'`,
		`two "$words"\`: `'two "$words"\'`,
		"it's 'quoted'": `'it'\''s '\''quoted'\'''`,
	} {
		if actual := QuoteShell(text); actual != expected {
			t.Errorf("QuoteShell(%q) = %s, expected %s", text, actual, expected)
		}
	}
}
