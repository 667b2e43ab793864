package host

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// newShellCommand puts command in its own process group, so that Ctrl-C leaves the server running for the cleanup.
func newShellCommand(command string) *exec.Cmd {
	cmd := exec.Command("cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + command + `"`, CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return cmd
}

// killProcessTree kills the shell and its descendants.
func killProcessTree(p *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run() // the processes may have exited already
}
