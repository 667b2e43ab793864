package inject

import (
	"fmt"
	"io"
	"strings"
)

// WriteFaultList writes the text of --list-faults.
func WriteFaultList(w io.Writer) error {
	var b strings.Builder
	b.WriteString("Usage: --inject NAME[:key=value,...]\n")
	for _, section := range []struct {
		kind    Kind
		heading string
	}{
		{Valid, "Valid variations, which must not change the client's result"},
		{Broken, "Broken responses, from which the client must recover, or report an error"},
	} {
		fmt.Fprintf(&b, "\n%s:\n", section.heading)
		for _, d := range definitions {
			if d.kind == section.kind {
				fmt.Fprintf(&b, "  %-18s %s\n", d.name, d.description)
				writeParameters(&b, d.parameters)
			}
		}
	}
	b.WriteString("\nKeys of every fault:\n")
	writeParameters(&b, commonParameters)
	b.WriteString("\nValues shown are defaults. Example: --inject status:code=429,retry-after=2,first=1\n")
	_, err := io.WriteString(w, b.String())
	return err
}

func writeParameters(b *strings.Builder, parameters []*parameter) {
	for _, p := range parameters {
		fmt.Fprintf(b, "    %-18s %s\n", p.key+"="+p.defaultValue, p.help)
	}
}
