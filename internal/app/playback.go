package app

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/capture/playback"
	"github.com/uhp-probe/uhp-probe/internal/capture/recording"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/core/loss"
	"github.com/uhp-probe/uhp-probe/internal/core/traffic"
	"github.com/uhp-probe/uhp-probe/rules"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// A playbackSource is an indexed recording and what the rules conclude from it. Concurrent services can share it.
type playbackSource struct {
	*playback.Recording
	outcomes recordedOutcomes
}

// recordedOutcomes is the set of the outcomes of a replay. It receives them as a finding.Sink.
type recordedOutcomes struct {
	finding.NopSink
	set map[engine.OutcomeKey]bool
}

func (o recordedOutcomes) OnFinding(f *finding.Finding) {
	o.set[engine.OutcomeKey{Rule: f.Rule, Cause: f.Cause, Route: f.Route}] = true
}

// loadPlayback indexes and evaluates the file cfg.Playback. The caller must Close the result.
func loadPlayback(cfg *config.Config) (*playbackSource, error) {
	outcomes := recordedOutcomes{set: map[engine.OutcomeKey]bool{}}
	evaluator := rules.NewEngine(engine.Config{CancelGrace: cfg.CancelGrace, MaxSilence: cfg.MaxSilence, Losses: new(loss.Counter)}, outcomes)
	player := recording.NewPlayer(evaluator)
	indexed, err := playback.Load(cfg.Playback, playback.Options{IgnoredFields: cfg.PlaybackIgnore, Player: player})
	if err != nil {
		return nil, err
	}
	player.Finish()
	for _, counts := range evaluator.GetRuleCounts() {
		outcomes.set[engine.OutcomeKey{Rule: counts.Rule}] = counts.Passed > 0
	}
	return &playbackSource{indexed, outcomes}, nil
}

// startPlayback makes a recording the upstream: s.playbackSource if that is set, and otherwise that of --playback.
func (s *service) startPlayback() (err error) {
	if s.playbackSource == nil {
		if s.config.Playback == "" {
			return nil
		}
		path := s.config.Playback
		notice := time.AfterFunc(2*time.Second, func() { s.console.Infof("indexing %s", path) })
		defer notice.Stop()
		if s.playbackSource, err = loadPlayback(s.config); err != nil {
			return err
		}
		s.onClose(func(context.Context) error { return s.playbackSource.Close() })
	}
	source, cfg := s.playbackSource, *s.config
	if s.playbackServer, err = source.Start(playback.ServerOptions{Speed: cfg.PlaybackSpeed, Warnf: s.console.Warnf, Losses: &s.losses}); err != nil {
		return err
	}
	s.onClose(func(context.Context) error { return s.playbackServer.Close() })

	cfg.Upstream, cfg.Intercept = source.BaseURL, slices.Concat(cfg.Intercept, source.Hosts)
	s.config, s.target = &cfg, fmt.Sprintf("playback of %s (%s)", filepath.Base(cfg.Playback), describeTarget(&cfg))
	s.connector = s.playbackServer.NewConnector(s.connector.GetTLSConfig().RootCAs)
	s.engineConfig.RecordedOutcomes = source.outcomes.set
	if source.IsMasked {
		s.console.Warnf("%s is from --record-redact: its output is masked, and prompts match by length and shape only", cfg.Playback)
	}
	if source.IsTruncated {
		s.console.Warnf("%s ends in the middle of a line, which is not played back", cfg.Playback)
	}
	return nil
}

// markPlaybackTraffic tells the rules and the recorder if the chunk times are not those of the server.
func (s *service) markPlaybackTraffic() error {
	if s.playbackServer != nil && s.config.PlaybackSpeed != 1 {
		s.observer = untimedObserver{s.observer}
	}
	return nil
}

type untimedObserver struct{ traffic.Observer }

func (o untimedObserver) Observe(request *traffic.Request) traffic.Tap {
	untimed := *request
	untimed.Untimed = true
	return o.Observer.Observe(&untimed)
}

// getUnmatchedError returns an error if playback could not answer a request.
func (s *service) getUnmatchedError() error {
	if s.playbackServer == nil {
		return nil
	}
	result := s.playbackServer.GetResult()
	if result.UnmatchedCount == 0 {
		return nil
	}
	return fmt.Errorf("playback could not answer %s. %s. Record again, or name a member that changes in --playback-ignore",
		english.Plural(result.UnmatchedCount, "request", ""), result.Unmatched[0])
}
