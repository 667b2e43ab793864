//go:build unix && !linux

package proxy

import (
	"errors"
	"syscall"
)

func readDescriptor(fd uintptr, data []byte) (int, error) {
	return callNonBlocking(syscall.Read, fd, data)
}

func writeDescriptor(fd uintptr, data []byte) (int, error) {
	return callNonBlocking(syscall.Write, fd, data)
}

func callNonBlocking(call func(int, []byte) (int, error), fd uintptr, data []byte) (int, error) {
	for {
		if size, err := call(int(fd), data); !errors.Is(err, syscall.EINTR) {
			return max(size, 0), err
		}
	}
}
