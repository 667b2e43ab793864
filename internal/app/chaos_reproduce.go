package app

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/core/uhp"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
)

var plainShellWord = regexp.MustCompile(`^[\w@%+:,./-][\w@%+=:,./-]*$`)

// formatExecCommand returns the shell command that runs the client under the fault inject.
func (c *chaosSession) formatExecCommand(inject string) string {
	words := slices.Concat([]string{"uhp-probe", "exec"}, c.options.ExecFlags, []string{"--inject", inject, "--"}, c.options.Argv)
	for i, word := range words {
		if word = c.secrets.redactText(word); !plainShellWord.MatchString(word) {
			word = sanitize.QuoteShell(word)
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// secretCollector is a traffic.Observer that retains the credentials of requests. The arguments and the output of
// the command may contain them.
type secretCollector struct {
	mu      sync.Mutex
	secrets []string
}

func (c *secretCollector) Observe(r *traffic.Request) traffic.Tap {
	const maxSecretCount = 1024
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, secret := range uhp.ListSecrets(r.Header, r.Target) {
		if len(c.secrets) < maxSecretCount && !slices.Contains(c.secrets, secret) {
			c.secrets = append(c.secrets, secret)
		}
	}
	return traffic.NopTap
}

func (c *secretCollector) redactText(text string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return sanitize.RedactSecrets(text, c.secrets)
}
