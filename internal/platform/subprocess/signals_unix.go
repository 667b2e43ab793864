//go:build unix

package subprocess

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

func getForwardedSignals() []os.Signal {
	signals := []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2}
	// Under nohup, SIGHUP must stay ignored so that the command inherits that disposition.
	if !signal.Ignored(unix.SIGHUP) {
		signals = append(signals, unix.SIGHUP)
	}
	return signals
}

// configureProcessGroup sets the process group of cmd, and returns a function that delivers a signal to it exactly
// once. Delivery fails only if the command has just exited.
func configureProcessGroup(cmd *exec.Cmd) (forward func(os.Signal)) {
	if _, onTerminal := getForegroundGroup(); !onTerminal {
		// In its own group, the command does not also receive the signals sent to the group of this process.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		return func(sig os.Signal) { _ = unix.Kill(-cmd.Process.Pid, sig.(syscall.Signal)) }
	}
	// The command shares the group of this process, so that it can read the terminal and Ctrl-Z stops both.
	return func(sig os.Signal) {
		if sig == unix.SIGINT || sig == unix.SIGQUIT {
			ownGroup, _ := unix.Getpgid(0)
			if group, _ := getForegroundGroup(); group == ownGroup {
				return // The terminal has already signalled the whole group.
			}
		}
		_ = cmd.Process.Signal(sig)
	}
}

func getForegroundGroup() (group int, onTerminal bool) {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return 0, false
	}
	defer tty.Close()
	group, err = unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return group, err == nil
}

// isolateProcessGroup gives cmd its own session, in which opening the terminal fails instead of stopping the process.
// The returned functions signal the whole group.
func isolateProcessGroup(cmd *exec.Cmd) (terminate func() error, kill func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGTERM) },
		func() { _ = unix.Kill(-cmd.Process.Pid, unix.SIGKILL) } // fails if the group is empty
}
