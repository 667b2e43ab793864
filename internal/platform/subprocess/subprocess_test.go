//go:build unix

package subprocess

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

var unusedProxy = Proxy{URL: &url.URL{Scheme: "http", Host: "127.0.0.1:1"}}

// TestMain lets the test binary act as uhp-probe ("wrap") and as the command that it runs ("listen").
func TestMain(m *testing.M) {
	switch os.Args[len(os.Args)-1] {
	case "wrap":
		status, _ := Run([]string{os.Args[0], "listen"}, unusedProxy)
		os.Exit(status)
	case "listen":
		signals := make(chan os.Signal, 8)
		signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
		var line string
		_, _ = fmt.Scanln(&line)
		fmt.Println("read", line, os.Getppid())
		interrupts := 0
		for <-signals == syscall.SIGINT {
			interrupts++
			fmt.Println("interrupted")
		}
		os.Exit(40 + interrupts)
	}
	os.Exit(m.Run())
}

func TestRunReturnsExitStatusAndRemovesBundle(t *testing.T) {
	directory := t.TempDir()
	t.Setenv("TMPDIR", directory)
	for script, expected := range map[string]int{`test -f "$SSL_CERT_FILE"`: 0, "exit 7": 7, "kill -KILL $$": 137} {
		if status, err := Run([]string{"sh", "-c", script}, unusedProxy); status != expected || err != nil {
			t.Errorf("%s: %d, %v", script, status, err)
		}
	}
	if _, err := Run([]string{"no-such-command"}, unusedProxy); err == nil || !strings.Contains(err.Error(), "no-such-command") {
		t.Errorf("error = %v", err)
	}
	if remaining, _ := os.ReadDir(directory); len(remaining) > 0 {
		t.Errorf("remaining files: %v", remaining)
	}
}

func TestRunDeliversInterruptOnce(t *testing.T) {
	const onTerminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"
	for _, source := range []string{"keyboard", "process", "group"} {
		t.Run(source, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
			defer cancel()
			cmd := exec.CommandContext(ctx, os.Args[0], "wrap")
			if source == "keyboard" {
				cmd = exec.CommandContext(ctx, testenv.FindProgram(t, "python3"), "-c", onTerminal, os.Args[0], "wrap")
			}
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			stdin, _ := cmd.StdinPipe()
			stdout, _ := cmd.StdoutPipe()
			testenv.RequireNoError(t, cmd.Start())
			context.AfterFunc(ctx, func() { stdout.Close() })
			lines := bufio.NewScanner(stdout)
			waitForOutput := func(text string) string {
				for lines.Scan() {
					if _, rest, ok := strings.Cut(lines.Text(), text); ok {
						return rest
					}
				}
				t.Fatalf("the command never printed %q", text)
				return ""
			}

			_, _ = io.WriteString(stdin, "typed\n")
			var wrapper int
			if _, err := fmt.Sscan(waitForOutput("read typed"), &wrapper); err != nil {
				t.Fatal(err)
			}
			// Two signals in quick succession can be coalesced, so a single round could miss a duplicate.
			const rounds = 20
			for range rounds {
				switch source {
				case "keyboard":
					_, _ = io.WriteString(stdin, "\x03")
				case "process":
					_ = syscall.Kill(wrapper, syscall.SIGINT)
				case "group":
					_ = syscall.Kill(-wrapper, syscall.SIGINT)
				}
				waitForOutput("interrupted")
			}
			_ = syscall.Kill(wrapper, syscall.SIGTERM)
			if status, err := getExitStatus(cmd.Wait()); status != 40+rounds {
				t.Errorf("%d interrupts arrived of %d sent (%v)", status-40, rounds, err)
			}
		})
	}
}
