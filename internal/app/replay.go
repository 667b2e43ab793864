package app

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/uhp-probe/uhp-probe/config"
	"github.com/uhp-probe/uhp-probe/internal/capture/replay"
	"github.com/uhp-probe/uhp-probe/internal/core/finding"
	"github.com/uhp-probe/uhp-probe/internal/output/admin"
	"github.com/uhp-probe/uhp-probe/rules/engine"
)

// RunReplay evaluates recordings, HAR files and fixtures. With an admin address, it then serves the web UI until ctx
// ends.
func RunReplay(ctx context.Context, cfg *config.Config, paths []string, stderr io.Writer) int {
	// A report may be attached to a ticket, so it omits the directories of the files.
	var names []string
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	p := newPipeline(cfg, strings.Join(names, ", "), stderr)
	p.inputPaths = paths
	return p.closeWithStatus(replayFiles(ctx, p, paths, stderr))
}

func replayFiles(ctx context.Context, p *pipeline, paths []string, stderr io.Writer) (int, error) {
	if err := config.CheckNoOverwrite(paths, "report", p.config.Reports...); err != nil {
		return 0, err
	}
	if err := p.openAdmin(admin.Options{BuildReport: p.buildReport}); err != nil {
		return 0, err
	}
	var options replay.Options
	if p.config.LogFormat != "json" {
		options.Progress = stderr
	}
	for _, path := range paths {
		if err := p.replayFile(ctx, path, options); err != nil {
			return 0, err
		}
	}
	r, err := p.finalizeRun()
	if err == nil {
		p.serveWebUIUntilDone(ctx)
		if !r.HasUHPRequests() && !r.Failed {
			err = errors.New("there is no UHP traffic to replay, so nothing was verified")
		}
	}
	return getExitStatus(r), err
}

// replayFile uses a separate engine for each file, because files share neither IDs nor a clock.
func (p *pipeline) replayFile(ctx context.Context, path string, options replay.Options) error {
	source, err := replay.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()

	var settings engine.Config
	var found findingList
	var extraSinks []finding.Sink
	if f := source.Fixture; f != nil {
		settings.CancelGrace, settings.MaxSilence = f.Settings.CancelGrace, f.Settings.MaxSilence
		extraSinks = append(extraSinks, &found)
	}
	fileEngine := p.newEngine(settings, extraSinks...)
	defer p.releaseEngine(fileEngine)
	result, err := source.Play(ctx, fileEngine, options)
	if err != nil {
		return err
	}
	p.losses.Add("har-body-missing", result.MissingBodyCount)
	notes := result.GetWarnings()
	if f := source.Fixture; f != nil && f.Expectation != nil {
		notes = append(notes, f.Expectation.Diff(found.getFindings(), fileEngine.GetRuleCounts())...)
	}
	for _, note := range notes {
		p.console.Warnf("%s: %s", path, note)
	}
	return nil
}
