// Package sqlite stores findings, exchanges and rule counts in SQLite, across runs.
//
// Findings and failures (exchanges with a finding) are rows. Successes (exchanges without one) are far more
// numerous and rarely read, so they are stored in compressed blocks.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/platform/logging"
	"github.com/uhp-probe/uhp-probe/internal/platform/queue"
)

const (
	// FileName is the name of the database in the state directory.
	FileName = "history.db"
	// MinSize is the lowest Options.MaxSize. It fits the schema and a few blocks.
	MinSize = 1 << 20

	// A killed process loses at most flushInterval plus the duration of two commits.
	flushInterval = 400 * time.Millisecond
	// expiryInterval is how often an idle store deletes expired rows.
	expiryInterval = 10 * time.Minute
)

// Loss reasons.
const (
	lossQueueFull       = "history-queue-full"
	lossFindingFlood    = "history-finding-flood"
	lossTimelineDropped = "history-timeline-dropped"
	lossWriteFailed     = "history-write-failed"
)

// Options configure the location and retention of a Store.
type Options struct {
	Dir     string
	MaxAge  time.Duration
	MaxSize int64
	// GetRuleCounts returns the current rule counts of this run.
	GetRuleCounts func() []finding.RuleCounts
	Losses        *loss.Counter
	Log           logging.Logger
}

// Store is a finding.Sink that persists its input, and a store.Store over the data of every process that uses the
// file.
type Store struct {
	*writeBuffer
	options Options
	file    database
	// flushQueue holds at most one item, which requests a flush.
	flushQueue    *queue.Queue[struct{}]
	stopExpiry    context.CancelFunc
	failureLogger logging.FailureLogger
	// isUnusable is set after an unusableFileError, and disables all writes.
	isUnusable atomic.Bool

	// writeMu keeps savedCounts consistent with the file.
	writeMu     sync.Mutex
	savedCounts []finding.RuleCounts
}

// Open fails only for invalid options or a file that must not be modified. If o.Dir is read-only or full, the
// store logs a warning and retries with each batch.
func Open(o Options) (*Store, error) {
	if o.MaxSize < MinSize {
		return nil, fmt.Errorf("history-max-size is %d bytes; the history needs at least 1MiB", o.MaxSize)
	}
	path, err := filepath.Abs(filepath.Join(o.Dir, FileName))
	if err != nil {
		return nil, err
	}
	s := &Store{options: o, file: database(path)}
	if err := s.file.checkUsable(); err != nil {
		return nil, err
	}
	s.failureLogger = logging.FailureLogger{
		Log: o.Log, FailureMessage: "traffic is unaffected, but no history is stored until " + path + " can be written", RecoveryMessage: "the history is being stored again",
	}
	s.flushQueue = queue.New(1, flushInterval, func([]struct{}) { s.flushBatch() })
	s.writeBuffer = newWriteBuffer(o.Losses, s.scheduleFlush)
	s.scheduleFlush()

	var ctx context.Context
	ctx, s.stopExpiry = context.WithCancel(context.Background())
	go s.runExpiryLoop(ctx)
	return s, nil
}

func (s *Store) scheduleFlush() { s.flushQueue.Push(struct{}{}) }

func (s *Store) runExpiryLoop(ctx context.Context) {
	for ticks := time.Tick(expiryInterval); ; {
		select {
		case <-ticks:
			s.scheduleFlush()
		case <-ctx.Done():
			return
		}
	}
}

// Close writes the pending batch, unless ctx ends first.
func (s *Store) Close(ctx context.Context) error {
	s.stopExpiry()
	s.scheduleFlush()
	if err := s.flushQueue.Close(ctx); err != nil {
		return fmt.Errorf("the last batch of the history may not have been written to %s: %w", s.file, err)
	}
	return nil
}

// flushBatch writes one batch in one transaction.
func (s *Store) flushBatch() {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	b := s.takeBatch()
	if s.isUnusable.Load() {
		s.countLostBatch(b)
		return
	}
	counts := s.options.GetRuleCounts()
	var hasMore bool
	err := s.file.runWriteTx(func(tx *sql.Tx) error {
		sizeBefore, err := getUsedBytes(tx)
		if err != nil {
			return err
		}
		if err := s.saveBatch(tx, b, counts); err != nil {
			return err
		}
		hasMore, err = applyRetention(tx, s.getRetentionCutoff(), s.options.MaxSize, sizeBefore)
		return err
	})
	if !s.disableIfUnusable(err) {
		s.failureLogger.RecordResult(err)
	}
	if err != nil {
		s.countLostBatch(b)
		return
	}
	s.savedCounts = counts
	if hasMore {
		s.scheduleFlush()
	}
}

func (s *Store) saveBatch(tx *sql.Tx, b *batch, counts []finding.RuleCounts) error {
	if err := saveFindings(tx, b.findings); err != nil {
		return err
	}
	orphans, err := deleteRetracted(tx, b)
	if err != nil {
		return err
	}
	withoutFindings, err := saveFailures(tx, b.listFailures())
	if err != nil {
		return err
	}
	// A block expires as a unit, so it may span only a small fraction of MaxAge.
	if err := saveBlocks(tx, b.takeBlocks(append(withoutFindings, orphans...)), time.Now().Add(-s.options.MaxAge/256)); err != nil {
		return err
	}
	lateFailures, err := findSuccessesWithFindings(tx, b.listUnmatchedFindings())
	if err != nil {
		return err
	}
	if _, err := saveFailures(tx, lateFailures); err != nil {
		return err
	}
	return addRuleCounts(tx, diffRuleCounts(s.savedCounts, counts))
}

// getRetentionCutoff returns the time before which data has expired.
func (s *Store) getRetentionCutoff() time.Time { return time.Now().Add(-s.options.MaxAge) }

// disableIfUnusable disables all writes and returns true if err is an unusableFileError.
func (s *Store) disableIfUnusable(err error) bool {
	_, unusable := errors.AsType[*unusableFileError](err)
	if unusable && !s.isUnusable.Swap(true) {
		s.options.Log.Warnf("traffic is unaffected, but no more history is stored: %v", err)
	}
	return unusable
}
