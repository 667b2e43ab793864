//go:build unix

package host

import (
	"os"
	"os/exec"
	"syscall"
)

// newShellCommand puts command in its own process group, so that Ctrl-C leaves the server running for the cleanup.
func newShellCommand(command string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// killProcessTree kills the shell's process group.
func killProcessTree(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // the processes may have exited already
}
