package sqlite

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/uhp-probe/uhp-probe/internal/devtools/testenv"
	"github.com/uhp-probe/uhp-probe/internal/store"
)

func corruptFile(t *testing.T, path string, offset int64, size int) {
	file := mustSucceed(os.OpenFile(path, os.O_WRONLY, 0))
	defer file.Close()
	if _, err := file.WriteAt(bytes.Repeat([]byte{0xee}, size), offset); err != nil {
		t.Fatal(err)
	}
}

func TestOpenRejectsUnusableFileWithoutModifyingIt(t *testing.T) {
	newSQLModifier := func(text string) func(string) { return func(path string) { execSQL(t, path, text) } }
	for name, c := range map[string]struct {
		modify        func(path string)
		expectedError string
	}{
		"newer":             {newSQLModifier(`PRAGMA user_version = 99`), "schema 99; this release supports 1), and was not modified; upgrade"},
		"newer with WAL":    {newSQLModifier(`PRAGMA journal_mode = WAL; PRAGMA user_version = 99`), "newer"},
		"other application": {newSQLModifier(`PRAGMA application_id = 0`), "not a history"},
		"missing table":     {newSQLModifier(`DROP TABLE blocks`), "damaged"},
		"text":              {func(path string) { testenv.WriteFile(t, path, "some notes") }, "damaged"},
		"truncated":         {func(path string) { testenv.RequireNoError(t, os.Truncate(path, 20_000)) }, "damaged"},
		"bad page":          {func(path string) { corruptFile(t, path, 5*8192, 8192) }, "move it away"},
	} {
		dir := t.TempDir()
		path := string(mustOpenStore(t, dir).file)
		c.modify(path)
		before := mustSucceed(os.ReadFile(path))
		if _, err := openTestStore(t, dir); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), c.expectedError) {
			t.Errorf("%s: %v", name, err)
		}
		if !bytes.Equal(mustSucceed(os.ReadFile(path)), before) {
			t.Errorf("%s: the file changed", name)
		}
	}
}

func TestStoreDisablesWritesAfterDetectingCorruption(t *testing.T) {
	s := mustOpenStore(t, t.TempDir())
	s.OnExchangeEnd(newExchange(0))
	s.mustFlush()
	path := string(s.file)
	corruptFile(t, path, int64(bytes.Index(mustSucceed(os.ReadFile(path)), []byte("uhp.test"))), 1)
	before := mustSucceed(os.ReadFile(path))

	for n := range 2 {
		if _, err := s.ListExchanges(t.Context(), store.Query{Limit: 1}); err == nil {
			t.Error("a corrupt block was read")
		}
		s.OnExchangeEnd(newExchange(n + 1))
		s.flushBatch()
	}
	s.assertLog("warning: traffic is unaffected, but no more history is stored: the history " + path + " is damaged")
	testenv.AssertEqual(t, map[string]int64{lossWriteFailed: 2}, s.losses.GetCounts())
	testenv.AssertEqual(t, true, bytes.Equal(mustSucceed(os.ReadFile(path)), before))
}

// A file at the path of the directory blocks even root, which permissions would not.
func TestStoreRecoversFromUnwritableDirectory(t *testing.T) {
	dir := testenv.WriteFile(t, filepath.Join(t.TempDir(), "state"), "")
	s := mustOpenStore(t, dir)
	for n := range 3 {
		s.OnExchangeEnd(newExchange(n))
		s.flushBatch()
	}
	spanning := newExchange(9)
	s.OnFinding(newFinding(spanning, "rule"))
	s.flushBatch()
	testenv.AssertEqual(t, map[string]int64{lossWriteFailed: 4}, s.losses.GetCounts())

	testenv.RequireNoError(t, os.Remove(dir))
	s.addFailure(newExchange(3), "rule")
	s.OnExchangeEnd(spanning)
	s.flushBatch()
	s.assertLog("warning: traffic is unaffected, but no history is stored until", "being stored again")
	testenv.AssertEqual(t, 1, len(s.listRuleFindings("rule")))
	testenv.AssertEqual(t, true, s.hasExchange(spanning.ID))
}

func TestStoresCreateAndShareOneFile(t *testing.T) {
	const stores, batches = 4, 3
	dir := filepath.Join(t.TempDir(), "state")
	testStores := make([]*testStore, stores)
	var wg sync.WaitGroup
	for i := range stores {
		wg.Go(func() {
			testStores[i] = mustOpenStore(t, dir)
			for n := range batches {
				testStores[i].addFailure(newExchange(i*batches+n), fmt.Sprint("rule-", i))
				testStores[i].flushBatch()
			}
		})
	}
	wg.Wait()
	for _, s := range testStores {
		s.assertLog()
		testenv.AssertEqual(t, stores*batches, len(s.listRuleFindings("")))
	}
}
