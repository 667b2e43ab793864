//go:build linux

package main

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// newOverloadRunner returns a function that saturates all CPUs and, after wait, suspends the proxy for pause.
func newOverloadRunner(wait, pause time.Duration) func(context.Context, *trial) error {
	return func(loadCtx context.Context, t *trial) error {
		for range 2 * runtime.NumCPU() {
			p, err := t.startRole("hog", wait+pause+processTimeout)
			if err != nil {
				return err
			}
			defer p.stop()
		}
		if !sleepContext(loadCtx, wait) {
			return errors.New("the load ended before the proxy was suspended")
		}
		t.proxyProcess.sendSignal(syscall.SIGSTOP)
		sleepContext(loadCtx, pause)
		t.proxyProcess.sendSignal(syscall.SIGCONT)
		<-loadCtx.Done()
		return nil
	}
}

// burnCPU keeps one core busy for argument nanoseconds.
func burnCPU(argument string) error {
	n, err := strconv.ParseInt(argument, 10, 64)
	for start := time.Now(); time.Since(start) < time.Duration(n); {
		continue
	}
	return err
}
