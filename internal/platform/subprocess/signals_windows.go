package subprocess

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func getForwardedSignals() []os.Signal { return []os.Signal{os.Interrupt} }

// configureProcessGroup returns a no-op, because the console sends Ctrl-C to each attached process.
func configureProcessGroup(*exec.Cmd) (forward func(os.Signal)) { return func(os.Signal) {} }

// isolateProcessGroup returns a function that ends the process tree of cmd. A tree cannot be found once its root has
// exited, so kill is a no-op.
func isolateProcessGroup(cmd *exec.Cmd) (terminate func() error, kill func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }, func() {}
}
