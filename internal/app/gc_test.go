package app

import (
	"math"
	"testing"

	cgroup "github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestMemoryLimitPrecedence(t *testing.T) {
	const mebibyte, unset = 1 << 20, math.MaxInt64
	noCgroupLimit := func() (uint64, error) { return 0, cgroup.ErrNoLimit }
	for name, c := range map[string]struct {
		configured, runtimeLimit int64
		readCgroupLimit          cgroup.Provider
		expectedMiB              [2]int64
	}{
		"flag":         {1000 * mebibyte, 200 * mebibyte, cgroup.Limit(500 * mebibyte), [2]int64{1000, 868}},
		"GOMEMLIMIT":   {0, 200 * mebibyte, cgroup.Limit(500 * mebibyte), [2]int64{200, 200}},
		"cgroup":       {0, unset, cgroup.Limit(500 * mebibyte), [2]int64{500, 418}},
		"small cgroup": {0, unset, cgroup.Limit(32 * mebibyte), [2]int64{32, 16}},
		"no limit":     {0, unset, noCgroupLimit, [2]int64{}},
	} {
		t.Run(name, func(t *testing.T) {
			process, collector := selectMemoryLimit(c.configured, c.runtimeLimit, c.readCgroupLimit)
			testenv.AssertEqual(t, c.expectedMiB, [2]int64{process / mebibyte, collector / mebibyte})
		})
	}
}
