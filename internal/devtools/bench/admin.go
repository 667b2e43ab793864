//go:build linux

package main

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uhp-probe/uhp-probe/internal/core/timeline"
	"github.com/uhp-probe/uhp-probe/internal/output/admin/api"
)

// getAdmin requests path from uhp-probe's admin listener and decodes the body into value. If value is nil, it
// discards the body.
func (t *trial) getAdmin(ctx context.Context, path string, value any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+t.admin+path, nil)
	if err != nil {
		return err
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	switch {
	case res.StatusCode != http.StatusOK:
		return fmt.Errorf("%s: %s", path, res.Status)
	case value != nil:
		return json.UnmarshalRead(res.Body, value)
	}
	_, err = io.Copy(io.Discard, res.Body)
	return err
}

// simulateWebUI sends the requests of the web UI's exchange list: it subscribes to the feed and polls the status
// every second.
func simulateWebUI(loadCtx context.Context, t *trial) error {
	group, ctx := errgroup.WithContext(loadCtx)
	group.Go(func() error {
		if err := t.getAdmin(ctx, "/api/exchanges?history=false&limit=200", nil); err != nil {
			return err
		}
		return t.getAdmin(ctx, "/api/feed?stream=exchanges&limit=100", nil)
	})
	group.Go(func() error {
		for {
			if err := t.getAdmin(ctx, "/api/status", nil); err != nil || !sleepContext(ctx, time.Second) {
				return err
			}
		}
	})
	if err := group.Wait(); loadCtx.Err() == nil {
		return err
	}
	return nil
}

// compareTimestamps measures the difference between the time of each delta on uhp-probe's timelines and the
// origin's timestamp in that delta.
func compareTimestamps(ctx context.Context, t *trial) error {
	var listed api.Exchanges
	if err := t.getAdmin(ctx, fmt.Sprintf("/api/exchanges?streams=true&limit=%d", api.MaxLimit), &listed); err != nil {
		return err
	}
	var timeErrors []float64
	comparedCount := 0
	for _, x := range listed.Exchanges {
		timestamps, measured := t.stats.Timestamps[x.ResponseID]
		if !measured {
			continue
		}
		if err := t.getAdmin(ctx, "/api/exchanges/"+x.ID, &x); err != nil {
			return err
		}
		observed := getDeltaTimes(x)
		if len(observed) < len(timestamps) {
			return fmt.Errorf("the timeline of %s has %d of %d deltas", x.ResponseID, len(observed), len(timestamps))
		}
		// A closing event repeats the text and has no timestamp.
		for i, at := range observed[:len(timestamps)] {
			timeErrors = append(timeErrors, math.Abs(toMicroseconds(at.Sub(time.Unix(0, timestamps[i])))))
		}
		comparedCount++
	}
	if expected := min(len(t.stats.Timestamps), api.MaxLimit); comparedCount < expected {
		return fmt.Errorf("the API lists %d of %d streams", comparedCount, expected)
	}
	t.sample[medianError], t.sample[tailError] = computeQuantile(timeErrors, 0.5), computeQuantile(timeErrors, 0.99)
	return nil
}

func getDeltaTimes(x api.Exchange) (times []time.Time) {
	if x.Timeline == nil {
		return nil
	}
	for i, kind := range x.Timeline.Kinds {
		if timeline.Kind(kind) == timeline.Text {
			times = append(times, x.Start.Add(time.Duration(x.Timeline.Offsets[i])*time.Microsecond))
		}
	}
	return times
}
