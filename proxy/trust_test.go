package proxy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/platform/sanitize"
	"github.com/uhp-probe/uhp-probe/proxy/ca"
)

func TestTrustInstructionsWork(t *testing.T) {
	for program, script := range map[string]string{
		"curl":    "",
		"python3": "import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode(), end='')",
	} {
		t.Run(program, func(t *testing.T) {
			testenv.FindProgram(t, program)
			shell, dir := testenv.FindProgram(t, "sh"), filepath.Join(t.TempDir(), "it's spaced")
			r := newTestProxy(t, mitm, respondWith("ok"), func(o *Options) { o.StateDir = dir })
			var command string
			for line := range strings.Lines(must(ca.Load(dir)).FormatTrustInstructions("http://" + r.addr)) {
				if strings.Contains(line, " "+program+" ") {
					command = strings.NewReplacer("https://HOST", r.server.URL, "app.py", "-c "+sanitize.QuoteShell(script)+" "+r.server.URL).Replace(line)
				}
			}
			cmd := exec.CommandContext(t.Context(), shell, "-c", command)
			cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
			testenv.AssertEqual(t, "ok", string(must(cmd.Output())))
			r.waitForEnd(traffic.Complete)
		})
	}
}
