package sanitize

import "testing"

func TestEscapeControl(t *testing.T) {
	for text, expected := range map[string]string{
		"plain §1 – 日本":    "plain §1 – 日本",
		"a\x1b[2J\r\nb":    `a\x1b[2J\r\nb`,
		"\u202egnp\u009b":  `\u202egnp\u009b`,
		"broken \xff byte": "broken \ufffd byte",
	} {
		if actual := EscapeControl(text); actual != expected {
			t.Errorf("EscapeControl(%q) = %q, expected %q", text, actual, expected)
		}
	}
}
