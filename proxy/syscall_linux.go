package proxy

import (
	"syscall"
	"unsafe"
)

func readDescriptor(fd uintptr, data []byte) (int, error) {
	return callNonBlocking(syscall.SYS_READ, fd, data)
}

func writeDescriptor(fd uintptr, data []byte) (int, error) {
	return callNonBlocking(syscall.SYS_WRITE, fd, data)
}

// callNonBlocking does not notify the scheduler. In an idle process that notification wakes the runtime's monitor
// thread, which for a paced stream happens once per event.
func callNonBlocking(trap, fd uintptr, data []byte) (int, error) {
	for {
		size, _, errno := syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)))
		if errno == 0 {
			return int(size), nil
		}
		if errno != syscall.EINTR {
			return 0, errno
		}
	}
}
