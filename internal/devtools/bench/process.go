//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// processTimeout limits the wait for a process to start, become idle or stop.
const processTimeout = 30 * time.Second

// A process is the leader of a new process group, so that its children are measured and stopped with it.
type process struct {
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	stdout  *os.File
	lines   *bufio.Reader
	logPath string
	exited  chan struct{}
}

// startProcess runs program with dir as its working directory, HOME and TMPDIR. Standard error goes to a file in
// dir.
func startProcess(dir, program string, args ...string) (*process, error) {
	log, err := os.CreateTemp(dir, "*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	stdout, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writeEnd.Close()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, writeEnd, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Env = append(slices.DeleteFunc(os.Environ(), isOverrideVariable), "HOME="+dir, "TMPDIR="+dir)
	p := &process{cmd: cmd, stdout: stdout, lines: bufio.NewReader(stdout), logPath: log.Name(), exited: make(chan struct{})}
	if p.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	go func() {
		_ = cmd.Wait() // stopAndGetError reads the exit status
		close(p.exited)
	}()
	return p, nil
}

func isOverrideVariable(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
	return strings.HasSuffix(name, "_PROXY") || strings.HasPrefix(name, "UHP_PROBE_") || strings.HasPrefix(name, "OTEL_") || strings.HasPrefix(name, "XDG_")
}

func (p *process) isRunning() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) sendSignal(s syscall.Signal) {
	if p.isRunning() {
		_ = syscall.Kill(-p.cmd.Process.Pid, s) // it may have just exited
	}
}

func (p *process) stop() {
	p.sendSignal(syscall.SIGTERM)
	p.sendSignal(syscall.SIGCONT)
	select {
	case <-p.exited:
	case <-time.After(processTimeout):
		p.sendSignal(syscall.SIGKILL)
		<-p.exited
	}
	p.stdout.Close()
}

// readLine returns the next line of standard output.
func (p *process) readLine(ctx context.Context) ([]byte, error) {
	defer context.AfterFunc(ctx, func() { p.stdout.Close() })()
	line, err := p.lines.ReadBytes('\n')
	if err != nil {
		return nil, errors.Join(ctx.Err(), p.stopAndGetError())
	}
	return bytes.TrimSpace(line), nil
}

// stopAndGetError stops p and returns an error with its exit status and the last 400 bytes of its standard error.
func (p *process) stopAndGetError() error {
	p.stop()
	stderr, _ := os.ReadFile(p.logPath) // if this fails, the exit status is still reported
	return fmt.Errorf("%s (%s): %s", filepath.Base(p.cmd.Path), p.cmd.ProcessState, bytes.TrimSpace(stderr[max(0, len(stderr)-400):]))
}

// resourceUsage is the usage of a process group. memory and peak are resident bytes.
type resourceUsage struct {
	cpu          time.Duration
	memory, peak float64
}

// getUsage returns the usage of p's group. It is zero if p is nil, as for a direct connection.
func (p *process) getUsage() (u resourceUsage) {
	if p == nil {
		return u
	}
	entries, _ := os.ReadDir("/proc") // an unreadable process has exited, which its trial reports
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if group, _ := syscall.Getpgid(pid); group != p.cmd.Process.Pid {
			continue
		}
		// The clock id is that of clock_getcpuclockid(3). It sums all threads in nanoseconds, whereas /proc has a
		// resolution of 10 ms.
		var cpu unix.Timespec
		if unix.ClockGettime(int32(^pid<<3|2), &cpu) == nil {
			u.cpu += time.Duration(cpu.Nano())
		}
		status := fmt.Sprintf("/proc/%d/status", pid)
		u.memory += readProcBytes(status, "VmRSS")
		u.peak += readProcBytes(status, "VmHWM")
	}
	return u
}

// waitUntilIdle waits for flushDelay and then until p stops using CPU, and returns its usage.
func (p *process) waitUntilIdle(ctx context.Context, flushDelay time.Duration) resourceUsage {
	const window, idleThreshold = 50 * time.Millisecond, time.Millisecond
	sleepContext(ctx, flushDelay)
	now := p.getUsage()
	for deadline := time.Now().Add(processTimeout); time.Now().Before(deadline) && sleepContext(ctx, window); {
		before := now
		if now = p.getUsage(); now.cpu-before.cpu < idleThreshold {
			break
		}
	}
	return now
}

// readProcField returns the named value from a file of "name: value" lines, or "".
func readProcField(path, name string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func readProcBytes(path, name string) float64 {
	n, _ := strconv.ParseFloat(strings.TrimSuffix(readProcField(path, name), " kB"), 64)
	return n * 1024
}

// sleepContext waits for d. It returns false if ctx is done first.
func sleepContext(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// allocateAddresses sets each of addresses to a distinct unused loopback address.
func allocateAddresses(addresses ...*string) error {
	for _, address := range addresses {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return err
		}
		defer l.Close()
		*address = l.Addr().String()
	}
	return nil
}

// waitForListener returns once address accepts connections. server is nil if the user runs the process.
func waitForListener(ctx context.Context, address string, server *process) error {
	for deadline := time.Now().Add(processTimeout); time.Now().Before(deadline) && sleepContext(ctx, 10*time.Millisecond); {
		if server != nil && !server.isRunning() {
			return server.stopAndGetError()
		}
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("nothing listens on %s", address)
}

func getKernelRelease() string {
	release, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	return string(bytes.TrimSpace(release))
}
