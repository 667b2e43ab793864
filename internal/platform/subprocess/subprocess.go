// Package subprocess runs a command with an environment that routes its UHP traffic through the proxy.
package subprocess

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Proxy describes the running proxy.
type Proxy struct {
	// URL is the proxy's scheme, host and port.
	URL *url.URL
	// Upstream supplies the path of UHP_BASE_URL. It may be nil.
	Upstream *url.URL
	// Intercept lists the other inspected hosts, as HOST or HOST:PORT.
	Intercept []string
	// CA is the proxy's CA certificate in PEM.
	CA []byte
}

// Run runs argv with the standard streams of this process and forwards signals to it. status is its exit status,
// or 128 plus the number of the signal that killed it. An error means that it did not run.
func Run(argv []string, proxy Proxy) (status int, err error) {
	bundle, err := writeBundle(proxy.CA)
	if err != nil {
		return 0, fmt.Errorf("cannot write the CA bundle: %w", err)
	}
	defer os.Remove(bundle)

	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = buildEnvironment(os.Environ(), proxy, bundle)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	forward := configureProcessGroup(cmd)

	// Subscribe before Start, so that no signal can terminate this process and orphan the command.
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, getForwardedSignals()...)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot run the command: %w", err)
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case sig := <-signals:
			forward(sig)
		case err := <-done:
			return getExitStatus(err)
		}
	}
}

func getExitStatus(err error) (int, error) {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if wait, ok := exit.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), nil
	}
	return exit.ExitCode(), nil
}
