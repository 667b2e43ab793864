// Package host runs a server under test as a subprocess. The server prints one line on stdout when it is ready,
// and exits when its stdin is closed.
package host

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// The timeouts for the server to start, which may include a build, and to exit.
const (
	startTimeout = 60 * time.Second
	stopTimeout  = 10 * time.Second
)

var readinessPattern = regexp.MustCompile(`^[\w.-]+-url=(\S+)$`)

// Errors never quote the server's output, which may contain secrets.
var errSecondLine = errors.New("--host: the server printed a second line on stdout; send its logs to stderr")

// Server is a running server process.
type Server struct {
	// URL is from the readiness line.
	URL string
	// Context is cancelled when the context passed to Start is, or when the server prints a second line.
	Context context.Context

	cancel context.CancelCauseFunc
	cmd    *exec.Cmd
	stdin  io.Closer
	// lines receives the first line of stdout and the first byte after it. It is closed when every process has
	// closed stdout.
	lines       chan string
	stopTimeout time.Duration
}

// Start runs command in the system shell and waits until it is ready. The caller must call Stop.
func Start(ctx context.Context, command string, stderr io.Writer) (*Server, error) {
	return startWithTimeouts(ctx, command, stderr, startTimeout, stopTimeout)
}

func startWithTimeouts(ctx context.Context, command string, stderr io.Writer, startTimeout, stopTimeout time.Duration) (*Server, error) {
	s := &Server{cmd: newShellCommand(command), lines: make(chan string, 2), stopTimeout: stopTimeout}
	s.Context, s.cancel = context.WithCancelCause(ctx)
	if err := s.startProcess(stderr); err != nil {
		return nil, fmt.Errorf("--host: %w", err)
	}
	var reason string
	select {
	case line, isOpen := <-s.lines:
		if ready := readinessPattern.FindStringSubmatch(strings.TrimSpace(line)); ready != nil {
			s.URL = ready[1]
			return s, nil
		}
		if reason = "the server's first line on stdout is not NAME-url=URL"; !isOpen {
			reason = "the server ended before it printed NAME-url=URL"
		}
	case <-time.After(startTimeout):
		reason = fmt.Sprintf("the server did not print NAME-url=URL within %s", startTimeout)
	case <-ctx.Done():
		reason = "interrupted while the server was starting"
	}
	killProcessTree(s.cmd.Process)
	_ = s.cmd.Wait() // reason already describes the failure
	if s.cmd.ProcessState.Exited() {
		reason += " (" + s.cmd.ProcessState.String() + ")"
	}
	return nil, errors.New("--host: " + reason)
}

func (s *Server) startProcess(stderr io.Writer) error {
	// Unlike cmd.StdoutPipe, this pipe is not closed by Wait while it is being read.
	stdout, stdoutWriter, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdoutWriter.Close()
	go s.readStdout(stdout)
	s.cmd.Stdout, s.cmd.Stderr, s.cmd.WaitDelay = stdoutWriter, stderr, time.Second
	if s.stdin, err = s.cmd.StdinPipe(); err != nil {
		return err
	}
	return s.cmd.Start()
}

func (s *Server) readStdout(stdout *os.File) {
	defer close(s.lines)
	defer stdout.Close()
	lines := bufio.NewReader(stdout)
	if line, _ := lines.ReadSlice('\n'); len(line) > 0 {
		s.lines <- string(line)
	}
	if more, _ := lines.Peek(1); len(more) > 0 {
		s.lines <- string(more)
		s.cancel(errSecondLine)
	}
	_, _ = io.Copy(io.Discard, lines) // a full pipe would block the server
}

// Stop closes the server's stdin, and kills the server if it does not exit within stopTimeout. It returns an error
// if the server was killed or printed a second line.
func (s *Server) Stop() error {
	defer s.cancel(nil)
	s.stdin.Close()
	err := s.waitForStdoutClose()
	// The process may outlive its stdout, so it gets another stopTimeout to exit.
	killTimer := time.AfterFunc(s.stopTimeout, func() { killProcessTree(s.cmd.Process) })
	defer killTimer.Stop()
	_ = s.cmd.Wait() // the exit status is irrelevant to conformance
	return err
}

func (s *Server) waitForStdoutClose() (err error) {
	for timeout := time.After(s.stopTimeout); ; {
		select {
		case _, isOpen := <-s.lines:
			if !isOpen {
				return err
			}
			err = errSecondLine
		case <-timeout:
			killProcessTree(s.cmd.Process)
			return errors.Join(err, fmt.Errorf("--host: the server was killed, as it still ran %s after its stdin was closed", s.stopTimeout))
		}
	}
}
