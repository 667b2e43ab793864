package subprocess

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// terminationGrace is the time between the request to terminate a command and its kill.
const terminationGrace = 2 * time.Second

// RunCaptured is Run for a command without input or a terminal. If ctx ends first, it terminates the command and
// returns the error of ctx. No process in the group of the command outlives the call.
func RunCaptured(ctx context.Context, argv []string, proxy Proxy, stdout, stderr io.Writer) (status int, err error) {
	bundle, err := writeBundle(proxy.CA)
	if err != nil {
		return 0, fmt.Errorf("cannot write the CA bundle: %w", err)
	}
	defer os.Remove(bundle)

	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = buildEnvironment(os.Environ(), proxy, bundle)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, terminationGrace
	terminate, kill := isolateProcessGroup(cmd)
	var cancelErr error
	cmd.Cancel = func() error {
		cancelErr = ctx.Err()
		return terminate()
	}
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("cannot run the command: %w", err)
	}
	defer kill()
	switch err := cmd.Wait(); {
	case cancelErr != nil:
		return 0, cancelErr
	case errors.Is(err, exec.ErrWaitDelay): // a background process holds the pipes
		return 0, nil
	default:
		return getExitStatus(err)
	}
}
