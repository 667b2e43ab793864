package app

import (
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	cgroup "github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/uhp-probe/uhp-probe/internal/platform/memlimit"
)

// selectMemoryLimit returns the limit of the process and that of the garbage collector, or zeros if there is none.
// runtimeLimit is the value of GOMEMLIMIT, which is math.MaxInt64 if it is unset or "off".
func selectMemoryLimit(configured, runtimeLimit int64, readCgroupLimit func() (uint64, error)) (process, collector int64) {
	if process = configured; process == 0 {
		if runtimeLimit != math.MaxInt64 {
			return runtimeLimit, runtimeLimit
		}
		// An error means that the system has no cgroups, or that this cgroup has no limit.
		cgroupLimit, err := readCgroupLimit()
		if err != nil || cgroupLimit >= math.MaxInt64 {
			return 0, 0
		}
		process = int64(cgroupLimit)
	}
	// The collector's limit is soft, and excludes the executable and the memory of SQLite.
	const unmanagedSize = 32 << 20
	return process, max(process-process/10-unmanagedSize, process/2)
}

// configureGC derives the memory budgets and tunes the garbage collector.
func (s *service) configureGC() {
	process, collector := selectMemoryLimit(s.config.MemoryLimit, debug.SetMemoryLimit(-1), cgroup.FromCgroup)
	memlimit.SetProcessLimit(process)
	if os.Getenv("GOGC") == "" {
		// Under load, most of the live heap is the fact store, which is small but expensive to mark.
		debug.SetGCPercent(200)
	}
	if process != 0 {
		debug.SetMemoryLimit(collector)
	} else if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		s.limitGarbage()
	}
}

// limitGarbage bounds the garbage from a burst of large bodies in a process without a memory limit.
func (s *service) limitGarbage() {
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	var limit uint64
	setLimit := func() {
		metrics.Read(inUse)
		live := inUse[0].Value.Uint64() + inUse[1].Value.Uint64()
		// The limit stays above the live heap, or the collector would run continuously.
		if next := max(2*memlimit.DefaultTotalSize, live+live/2); next != limit {
			limit = next
			debug.SetMemoryLimit(int64(limit))
		}
	}
	setLimit()
	s.runPeriodically(time.Second, setLimit)
}
