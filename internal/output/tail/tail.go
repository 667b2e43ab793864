// Package tail follows the findings of a running proxy.
package tail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
	"github.com/uhp-probe/uhp-probe/internal/platform/lrucache"
	"github.com/uhp-probe/uhp-probe/internal/store/memory"
)

const (
	retryDelay = 250 * time.Millisecond
	// maxTimestampLag is the assumed maximum delay between a finding's timestamp and its batch's Sent time.
	maxTimestampLag = 5 * time.Second
	// maxSeenFindings exceeds the number of findings that another replica's feed can repeat.
	maxSeenFindings = 4 * memory.FindingsLogSize
)

// Options configure Run.
type Options struct {
	Source
	Filter
	// JSON prints each finding as one line of JSON.
	JSON bool
	// Out receives the findings, and Notices the connection status messages.
	Out, Notices io.Writer
}

// A fatalError is an error that a retry cannot fix.
type fatalError struct{ error }

type subscriber struct {
	Options
	client *client
	// lastBatch is the last message received, and lastID its event ID.
	lastBatch   api.Batch
	lastID      string
	isConnected bool
	// seenFindings maps each printed finding to whether its retraction was printed too.
	seenFindings *lru.Cache[api.FindingID, bool]
}

// Run prints the findings that the proxy retains and then each new one, until ctx is done. After the first
// successful connection, it reconnects indefinitely.
func Run(ctx context.Context, o Options) error {
	if err := o.validateFields(); err != nil {
		return err
	}
	c, err := newClient(o.Source)
	if err != nil {
		return err
	}
	defer c.http.CloseIdleConnections()
	s := &subscriber{Options: o, client: c, seenFindings: lrucache.New[api.FindingID, bool](maxSeenFindings)}

	for {
		err := c.readFeed(ctx, s.lastID, func(id string, b api.Batch) error { return s.handleBatch(ctx, id, b) })
		fatal, isFatal := errors.AsType[fatalError](err)
		switch {
		case ctx.Err() != nil:
			return nil
		case isFatal:
			return fatal.error
		case s.lastID == "":
			return fmt.Errorf("cannot follow %s: %w; is uhp-probe running with this --admin address?", c.base, cmp.Or(err, io.EOF))
		case s.isConnected && s.lastBatch.Last:
			s.printNotice("the proxy has stopped; waiting for it to restart")
		case s.isConnected:
			s.printNotice("lost the connection; reconnecting")
		}
		s.isConnected = false
		select {
		case <-time.After(retryDelay):
		case <-ctx.Done():
		}
	}
}

func (s *subscriber) handleBatch(ctx context.Context, id string, b api.Batch) error {
	isFirstBatch := s.lastID == ""
	switch {
	case isFirstBatch:
		s.printNotice("following %s", s.client.base)
	case !b.Started.Equal(s.lastBatch.Started) && b.Started.Before(s.lastBatch.Sent):
		// The new run overlaps the previous one, as replicas behind a load balancer do.
		s.printNotice("now following another replica")
	case !b.Started.Equal(s.lastBatch.Started) && s.lastBatch.Last:
		// The previous run sent all its findings, so the history could only add those of other proxies.
		s.printNotice("the proxy has restarted")
	case !b.Started.Equal(s.lastBatch.Started):
		if err := s.backfillFromHistory(ctx, b.Started); err != nil {
			return err
		}
	case !s.isConnected:
		s.printNotice("reconnected")
	}
	if b.Missed > 0 {
		s.printNotice("gap: the proxy cannot send %d of the findings; the web UI still counts them", b.Missed)
	}
	s.lastBatch, s.lastID, s.isConnected = b, id, true
	for _, f := range slices.Concat(b.Findings, b.Retracted) {
		if err := s.printNewFinding(f); err != nil {
			return err
		}
	}
	return nil
}

// backfillFromHistory prints the findings that the history, if any, has between the last batch and restartedAt.
func (s *subscriber) backfillFromHistory(ctx context.Context, restartedAt time.Time) error {
	since := s.lastBatch.Sent.Add(-maxTimestampLag)
	if since.Before(s.lastBatch.Started) {
		since = s.lastBatch.Started
	}
	s.printNotice("the proxy has restarted; possible gap: findings that it had not sent or saved are lost")
	stored, _ := s.client.fetchFindings(ctx, since, restartedAt) // on an error, the notice above still applies
	for _, f := range slices.Backward(stored) {
		if f.Evidence.At.Before(restartedAt) {
			if err := s.printNewFinding(f); err != nil {
				return err
			}
		}
	}
	return nil
}

// printNewFinding prints a finding once, and its retraction only after the finding itself.
func (s *subscriber) printNewFinding(f *finding.Finding) error {
	isRetracted, isSeen := s.seenFindings.Peek(api.GetFindingID(f))
	if !s.matchesFinding(f) || isRetracted || isSeen != f.IsRetracted {
		return nil
	}
	s.seenFindings.Add(api.GetFindingID(f), f.IsRetracted)
	if err := printFinding(s.Out, f, s.JSON); err != nil {
		return fatalError{fmt.Errorf("cannot print a finding: %w", err)}
	}
	return nil
}

func (s *subscriber) printNotice(format string, args ...any) {
	fmt.Fprintf(s.Notices, format+"\n", args...)
}
