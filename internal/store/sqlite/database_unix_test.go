//go:build unix

package sqlite

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
)

func TestOpenCreatesOwnerOnlyFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	s := mustOpenStore(t, dir)
	testenv.AssertEqual(t, fs.FileMode(0o700), mustSucceed(os.Stat(dir)).Mode().Perm())
	testenv.AssertEqual(t, fs.FileMode(0o600), mustSucceed(os.Stat(string(s.file))).Mode().Perm())
}

// A limit on file size makes a commit fail half way, as a full disk does.
func TestStoreLosesOnlyBatchesWrittenWhileDiskIsFull(t *testing.T) {
	s, n := mustOpenStore(t, t.TempDir()), 0
	writeBatch := func(exchangeCount int) {
		for range exchangeCount {
			n++
			s.OnExchangeEnd(newExchange(n))
		}
		s.OnFinding(newFinding(newExchange(n), "rule"))
		s.ruleCounts = []finding.RuleCounts{{Rule: "rule", Passed: int64(n)}}
		s.flushBatch()
	}
	writeBatch(30_000)

	var originalLimit syscall.Rlimit
	testenv.RequireNoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &originalLimit))
	reducedLimit := originalLimit
	reducedLimit.Cur = 3 << 20
	testenv.RequireNoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &reducedLimit))
	writeBatch(20_000)
	writeBatch(20_000)
	testenv.RequireNoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &originalLimit))

	writeBatch(1)
	s.assertLog("no history is stored until", "being stored again")
	testenv.AssertEqual(t, map[string]int64{lossWriteFailed: 40_002}, s.losses.GetCounts())
	testenv.AssertEqual(t, []bool{true, false, true}, []bool{s.hasExchange(newExchange(1).ID), s.hasExchange(newExchange(n - 1).ID), s.hasExchange(newExchange(n).ID)})
	testenv.AssertEqual(t, 2, len(s.listRuleFindings("rule")))
	testenv.AssertEqual(t, s.ruleCounts, mustSucceed(s.GetRuleCounts(t.Context())))
}
